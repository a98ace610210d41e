"""Repertoires with a known truth."""

"""Merge read pairs and align them to the germline."""

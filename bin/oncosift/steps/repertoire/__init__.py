"""The processes of the repertoire analysis."""

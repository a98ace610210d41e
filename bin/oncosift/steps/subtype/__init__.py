"""The processes of the subtype analysis."""

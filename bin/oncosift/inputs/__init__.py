"""Users' files in, checked and typed tables out. Nothing else knows their formats."""

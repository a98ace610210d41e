"""The repertoire report: one module a section."""

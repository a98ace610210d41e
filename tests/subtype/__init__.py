"""A regular package, so that ``subtype.driver`` is found before the script ``bin/subtype.py``."""

"""A regular package, so that ``subtype.studies`` is found before the script ``bin/subtype.py``."""

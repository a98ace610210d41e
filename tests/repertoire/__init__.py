"""A package, so that ``repertoire.analyses`` is found before the script ``bin/repertoire.py``."""

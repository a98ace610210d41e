"""A package, so that ``repertoire.driver`` is found before the script ``bin/repertoire.py``."""

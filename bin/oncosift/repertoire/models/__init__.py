"""One model a file, behind the interface in ``base``."""

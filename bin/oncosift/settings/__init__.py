"""Every parameter's name, type, default and help, written once."""

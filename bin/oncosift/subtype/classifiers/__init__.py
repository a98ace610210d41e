"""Classifiers from markers to subtypes: fitted by scikit-learn, then kept and run as plain arrays."""

"""Tumour signatures in B-cell repertoires and survival subtypes in proteomes."""

__version__ = "0.1.0"

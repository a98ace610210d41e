"""Expression matrices and gene sets."""

"""Find survival subtypes in an expression matrix."""

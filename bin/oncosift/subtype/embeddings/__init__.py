"""Low-dimensional views of a split's training samples, one module a method."""

"""What is learnt from a split's training samples and applied to new ones, one module a kind."""

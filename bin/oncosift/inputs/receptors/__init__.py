"""Sample sheets, clone tables and reads, as tables of receptors."""

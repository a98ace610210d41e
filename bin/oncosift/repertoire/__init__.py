"""Tell tumour from normal tissue by receptor repertoires."""

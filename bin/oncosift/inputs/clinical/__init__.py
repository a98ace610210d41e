"""Clinical tables: patients, follow-up and covariates."""

"""Small simulated studies as files."""

QUICK = {
    "embedding": "pca",
    "compare": "none",
    "resamples": 60,
    "structure_draws": 39,
    "cv_folds": 2,
    "time_unit": "months",
}


def write_matrix(values, path):
    values.T.to_csv(path, sep="\t", float_format="%.10g")
    return path


def write_cohort(folder, values, clinical, prefix=""):
    """The parameters that name the files."""
    folder.mkdir(parents=True, exist_ok=True)
    clinical.to_csv(folder / f"{prefix}clinical.csv")
    return {
        f"{prefix}expression": write_matrix(values, folder / f"{prefix}expression.tsv"),
        f"{prefix}clinical": folder / f"{prefix}clinical.csv",
    }


def other_platform(values, rng):
    """The same samples with each feature's own gain and offset."""
    gain, offset = rng.uniform(0.4, 0.8, values.shape[1]), rng.normal(0, 3, values.shape[1])
    return values * gain + offset

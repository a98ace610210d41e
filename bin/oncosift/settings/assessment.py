"""Parameters of the clinical and biological assessment of subtypes."""

from oncosift.settings.base import CommaList, Group, Text, param


class Covariates(Group):
    covariates: CommaList = param((), "Clinical columns to adjust for, as a comma list.")


class Assessment(Covariates):
    horizon: float = param(5, "Years at which survival is compared.", gt=0)
    gene_sets: Text | None = param(None, "GMT file or URL, or `reactome` to download it.", file=True)

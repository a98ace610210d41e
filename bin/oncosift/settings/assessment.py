"""Parameters of the clinical and biological assessment of subtypes."""

from oncosift.settings.base import CommaList, Group, Text, param


class Covariates(Group):
    covariates: CommaList = param((), "Clinical columns to adjust for, as a comma list.")
    classes: CommaList = param((), "Clinical columns only to cross-tabulate, such as published subtypes.")


class Assessment(Covariates):
    horizon: float = param(5, "Years at which survival is compared.", gt=0, le=100)
    landmark: float = param(
        6, "Months after which treatment is compared; 0 for a randomised trial.", paper=0, ge=0, le=120
    )
    min_events: int = param(15, "Fewest events on which the verdict makes a claim about survival.", ge=1)
    fdr: float = param(0.05, "False discovery rate for differential features and pathways.", gt=0, lt=1)
    fold_change: float = param(2, "Least fold change of a differential feature, if the scale is known.", ge=1)
    gene_sets: Text | None = param(None, "GMT file or URL, or `reactome` to download it.", file=True)
    min_gene_set: int = param(5, "Fewest measured genes of a gene set that is tested.", ge=1)
    max_gene_set: int = param(500, "Most measured genes of a gene set that is tested.", ge=1)

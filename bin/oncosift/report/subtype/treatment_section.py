"""The report's section on treatment."""

from collections.abc import Mapping

import pandas as pd

from oncosift.prose import counted, listed
from oncosift.report.page import Page
from oncosift.report.style import PURPLE, shorten
from oncosift.report.subtype import tables
from oncosift.report.subtype.clinical_sections import (
    curves_of,
    draw_curves,
    explain_dashes,
    horizon_name,
    method_of,
    tell_of_gaps,
    tested,
    warn_of_few_events,
    with_estimates,
)
from oncosift.report.subtype.survival_figures import Panel, forest
from oncosift.report.subtype.tables import SET_TITLES
from oncosift.subtype.assessment.record import Assessed
from oncosift.subtype.assessment.wording import SET_NAMES, months

_ARM_COLOURS = {"treated": PURPLE, "untreated": "#444444"}
_BY_ARM = "Each panel is one subtype; a treated curve above the untreated one means longer survival."


def treatment(page: Page, assessed: Assessed, least_events: int) -> None:
    page.section("Treatment")
    effects = _assessed_rows(assessed, assessed.treatment)
    findings = {
        name: found for name, found in assessed.summary["treatment"].items() if name in set(effects["set"])
    }
    if effects.empty:
        return
    warn_of_few_events(page, findings, least_events)
    page.text(
        "Doctors choose whom to treat, so the arms can differ for reasons other than treatment. A small "
        "p-value in one subtype and a large one in another does not show that they respond differently: "
        "the interaction test does."
    )
    _tell_of_landmark(page, assessed, list(findings))
    tell_of_gaps(page, findings)
    groups = {}
    for name, own in effects.groupby("set"):
        figure = draw_curves(assessed, _arm_panels(assessed, method_of(assessed, name), own, ""))
        title = f"Survival with and without treatment in {SET_NAMES[name]}"
        page.figure(f"treatment_{name}", figure, title, _curve_reading(assessed))
        rows = [*own.to_dict("records"), findings[name] | {"subtype": "All subtypes"}]
        heading = f"{SET_TITLES[name]}, {'adjusted' if findings[name]['adjusted_for'] else 'not adjusted'}"
        groups[heading] = pd.DataFrame(rows).rename(columns={"subtype": "label"})
    if groups := with_estimates(groups):
        page.figure(
            "treatment_hazard_ratios",
            forest(groups, "Hazard ratio, treated against untreated (95% CI)"),
            "Treatment in each subtype",
            "To the left of 1, treated patients survive longer. An interval that crosses 1 is compatible "
            "with no difference.",
        )
    adjusted = effects["adjusted_for"].notna().any()
    page.table(
        tables.treatment(effects, horizon_name(assessed)),
        "Treatment in each subtype, as treated / untreated. Survival and the log-rank test are not adjusted."
        + " Standardised survival is what the adjusted model predicts if all, or none, had been treated."
        * bool(adjusted),
    )
    explain_dashes(page, effects)
    headings = {"set": "Set", "subtype": "Subtype", "variable": "Variable", "level": "Value"}
    headings |= {
        "treated": "Treated",
        "untreated": "Untreated",
        "standardised_difference": "Standardised difference",
    }
    page.table(
        tables.readable(assessed.balance, headings),
        "Balance between the arms: means or shares. A standardised difference beyond 0.1 either way is "
        "imbalance",
        folded=True,
    )


def compared_arms(page: Page, assessed: Assessed, name: str, methods: Mapping[str, str]) -> None:
    """The treatment analysis as other methods, given with their titles, would have it."""
    effects = assessed.treatment_compared[assessed.treatment_compared["method"].isin(methods)]
    effects = _assessed_rows(assessed, effects)
    panels = []
    for method, own in effects.groupby("method", sort=False):
        ends = own.iloc[sorted({0, len(own) - 1})]
        where = ", held out" if (own["set"] == "heldout").all() else ""
        panels += _arm_panels(assessed, method, ends, f"{shorten(methods[method])}{where}: ")
    if panels:
        figure = draw_curves(assessed, panels, most_columns=2)
        title = f"Treatment in the best and worst subtypes of the other {name}"
        page.figure(f"treatment_by_{name}", figure, title, _curve_reading(assessed))
        caption = f"Treatment in every subtype of the other {name}, as treated / untreated"
        page.table(tables.treatment(effects, horizon_name(assessed)), caption, folded=True)


def _arm_panels(assessed: Assessed, method: str, effects: pd.DataFrame, title: str) -> list[Panel]:
    """The two arms' curves for each row of a treatment table."""
    panels = []
    for row in effects.itertuples():
        curves = curves_of(assessed, method, row.set)
        curves = curves[(curves["subtype"] == row.subtype) & (curves["arm"] != "all")]
        heading = tested(f"{title}{row.subtype}", "log-rank", row.logrank_p)
        panels.append(Panel(heading, curves, "arm", _ARM_COLOURS))
    return panels


def _assessed_rows(assessed: Assessed, effects: pd.DataFrame) -> pd.DataFrame:
    """The rows of a treatment table whose set has curves of its arms."""
    curves = assessed.curves
    return effects[effects["set"].isin(curves.loc[curves["arm"] != "all", "set"])]


def _curve_reading(assessed: Assessed) -> str:
    landmark = assessed.summary["landmark_months"]
    start = f" They are of patients still followed after {months(landmark)}." if landmark else ""
    return f"{_BY_ARM} The curves are not adjusted.{start}"


def _tell_of_landmark(page: Page, assessed: Assessed, names: list[str]) -> None:
    if landmark := assessed.summary["landmark_months"]:
        findings = assessed.summary["treatment"]
        lost = (
            f"{counted(findings[name]['lost_to_landmark'], 'patient')} of {SET_NAMES[name]}" for name in names
        )
        page.text(
            "A patient must live to be treated, which alone makes the treated seem to live longer. So this "
            f"section counts only patients still followed after a landmark of {months(landmark)}, and leaves "
            f"out {listed(lost)}. Its survival figures are among those patients."
        )

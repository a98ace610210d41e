"""The report's sections on prognosis and treatment."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from oncosift.prose import ALPHA, counted, listed, p_text
from oncosift.report.page import Page
from oncosift.report.style import PURPLE, shorten
from oncosift.report.subtype import tables
from oncosift.report.subtype.look import subtype_colours
from oncosift.report.subtype.survival_figures import Panel, forest, kaplan_meier_grid
from oncosift.report.subtype.tables import SET_TITLES
from oncosift.subtype.assessment.record import Assessed
from oncosift.subtype.assessment.wording import SET_NAMES, SUBTYPE

_ARM_COLOURS = {"treated": PURPLE, "untreated": "#444444"}
_BY_ARM = "Each panel is one subtype; a treated curve above the untreated one means longer survival."


def draw_curves(assessed: Assessed, panels: Sequence[Panel], most_columns: int = 3) -> Figure:
    return kaplan_meier_grid(panels, assessed.summary["horizon_years"], most_columns)


def horizon_name(assessed: Assessed) -> str:
    return f"{assessed.summary['horizon_years']:g}-year"


def tested(title: str, test: str, p_value: float) -> str:
    return f"{title}\n{'no test' if pd.isna(p_value) else f'{test} {p_text(p_value)}'}"


def subtype_panels(assessed: Assessed, title: str, method: str, name: str, k: int) -> list[Panel]:
    """The curves of one method's subtypes in one set, if any patient there has follow-up."""
    curves = _curves(assessed, method, name)
    curves = curves[curves["arm"] == "all"]
    return [Panel(title, curves, "subtype", subtype_colours(k))] if len(curves) else []


def arm_panels(assessed: Assessed, method: str, effects: pd.DataFrame, title: str) -> list[Panel]:
    """The two arms' curves for each row of a treatment table."""
    panels = []
    for row in effects.itertuples():
        curves = _curves(assessed, method, row.set)
        curves = curves[(curves["subtype"] == row.subtype) & (curves["arm"] != "all")]
        heading = tested(f"{title}{row.subtype}", "log-rank", row.logrank_p)
        panels.append(Panel(heading, curves, "arm", _ARM_COLOURS))
    return panels


def _curves(assessed: Assessed, method: str, name: str) -> pd.DataFrame:
    return assessed.curves[(assessed.curves["method"] == method) & (assessed.curves["set"] == name)]


def _method(assessed: Assessed, name: str) -> str:
    return assessed.summary["classifier" if name == "validation" else "embedding"]


def prognosis(page: Page, assessed: Assessed, least_events: int) -> None:
    page.section("Prognosis")
    summary = assessed.summary
    tests = {name: summary["prognosis"][name] for name in SET_TITLES if name in summary["prognosis"]}
    _warn_of_few_events(page, tests, least_events)
    options = {"heldout": "--time_unit", "validation": "--validation_time_unit"}
    if assessed.context["validation_kind"] != "cohort":
        del options["validation"]
    if unknown := [option for name, option in options.items() if not tests[name]["time_unit"]]:
        page.note(
            f"{horizon_name(assessed)} survival needs the unit of follow-up. Give it with {listed(unknown)}."
        )
    if assessed.context["saw_survival"]:
        page.note(
            "This embedding chose its features by survival, so its subtypes are bound to differ in the "
            "patients that they came from. Only held-out and validation patients are shown."
        )
    panels = []
    for name, test in tests.items():
        title = tested(SET_TITLES[name], "trend" if name == "heldout" else "log-rank", test["p_value"])
        panels += subtype_panels(assessed, title, _method(assessed, name), name, summary["k"])
    if panels:
        page.figure(
            "survival",
            draw_curves(assessed, panels),
            "Survival by subtype",
            "A higher curve is a better outcome; ticks are censored patients, a band is a 95% interval, "
            "and a dotted line is the horizon. S1 is by definition the best in discovery. A held-out "
            "patient was called by an analysis that was repeated without them, so those curves show what "
            "to expect in new patients.",
        )
    headings = {"set": "Set", "n": "Patients", "events": "Events", "median_follow_up": "Median follow-up"}
    follow_up = tables.with_units(_frame(tests), "median_follow_up")
    page.table(
        tables.readable(follow_up, headings | {"c_index": "C-index", "p_value": "p", "reason": "Note"}),
        "Tests of prognosis. The C-index is the chance that, of two patients, the one in the worse subtype "
        "has the event first; 0.5 is chance. In discovery it is optimistic, because survival ordered the "
        "subtypes.",
    )
    page.table(
        tables.survival(assessed.survival, horizon_name(assessed)),
        "Survival in each subtype. The median is given only where the curve falls to a half.",
    )
    _explain_dashes(page, assessed.survival)
    _hazard_ratios(page, assessed)


def _hazard_ratios(page: Page, assessed: Assessed) -> None:
    groups = {}
    crude, adjusted = assessed.survival.dropna(subset="against"), assessed.hazard_ratios
    for name, title in SET_TITLES.items():
        own = crude[crude["set"] == name]
        groups[title] = own.assign(label=[f"{row.subtype} against {row.against}" for row in own.itertuples()])
        own = adjusted[(adjusted["set"] == name) & (adjusted["model"] == "covariates and subtype")]
        labels = [_term_label(row.variable, row.contrast) for row in own.itertuples()]
        groups[f"{title}, with covariates"] = own.assign(label=labels)
    if groups := _with_estimates(groups):
        page.figure(
            "hazard_ratios",
            forest(groups, "Hazard ratio (95% CI)"),
            "Hazard ratios",
            "To the right of 1, events come sooner. An interval that crosses 1 is compatible with no "
            "difference, and a dash is a ratio that cannot be estimated.",
        )
    for name, test in assessed.summary["added_value"].items():
        if test["subtype_hazards_p"] < ALPHA:
            page.note(
                f"In {SET_NAMES[name]}, the subtypes' hazard ratio changes over time (proportional-hazards "
                f"test, {p_text(test['subtype_hazards_p'])}). Read it as an average, and prefer the curves."
            )


def _term_label(variable: str, contrast: str) -> str:
    return contrast if variable == SUBTYPE else f"{shorten(variable, 16)}: {shorten(contrast, 32)}"


def added_value(page: Page, assessed: Assessed, covariates: Sequence[str]) -> None:
    if not covariates:
        page.text(
            "To see whether the subtype adds to stage or other clinical columns, name them in --covariates."
        )
        return
    page.section("Added value")
    tests = assessed.summary["added_value"]
    _tell_of_gaps(page, tests)
    headings = {
        "set": "Set",
        "n": "Patients",
        "events": "Events",
        "p_value": "p for adding the subtype",
        "subtype_hazards_p": "Proportional hazards: subtype p",
        "model_hazards_p": "Proportional hazards: whole model p",
        "reason": "Note",
    }
    page.table(
        tables.readable(_frame(tests), headings),
        f"Cox models of {listed(covariates)}, with and without the subtype. A small first p-value says that "
        "the subtype adds information; a small proportional-hazards p-value, that a ratio changes over "
        "time.",
    )
    alone, together = assessed.summary["heldout_c_index"].values()
    if pd.notna(alone):
        page.text(
            f"In held-out patients, the C-index is {alone:.3f} for the covariates alone and {together:.3f} "
            "with the subtype."
        )
    headings = {"set": "Set", "model": "Model", "variable": "Variable", "contrast": "Contrast"}
    page.table(
        tables.readable(
            assessed.hazard_ratios, headings | {"ratio": "Hazard ratio (95% CI)", "reason": "Note"}
        ),
        "Hazard ratios of both models",
        folded=True,
    )


def treatment(page: Page, assessed: Assessed, least_events: int) -> None:
    page.section("Treatment")
    findings, effects = assessed.summary["treatment"], assessed.treatment
    if effects.empty:
        return
    _warn_of_few_events(page, findings, least_events)
    page.text(
        "Doctors choose whom to treat, so the arms can differ for reasons other than treatment. A small "
        "p-value in one subtype and a large one in another does not show that they respond differently: "
        "the interaction test does."
    )
    _tell_of_gaps(page, findings)
    groups = {}
    for name, own in effects.groupby("set"):
        figure = draw_curves(assessed, arm_panels(assessed, _method(assessed, name), own, ""))
        title = f"Survival with and without treatment in {SET_NAMES[name]}"
        page.figure(f"treatment_{name}", figure, title, f"{_BY_ARM} The curves are not adjusted.")
        rows = [*own.to_dict("records"), findings[name] | {"subtype": "All subtypes"}]
        heading = f"{SET_TITLES[name]}, {'adjusted' if findings[name]['adjusted_for'] else 'not adjusted'}"
        groups[heading] = pd.DataFrame(rows).rename(columns={"subtype": "label"})
    if groups := _with_estimates(groups):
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
    _explain_dashes(page, effects)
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
    panels = []
    for method, own in effects.groupby("method", sort=False):
        ends = own.iloc[sorted({0, len(own) - 1})]
        where = ", held out" if (own["set"] == "heldout").all() else ""
        panels += arm_panels(assessed, method, ends, f"{shorten(methods[method])}{where}: ")
    if panels:
        figure = draw_curves(assessed, panels, most_columns=2)
        title = f"Treatment in the best and worst subtypes of the other {name}"
        page.figure(f"treatment_by_{name}", figure, title, f"{_BY_ARM} The curves are not adjusted.")
        caption = f"Treatment in every subtype of the other {name}, as treated / untreated"
        page.table(tables.treatment(effects, horizon_name(assessed)), caption, folded=True)


def _frame(findings: Mapping[str, dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame([finding | {"set": name} for name, finding in findings.items()])


def _with_estimates(groups: Mapping[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    columns = ["label", "hazard_ratio", "ci_low", "ci_high"]
    return {heading: rows[columns] for heading, rows in groups.items() if rows["hazard_ratio"].notna().any()}


def _warn_of_few_events(page: Page, findings: Mapping[str, dict[str, Any]], least: int) -> None:
    if few := [SET_NAMES[name] for name, finding in findings.items() if finding["events"] < least]:
        page.note(
            f"There are fewer than {least} events in {listed(few)}, so those figures support no conclusion."
        )


def _explain_dashes(page: Page, rows: pd.DataFrame) -> None:
    sentences = [
        f"{listed(own['subtype'])} in {SET_NAMES[name]}: {reason}."
        for (name, reason), own in rows.groupby(["set", "reason"])
    ]
    if sentences:
        page.text(" ".join(["Some figures cannot be given.", *sentences]))


def _tell_of_gaps(page: Page, findings: Mapping[str, dict[str, Any]]) -> None:
    for name, finding in findings.items():
        gaps = [f"{covariate} was left out because {why}" for covariate, why in finding["left_out"].items()]
        if lost := finding["lost_to_gaps"]:
            gaps.append(f"gaps in the covariates cost the models {counted(lost, 'patient')}")
        if gaps:
            page.note(f"In {SET_NAMES[name]}, {listed(gaps)}.")

"""The report's opening: a few plain sentences about the embedding that was named in advance."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from oncosift.formatting import counted, listed, p_text
from oncosift.settings.subtype import Assessment
from oncosift.stats.constants import ALPHA
from oncosift.subtype.evaluation.added_value import LEAST_GAIN
from oncosift.subtype.evaluation.agreement import agreement_sentences
from oncosift.subtype.evaluation.labels import SET_NAMES, months, ratio_text
from oncosift.subtype.evaluation.layers import layer_sentences
from oncosift.subtype.evaluation.panels import panel_sentences
from oncosift.subtype.evaluation.reproduction import reproduction_sentences
from oncosift.subtype.risk_verdict import risk_sentences

Finding = dict[str, Any]
_WELL_POWERED = 2.0  # a study that would miss this hazard ratio says so when it finds nothing
_STABLE = 0.6  # an adjusted Rand index
_SAME_ORDER = 1.645  # a trend at the one-sided 5% level
_FACTORS = {"detected": "the number of features detected in a sample", "batch": "the batch"}


def verdict(summary: dict[str, Any], effects: pd.DataFrame, settings: Assessment) -> list[str]:
    """Paragraphs from ``summary.json``'s content and the treatment table."""
    least = settings.min_events
    paragraphs = [
        chain(
            _known(summary) if summary["known_subtypes"] else _clusters(summary),
            agreement_sentences(summary["classes"]),
        ),
        layer_sentences(summary["layers"]),
        _confounding(summary),
        chain(_discovery(summary, least), _validation(summary, least)),
    ]
    if summary["reproduction"]:
        paragraphs.append(reproduction_sentences(summary["reproduction"]))
    paragraphs.append(panel_sentences(summary["panel"]))
    return _outcomes(summary, effects, settings, paragraphs)


def frozen_verdict(
    summary: dict[str, Any], effects: pd.DataFrame, settings: Assessment, opening: list[Iterator[str]]
) -> list[str]:
    """The same for a saved model in a validation set, after the paragraphs of the ``opening``."""
    return _outcomes(summary, effects, settings, [*opening, _validation(summary, settings.min_events)])


def _outcomes(
    summary: dict[str, Any], effects: pd.DataFrame, settings: Assessment, paragraphs: list[Iterator[str]]
) -> list[str]:
    """The ``paragraphs``, and those on added value, risk and treatment."""
    least = settings.min_events
    if settings.covariates:
        paragraphs.append(_added_value(summary, least))
    paragraphs.append(risk_sentences(summary, least))
    for name, finding in summary["treatment"].items():
        if not finding["needs_time_unit"]:
            paragraphs.append(_treatment(name, finding, effects[effects["set"] == name], settings))
    paragraphs.append(_ask_for_unit(summary))
    return [text for sentences in paragraphs if (text := " ".join(sentences))]


def _known(summary: dict[str, Any]) -> Iterator[str]:
    sizes = summary["subtype_sizes"]
    yield (
        f"{sum(sizes.values()):,} patients have one of the {summary['k']} subtypes in the column "
        f"{summary['subtypes_column']} ({', '.join(f'{name}: {size:,}' for name, size in sizes.items())})."
    )


def _clusters(summary: dict[str, Any]) -> Iterator[str]:
    sizes, p = summary["subtype_sizes"], p_text(summary["structure_p"])
    split = (
        f"{sum(sizes.values()):,} patients were divided into {summary['k']} subtypes by the "
        f"{summary['embedding']} embedding ({', '.join(f'{name}: {size:,}' for name, size in sizes.items())})"
    )
    count = summary["separate_clusters"]
    if count > 1:
        kind = "separate clusters" + ", with some overlap" * (summary["structure"] == "overlapping")
        same = count == summary["k"] and not summary["embedding"].startswith("guided")
        subject = "They are" if same else f"They are slices of samples that form {count}"
        yield f"{split}. {subject} {kind} ({p})."
    elif summary["structure"] == "continuum":
        yield f"{split}. They are slices of a continuum, with no evidence of separate clusters ({p})."
    else:
        yield (
            f"{split}, but the features vary together no more than noise would, and there is no evidence of "
            f"separate clusters ({p}). Treat the subtypes as arbitrary."
        )
    if summary["stability"] < _STABLE:
        yield (
            "The subtypes are unstable: with a fold of the patients left out, they agree with these at an "
            f"adjusted Rand index of only {summary['stability']:.2f}. Confirm them in another cohort."
        )


def _confounding(summary: dict[str, Any]) -> Iterator[str]:
    followed = summary["confounded_by"]
    if summary["near_complete"]:
        yield "Clusters followed the gaps in the data, so only near-complete features were used."
        if "detected" in followed:
            yield (
                f"The subtypes still differ in {_FACTORS['detected']}, which may be biology or sample "
                "quality."
            )
            followed = [factor for factor in followed if factor != "detected"]
    if followed:
        factors = listed(_FACTORS[factor] for factor in followed)
        yield f"The subtypes follow {factors}, so they may be technical rather than biological."


def _discovery(summary: dict[str, Any], least: int) -> Iterator[str]:
    heldout, discovery = summary["prognosis"]["heldout"], summary["prognosis"].get("discovery")
    if heldout["events"] < least:
        yield _too_few("discovery", heldout, "whether the subtypes differ in survival")
        return
    if discovery is None:
        yield "Survival helped to define these subtypes, so only patients who were held out can test them."
    elif discovery["reason"]:
        yield f"Survival cannot be compared in the discovery set: {discovery['reason']}."
    else:
        result = "differs" if discovery["p_value"] < ALPHA else "shows no clear difference"
        biased = ", which is optimistic because it also chose k" if summary["k_saw_survival"] else ""
        yield (
            f"Survival {result} between the subtypes in the discovery set "
            f"({discovery['events']:,} events, log-rank {p_text(discovery['p_value'])}{biased})."
        )
    if heldout["reason"]:
        yield f"The held-out folds give no test: {heldout['reason']}."
        return
    figures = f"C-index {heldout['c_index']:.2f}, {p_text(heldout['p_value'])}"
    if heldout["p_value"] < ALPHA:
        yield f"In held-out patients, the subtype predicts survival ({figures})."
    else:
        yield f"In held-out patients, the subtype is not shown to predict survival ({figures})."
        yield from _power(heldout)


def _validation(summary: dict[str, Any], least: int) -> Iterator[str]:
    test = summary["prognosis"].get("validation")
    if test is None:
        yield "There was no validation set."
        return
    if test["events"] < least:
        yield _too_few("validation", test, "whether the subtypes differ in survival there")
        return
    if test["reason"]:
        yield f"The validation set gives no test: {test['reason']}."
        return
    figures = f"{test['n']:,} patients, {test['events']:,} events, log-rank {p_text(test['p_value'])}"
    if test["p_value"] >= ALPHA:
        yield f"The validation set shows no clear difference in survival ({figures})."
        yield from _power(test)
    elif test["trend_z"] > _SAME_ORDER:
        yield f"In the validation set survival differs in the expected direction ({figures})."
    else:
        yield f"In the validation set survival differs, but not in the expected direction ({figures})."
        yield "That is no confirmation."
    if summary["classifier_chosen_on"] == "validation":
        yield "The classifier was chosen on this set, so the test is optimistic."


def _added_value(summary: dict[str, Any], least: int) -> Iterator[str]:
    for name, test in summary["added_value"].items():
        if test["events"] < least:
            yield _too_few(name, test, "whether the subtype adds to the covariates")
        elif test["reason"]:
            yield f"In {SET_NAMES[name]}, the subtype's added value cannot be tested: {test['reason']}."
        else:
            alone, together = summary[
                "validation_c_index" if name == "validation" else "heldout_c_index"
            ].values()
            yield from _beside_covariates(name, test, alone, together)


def _beside_covariates(name: str, test: Finding, alone: float, together: float) -> Iterator[str]:
    """A claim needs the test, a gain in any C-index, and in new patients the order of training."""
    opening, covariates = f"In {SET_NAMES[name]}, the subtype", listed(test["adjusted_for"])
    p = p_text(test["p_value"])
    associated = f"{opening} is associated with survival after adjustment for {covariates} ({p}), but"
    if test["p_value"] >= ALPHA:
        yield f"{opening} is not shown to add prognostic information to {covariates} ({p})."
    elif name != "discovery" and not test["same_order"]:
        yield f"{associated} not in the expected direction."
    elif together - alone < LEAST_GAIN:
        yield f"{associated} it is not shown to improve prediction."
    else:
        yield f"{opening} adds prognostic information to {covariates} ({p})."
    if not np.isnan(alone):
        kind = "cross-validated" if name == "validation" else "held-out"
        yield f"The {kind} C-index is {alone:.2f} without the subtype and {together:.2f} with it."


def _ask_for_unit(summary: dict[str, Any]) -> Iterator[str]:
    if names := [name for name, finding in summary["treatment"].items() if finding["needs_time_unit"]]:
        options = dict.fromkeys(summary["treatment"][name]["time_unit_option"] for name in names)
        yield (
            f"Treatment is not assessed in {' or '.join(SET_NAMES[name] for name in names)}, because the "
            f"unit of time is unknown and the comparison starts at {months(summary['landmark_months'])}. "
            f"Give the unit with {listed(options)}."
        )


def _treatment(name: str, finding: Finding, effects: pd.DataFrame, settings: Assessment) -> Iterator[str]:
    where = SET_NAMES[name]
    after = f" after the landmark of {months(settings.landmark)}" if settings.landmark else ""
    if finding["events"] < settings.min_events:
        yield _too_few(name, finding, f"anything about treatment{after}")
    elif finding["reason"]:
        yield f"Treatment cannot be assessed in {where}: {finding['reason']}."
    elif not finding["adjusted_for"]:
        why = finding["why_crude"]
        yield (
            f"Treated and untreated patients in {where} were compared without adjustment ({why}). They may "
            "have differed from the start, so neither benefit nor harm is claimed."
        )
    else:
        yield from _adjusted_treatment(where, finding, effects, settings.min_events)
        if settings.landmark:
            yield f"These figures are for the {counted(finding['n'], 'patient')} still followed{after}."
        yield "Unless treatment was randomised, this shows association, not cause."


def _adjusted_treatment(where: str, finding: Finding, effects: pd.DataFrame, least: int) -> Iterator[str]:
    opening, p = f"In {where}, adjusted for {listed(finding['adjusted_for'])},", finding["interaction_p"]
    if p < ALPHA:
        yield f"{opening} the effect of treatment differs between the subtypes (interaction {p_text(p)})."
        yield from _each_subtype(effects, least)
        return
    yield f"{opening} {_direction(finding)}."
    if np.isnan(p):
        yield f"Whether that depends on the subtype cannot be tested: {finding['why_no_interaction']}."
    else:
        yield f"There is no evidence that this depends on the subtype (interaction {p_text(p)})."


def _each_subtype(effects: pd.DataFrame, least: int) -> Iterator[str]:
    enough = effects["events"] >= least
    unclear = enough & (effects["ci_low"] <= 1) & (effects["ci_high"] >= 1)
    for row in effects[enough & ~unclear].to_dict("records"):
        finding = (
            f"there is no estimate: {row['reason']}" if np.isnan(row["hazard_ratio"]) else _direction(row)
        )
        yield f"In {row['subtype']}, {finding}."
    if unclear.any():
        yield f"In {listed(effects['subtype'][unclear])}, the arms do not clearly differ."
    if not enough.all():
        yield f"In {listed(effects['subtype'][~enough])}, there are too few events to say."


def _direction(effect: Finding) -> str:
    figures = "hazard ratio " + ratio_text(effect, "{}, 95% CI {} to {}")
    if effect["ci_low"] <= 1 <= effect["ci_high"]:
        return f"treated and untreated patients do not clearly differ in survival ({figures})"
    longer = "treated" if effect["hazard_ratio"] < 1 else "untreated"
    return f"{longer} patients survive longer ({figures})"


def _too_few(name: str, finding: Finding, question: str) -> str:
    events = counted(finding["events"], "event")
    return f"With {events} in {SET_NAMES[name]}, there are too few events to say {question}."


def _power(test: Finding) -> Iterator[str]:
    if (ratio := test["detectable_ratio"]) > _WELL_POWERED:
        yield f"With {test['events']} events, a hazard ratio below about {ratio:.1f} is easily missed."

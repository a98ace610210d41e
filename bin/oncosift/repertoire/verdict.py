"""Where the verdict is worded. It is about the model named in advance, never the best of several."""

import pandas as pd

from oncosift.formatting import counted, listed, p_text
from oncosift.repertoire.columns import MUTATIONS
from oncosift.repertoire.coverage import Span
from oncosift.repertoire.evaluation.confounders import UNCOUNTED
from oncosift.repertoire.evaluation.findings import Findings
from oncosift.repertoire.records import RepertoireCohort
from oncosift.settings.repertoire import EvaluateStage
from oncosift.stats.auc import CHANCE
from oncosift.stats.constants import ALPHA

_MOST_NAMED = 6


def verdict(findings: Findings, settings: EvaluateStage) -> list[str]:
    model = findings.primary
    if findings.confounded:
        return [*_no_answer(findings), *_confounding(findings, settings), *_quality(findings)]
    sentences = [_against_chance(findings), _whole_samples(findings)]
    if 2.0 ** -model["patients"] >= ALPHA:
        sentences.append(
            f"With only {counted(int(model['patients']), 'patient')}, the test cannot reach p < {ALPHA} "
            "however large the difference is. That needs at least 5 patients, and in practice 10 or more."
        )
    if settings.tests == "published" and model["level"] == "sequence":
        sentences.append(
            f"The published test, which shuffles single receptors, gives {p_text(model['p_value'])}. It "
            "overstates significance, so this verdict rests on the test that swaps whole patients' labels."
        )
    return [*sentences, *_confounding(findings, settings), *_quality(findings)]


def _no_answer(findings: Findings) -> list[str]:
    cohort = findings.cohort
    ratio = findings.confounders.set_index("factor")["median_ratio"][UNCOUNTED]
    return [
        f"These files cannot show whether {cohort.positive} and {cohort.negative} receptors differ. They "
        f"lack counts, and in the median patient {cohort.positive} has {ratio:.2g} times as many distinct "
        f"sequences as {cohort.negative}.",
        "Deeper sequencing finds more small clones, and without counts that cannot be undone, so depth alone "
        "may explain every AUC below. Nothing is tested against chance, and the saved model makes no calls. "
        "Export the tables with their counts of reads, molecules or cells.",
    ]


def _against_chance(findings: Findings) -> str:
    model, cohort = findings.primary, findings.cohort
    name, tissues = f"the {model['model']} model", f"{cohort.positive} from {cohort.negative}"
    patients = f"In {counted(int(model['patients']), 'patient')}, each left out of training in turn"
    if model["level"] == "sequence":
        unit = "receptors"
        evidence = (
            f"mean AUC {model['mean_auc']:.2f}, 95% interval {interval(model['ci_low'], model['ci_high'])}"
        )
    else:
        unit, evidence = "samples", f"AUC {model['tissue_auc']:.2f}"
    evidence += f", {p_text(model['swap_p'])}; an AUC of 0.5 is chance and 1 is perfect"
    if model["swap_p"] < ALPHA:
        return f"{patients}, {name} told {tissues} {unit} better than chance ({evidence})."
    return f"{patients}, {name} was no better than chance at telling {tissues} {unit} ({evidence})."


def _whole_samples(findings: Findings) -> str:
    model, patients = findings.primary, int(findings.primary["tissue_patients"])
    sentence = (
        f"For whole samples the AUC was {model['tissue_auc']:.2f} (95% interval "
        f"{interval(model['tissue_ci_low'], model['tissue_ci_high'])}), and the {findings.cohort.positive} "
        f"sample scored higher than the {findings.cohort.negative} sample in "
        f"{model['paired_accuracy']:.0%} of {counted(patients, 'patient')}."
    )
    significant, clear = model["swap_p"] < ALPHA, model["tissue_ci_low"] > CHANCE
    if significant and not clear:
        return (
            f"{sentence} That interval includes 0.5, so a lone sample cannot yet be called with confidence."
        )
    if clear and not significant:
        return f"{sentence} That is a secondary result, and needs confirming in other patients."
    return sentence


def _confounding(findings: Findings, settings: EvaluateStage) -> list[str]:
    flagged = findings.confounders.set_index("factor")["separates"]
    cautions = []
    if flagged.get("batch", False):
        cautions.append(
            "The batch alone separates the tissues, so any difference between them may come from the batch."
        )
    if flagged["depth"] and not findings.confounded:
        cautions.append(_depth(findings, settings))
    if findings.cohort.span.get("genes"):
        cautions.append(f"The samples' sequences differ in length. {span_sentence(findings.cohort)}")
    return cautions


def _depth(findings: Findings, settings: EvaluateStage) -> str:
    if not settings.equalise_depth:
        return "Depth alone separates the tissues and was not equalised, so it may explain any difference."
    if findings.cohort.scored["has_counts"].all():
        return (
            "One tissue was sequenced more deeply; training clones and diversity were taken at equal depth."
        )
    return (
        "One tissue was sequenced more deeply. Files without counts were cut to equal numbers of distinct "
        "sequences, which does not make their depth equal."
    )


def _quality(findings: Findings) -> list[str]:
    samples, overlap = findings.cohort.samples, findings.cohort.overlap
    concerns = {
        "a possible swap or contamination": overlap.loc[overlap["suspect"], ["patient_a", "patient_b"]],
        "samples that may not be from the same person": overlap.loc[overlap["unmatched"], "patient_a"],
        "no junctions to check for contamination": findings.cohort.scored.loc[
            findings.cohort.scored["shared_aa_fraction"].isna(), "patient"
        ],
        "a sample that is mostly one clone": samples.loc[samples["dominated"], "patient"],
        "an excluded sample": samples.loc[samples["excluded"].notna(), "patient"],
    }
    found = []
    for concern, patients in concerns.items():
        if names := sorted(set(patients.to_numpy().ravel())):
            found.append(
                f"{concern} in "
                f"{listed(names) if len(names) <= _MOST_NAMED else counted(len(names), 'patient')}"
            )
    return [f"Read Data quality before relying on this. It reports {'; '.join(found)}."] if found else []


def span_sentence(cohort: RepertoireCohort) -> str:
    """What was done about the coverage of the V gene, or nothing."""
    span, columns = Span(**cohort.span), set(cohort.columns)
    done = []
    if span.recount:
        done.append(f"mutations were counted over the {span.bases} bases before CDR3 that all samples cover")
    elif columns & set(MUTATIONS):
        done.append("mutations were counted over all of the V gene that each sequence covers")
    elif span.genes:
        done.append("no model read mutation counts")
    if span.genes:
        done.append("V genes that the shortest sequences cannot tell apart were merged")
    text = ", and ".join(done)
    return f"{text[0].upper()}{text[1:]}." if text else ""


def interval(low: float, high: float) -> str:
    return "not estimable" if pd.isna(low) else f"{low:.2f} to {high:.2f}"

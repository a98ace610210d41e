"""The opening sentences: about the one model that was named in advance, never the best of several."""

from oncosift.prose import ALPHA, counted, listed, p_text
from oncosift.report.repertoire.study import Study, interval
from oncosift.stats.auc import CHANCE

_MOST_NAMED = 6


def verdict(study: Study) -> list[str]:
    model = study.primary
    sentences = [_against_chance(study), _whole_samples(study)]
    if 2.0 ** -model["patients"] >= ALPHA:
        sentences.append(
            f"With only {counted(model['patients'], 'patient')}, the test cannot reach p < {ALPHA} however "
            "large the difference is. That needs at least 5 patients, and in practice 10 or more."
        )
    if not study.calibrated and model["level"] == "sequence":
        sentences.append(
            f"The published test, which shuffles single receptors, gives {p_text(model['p_value'])}. It "
            "overstates significance, so this verdict rests on the test that swaps whole patients' labels."
        )
    return [*sentences, *_confounding(study), *_quality(study)]


def _against_chance(study: Study) -> str:
    model, cohort = study.primary, study.cohort
    name, tissues = f"the {model['model']} model", f"{cohort.positive} from {cohort.negative}"
    patients = f"In {counted(model['patients'], 'patient')}, each left out of training in turn"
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


def _whole_samples(study: Study) -> str:
    model, patients = study.primary, study.primary["tissue_patients"]
    sentence = (
        f"For whole samples the AUC was {model['tissue_auc']:.2f} (95% interval "
        f"{interval(model['tissue_ci_low'], model['tissue_ci_high'])}), and the {study.cohort.positive} "
        f"sample scored higher than the {study.cohort.negative} sample in {model['paired_accuracy']:.0%} of "
        f"{counted(patients, 'patient')}."
    )
    significant, clear = model["swap_p"] < ALPHA, model["tissue_ci_low"] > CHANCE
    if significant and not clear:
        return (
            f"{sentence} That interval includes 0.5, so a lone sample cannot yet be called with confidence."
        )
    if clear and not significant:
        return f"{sentence} That is a secondary result, and needs confirming in other patients."
    return sentence


def _confounding(study: Study) -> list[str]:
    flagged = study.findings.confounders.set_index("factor")["separates"]
    cautions = []
    if flagged.get("batch", False):
        cautions.append(
            "The batch alone separates the tissues, so any difference between them may come from the batch."
        )
    if flagged["depth"]:
        cautions.append(
            "One tissue was sequenced more deeply; training clones and diversity were taken at equal depth."
            if study.settings.equalise_depth
            else "Depth alone separates the tissues and was not equalised, so it may explain any difference."
        )
    return cautions


def _quality(study: Study) -> list[str]:
    samples, overlap = study.cohort.samples, study.cohort.overlap
    concerns = {
        "a possible swap or contamination": overlap.loc[overlap["suspect"], ["patient_a", "patient_b"]],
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

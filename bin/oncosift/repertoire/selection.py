"""From ``--models`` and the samples' columns to the models that run."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oncosift.errors import Faults, InputError
from oncosift.repertoire.columns import FEATURES, Offer, withheld_columns
from oncosift.repertoire.models.registry import MODELS
from oncosift.settings.repertoire import Models

_DEFAULT_INPUTS = tuple(name for name, model in MODELS.items() if model.default and model.level == "sequence")
# What each ensemble brings in. `ensemble` also takes any other sequence-level model that runs.
ENSEMBLES = {
    "ensemble": _DEFAULT_INPUTS,
    "ensemble_paper": ("vj", "length", "shm", "cnn"),
    "ensemble_no_cnn": ("vj", "length", "shm"),
    "ensemble_entropy": ("ensemble", "entropy"),
}
_LEVELS = {name: model.level for name, model in MODELS.items()} | {
    name: "tissue" if "entropy" in inputs else "sequence" for name, inputs in ENSEMBLES.items()
}
_ALL = sorted(_LEVELS, key=lambda name: _LEVELS[name])
_SETS = {"all": _ALL, "default": [name for name in _ALL if name in ENSEMBLES or MODELS[name].default]}


@dataclass(frozen=True)
class Selection:
    """The fields of the same names in ``Cohort``, and sentences on the columns that were left unused."""

    models: dict[str, str]
    skipped: dict[str, str]
    primary: str
    ensembles: dict[str, list[str]]
    columns: list[str]
    notes: list[str]


def requested_models(names: Sequence[str]) -> list[str]:
    """The models named, in that order, and then the inputs of the ensembles among them."""
    known = [*_ALL, *_SETS]
    faults = Faults([] if names else ["--models: name at least one model, or `all`."])
    for name in names:
        if name.lower() not in known:
            close = difflib.get_close_matches(name.lower(), known, n=1)
            guess = f" Did you mean {close[0]}?" if close else ""
            faults.append(f"--models {name}: there is no such model.{guess} Choose from {', '.join(known)}.")
    faults.raise_any()
    wanted = [model for name in names for model in _SETS.get(name.lower(), [name.lower()])]
    for name in wanted:
        wanted += [model for model in ENSEMBLES.get(name, ()) if model not in wanted]
    return list(dict.fromkeys(wanted))


def select_models(
    settings: Models, offers: Sequence[Offer], incomparable: Mapping[str, str] | None = None
) -> Selection:
    """Decide what can run on the usable samples of the paired patients. Raise if nothing can.

    ``incomparable`` has further columns that no model may read, and why.
    """
    wanted, withheld = requested_models(settings.models), {**(incomparable or {}), **withheld_columns(offers)}
    skipped = {}
    for name, model in MODELS.items():
        lacking = [column for column in model.needs if column in withheld]
        if name in wanted and (lacking or set(model.reads) <= set(withheld)):
            column = (lacking or model.reads)[0]
            skipped[name] = f"needs {column}, but {withheld[column]}"
    runs = [name for name in MODELS if name in wanted and name not in skipped]
    read = {column for name in runs for column in MODELS[name].reads}

    ensembles = {}
    for name in (name for name in ENSEMBLES if name in wanted):
        offered = (
            [model for model in runs if _LEVELS[model] == "sequence"]
            if name == "ensemble"
            else ENSEMBLES[name]
        )
        inputs = [model for model in offered if model in runs]
        if len(inputs) > 1:
            ensembles[name] = inputs
            runs.append(name)
        else:
            skipped[name] = f"needs two of {', '.join(ENSEMBLES[name])}, and {len(inputs)} can run"
    if not runs:
        reasons = "".join(f"\n  {name} {reason}" for name, reason in skipped.items())
        raise InputError(f"No model can run on these files. Add the columns, or change --models.{reasons}")

    unused: dict[str, list[str]] = {}
    for column, reason in withheld.items():
        if any(column in offer.columns for offer in offers):
            unused.setdefault(reason, []).append(column)
    return Selection(
        models={name: _LEVELS[name] for name in _ALL if name in runs},
        skipped=skipped,
        primary=next(name for name in (settings.main_model, *wanted) if name in runs),
        ensembles=ensembles,
        columns=[column for column in FEATURES if column in read and column not in withheld],
        notes=[f"No model uses {' or '.join(columns)}: {reason}." for reason, columns in unused.items()],
    )

"""Which columns of a clinical table hold the sample, the time and the event."""

import re

from oncosift.errors import Faults, InputError, examples
from oncosift.inputs.table import Table
from oncosift.inputs.words import key
from oncosift.settings.inputs import CohortFiles

SAMPLE = (
    *("sample", "sample_id", "sample_name", "patient", "patient_id", "id", "bcr_patient_barcode"),
    *("case_submitter_id", "case_id", "subject", "subject_id", "geo_accession"),
)
_UNIT = "(in)?(days?|months?|years?)"
_OTHER_ENDPOINT = re.compile("dfs|rfs|pfs|pfi|dfi|dss|efs|dmfs")
_OVERALL = "(os|overallsurvival)"


def unit_in(heading: str) -> str | None:
    """The unit that a heading states: ``OS_MONTHS``, ``time (d)`` or ``days_to_death``."""
    words = re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", heading).lower())
    spellings = {"days": "days?|d", "months": "months?|mos?|mths?", "years": "years?|yrs?|y"}
    units = [
        unit
        for unit, pattern in spellings.items()
        if unit in key(heading) or any(re.fullmatch(pattern, word) for word in words)
    ]
    return units[0] if len(units) == 1 else None


def _patterns(role: str, endpoint: str) -> list[str]:
    """The headings of a role, likeliest first. A time is paired only with its own endpoint's event."""
    if role == "time" and endpoint:
        return [f"{endpoint}(time({_UNIT})?|{_UNIT})", f"time{endpoint}"]
    if role == "time":
        overall = f"{_OVERALL}(time({_UNIT})?|{_UNIT})"
        return ["time", f"time{_UNIT}", overall, f"(survival|surv|followup|fu)(time)?({_UNIT})?|{_UNIT}"]
    if endpoint:
        return [f"{endpoint}(event|status)|(event|status){endpoint}", endpoint]
    return [
        "event",
        f"{_OVERALL}(event|status)",
        "(vital|survival|fu)(status|stat)|death|dead|died",
        "status",
        "os",
    ]


def is_heading(heading: str) -> bool:
    known = [*map(key, SAMPLE), *_patterns("time", ""), *_patterns("event", ""), "treatment", "stage"]
    return any(re.fullmatch(pattern, heading) for pattern in known)


def find_columns(table: Table, files: CohortFiles, prefix: str, faults: Faults) -> dict[str, int]:
    """The column of each role that the table has: sample, time or start and end, event and treatment."""
    has_dates = bool(files.start_column or files.end_column)
    if has_dates and (files.time_column or not (files.start_column and files.end_column)):
        faults.append(
            f"Give either --{prefix}time_column, or both --{prefix}start_column and --{prefix}end_column."
        )
    endpoint = _OTHER_ENDPOINT.search(key(f"{files.time_column or ''} {files.event_column or ''}"))
    columns = {}
    for role in ("sample", *(("start", "end") if has_dates else ("time",)), "event", "treatment"):
        option = f"--{prefix}{role}_column"
        with faults.collect():
            if named := getattr(files, f"{role}_column"):
                columns[role] = table.require(named, option)
            elif (found := _usual(table, role, endpoint[0] if endpoint else "", option)) is not None:
                columns[role] = found
            elif role in ("sample", "time", "event") or (role == "treatment" and files.untreated_value):
                dates = f", or dates with --{prefix}start_column and --{prefix}end_column" * (role == "time")
                raise InputError(
                    f'{table.name} has no column "{role}". Name it with {option}{dates}. {table.listing()}'
                )
    return columns


def _usual(table: Table, role: str, endpoint: str, option: str) -> int | None:
    if role == "sample":
        found = table.find(*SAMPLE)
        return 0 if found is None and not table.header[0] else found
    if role not in ("time", "event"):
        return table.find("treatment") if role == "treatment" else None
    for pattern in _patterns(role, endpoint):
        fitting = [at for at, heading in enumerate(table.keys) if re.fullmatch(pattern, heading)]
        if len(fitting) > 1:
            headings = examples(table.header[at] for at in fitting)
            raise InputError(f"{table.name}: any of {headings} could be the {role}. Say which with {option}.")
        if fitting:
            return fitting[0]
    return None

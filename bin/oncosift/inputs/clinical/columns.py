"""Which columns of a clinical table hold the sample, the time and the event."""

import re

from oncosift.errors import Faults, InputError, examples
from oncosift.inputs.clinical.endpoints import OVERALL, are_mispaired, columns_of, endpoint_of
from oncosift.inputs.tables.headings import key
from oncosift.inputs.tables.table import Table
from oncosift.settings.inputs import CohortFiles

SAMPLE = (
    *("sample", "sample_id", "sample_name", "patient", "patient_id", "id", "bcr_patient_barcode"),
    *("case_submitter_id", "cases.submitter_id", "case_id", "subject", "subject_id", "geo_accession"),
)
_UNIT = "(in)?(days?|months?|years?)"
_BARE = {"time": f"(time|followup)({_UNIT})?", "event": "event|status"}
# Registries, such as the GDC, keep the time of death apart from that of the last contact.
_TIME_TO = (
    "(demographic|diagnoses)?((days|months|years|time)to({0})|({0})daysto)"
    + f"({_UNIT}|demographic|diagnoses)?"
)
_DEATH = _TIME_TO.format("death")
_CONTACT = _TIME_TO.format("last(followup|contact)")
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


def _patterns(role: str) -> list[str]:
    """The headings of overall survival's time or event, likeliest first."""
    if role == "time":
        overall = f"{_OVERALL}(time({_UNIT})?|{_UNIT})"
        return [
            "time",
            f"time{_UNIT}",
            overall,
            f"(survival|surv|followup|fu)(time)?({_UNIT})?|{_UNIT}",
            _DEATH,
        ]
    return [
        "event",
        f"{_OVERALL}(event|status)",
        "(demographic)?(vital|survival|fu)(status|stat)(demographic)?|death|dead|died",
        "status",
        "os",
    ]


_KNOWN = re.compile("|".join([*map(key, SAMPLE), *_patterns("time"), *_patterns("event"), "treatment|stage"]))


def is_heading(heading: str) -> bool:
    return bool(_KNOWN.fullmatch(heading))


def find_columns(table: Table, files: CohortFiles, prefix: str, faults: Faults) -> dict[str, int]:
    """The column of each role that the table has: sample, time or start and end, event and treatment.

    If the table has the times of death and of last contact apart, they are ``time`` and ``last contact``.
    """
    has_dates = bool(files.start_column or files.end_column)
    if has_dates and (files.time_column or not (files.start_column and files.end_column)):
        faults.append(
            f"Give either --{prefix}time_column, or both --{prefix}start_column and --{prefix}end_column."
        )
    endpoint = endpoint_of(files.time_column or files.end_column or files.event_column or "")
    columns = {}
    for role in ("sample", *(("start", "end") if has_dates else ("time",)), "event", "treatment"):
        option = f"--{prefix}{role}_column"
        with faults.collect():
            if named := getattr(files, f"{role}_column"):
                columns[role] = table.require(named, option)
            elif (found := _usual(table, role, endpoint, option)) is not None:
                columns[role] = found
            elif role in ("sample", "time", "event") or (role == "treatment" and files.untreated_value):
                dates = f", or dates with --{prefix}start_column and --{prefix}end_column" * (role == "time")
                of = f" of {endpoint}" * (role in ("time", "event") and endpoint not in ("", OVERALL))
                raise InputError(
                    f'{table.name} has no column "{role}"{of}. Name it with {option}{dates}. '
                    + table.listing()
                )
    if {"time", "event"} <= columns.keys():
        with faults.collect():
            _check_pair(table, columns, files, prefix)
            columns |= _death_and_contact(table, columns["time"])
    return columns


def _check_pair(table: Table, columns: dict[str, int], files: CohortFiles, prefix: str) -> None:
    """Refuse a time and an event of different endpoints, and a guess that may be of another one."""
    time, event = table.header[columns["time"]], table.header[columns["event"]]
    if are_mispaired(time, event):
        raise InputError(
            f'{table.name}: "{time}" is the time of {endpoint_of(time)}, but "{event}" is the event of '
            f"{endpoint_of(event)}. Name a pair with --{prefix}time_column and --{prefix}event_column."
        )
    if bool(files.time_column) == bool(files.event_column):
        return
    role, other = ("time", "event") if files.time_column else ("event", "time")
    named, guessed = table.header[columns[role]], table.header[columns[other]]
    is_usual = any(re.fullmatch(pattern, key(named)) for pattern in (*_patterns(role), _CONTACT))
    if endpoint_of(named) or is_usual or endpoint_of(guessed) != OVERALL:
        return
    if own := [table.header[at] for at in columns_of(OVERALL, role, table.header)]:
        raise InputError(
            f'{table.name}: "{guessed}" goes with {examples(own)}, and may not go with "{named}". '
            f"Name the {other} with --{prefix}{other}_column."
        )


def _death_and_contact(table: Table, time: int) -> dict[str, int]:
    """Both of a registry's columns, if ``time`` is either of them."""
    death, contact = (
        [at for at, heading in enumerate(table.keys) if re.fullmatch(pattern, heading)]
        for pattern in (_DEATH, _CONTACT)
    )
    if time not in death + contact or not (death and contact):
        return {}
    pair = [time if time in found else found[0] for found in (death, contact)]
    if len({unit_in(table.header[at]) for at in pair}) > 1:
        raise InputError(
            f"{table.name}: {examples(table.header[at] for at in pair)} are in different units. Use one."
        )
    return dict(zip(("time", "last contact"), pair, strict=True))


def _usual(table: Table, role: str, endpoint: str, option: str) -> int | None:
    if role == "sample":
        found = table.find(*SAMPLE)
        return 0 if found is None and not table.header[0] else found
    if role not in ("time", "event"):
        return table.find("treatment") if role == "treatment" else None
    if endpoint in ("", OVERALL):
        options = [
            [at for at, heading in enumerate(table.keys) if re.fullmatch(pattern, heading)]
            for pattern in _patterns(role)
        ]
        # A bare "time" or "event" may be of another endpoint.
        options.sort(
            key=lambda found: bool(endpoint) and not any(endpoint_of(table.header[at]) for at in found)
        )
    else:
        options = [columns_of(endpoint, role, table.header)]
        # In a table of one endpoint, a bare "time" or "event" can be of no other.
        usual = _patterns("event" if role == "time" else "time")
        if not any(re.fullmatch(pattern, heading) for pattern in usual for heading in table.keys):
            options.append(
                [at for at, heading in enumerate(table.keys) if re.fullmatch(_BARE[role], heading)]
            )
    for fitting in options:
        if len(fitting) > 1:
            headings = examples(table.header[at] for at in fitting)
            raise InputError(f"{table.name}: any of {headings} could be the {role}. Say which with {option}.")
        if fitting:
            return fitting[0]
    return None

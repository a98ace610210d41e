"""Which endpoint a heading belongs to, so that a time is paired only with its own event."""

import re

from oncosift.inputs.tables.headings import key

OVERALL = "overall survival"
_SPECIFIC = "disease-specific survival"
# Abbreviations, and then the words in full. The first that fits is the heading's endpoint.
_ENDPOINTS = {
    "disease-free interval": ("dfi", "diseasefreeinterval"),
    "progression-free interval": ("pfi", "progress(ion)?freeinterval"),
    "disease-free survival": ("i?dfs", "diseasefree"),
    "progression-free survival": ("pfs|ttp", "progress(ion|ed)?(free)?"),
    "metastasis-free survival": ("d?mfs|drfs", "(distant)?metastas[ie]s(free)?"),
    "recurrence-free survival": ("rf[si]|ttr", "(recurr(ence|ed)|relapsed?)(free)?"),
    "event-free survival": ("efs", "eventfree"),
    _SPECIFIC: ("dss|b?css", "(disease|cancer|cause)specific"),
    OVERALL: ("os", "overall|vital|death|dead|died"),
}
_UNIT = "days?|months?|years?|mos?|yrs?"
_BESIDE = {
    "time": f"(survival|status|of|to|in)*(time|{_UNIT})(survival|of|to|in|time|{_UNIT})*",
    "event": "(survival)?(event|status|ind|indicator)?",
}


def _split(heading: str) -> tuple[str, str]:
    """A heading's endpoint, or nothing, and the rest of the heading as a key."""
    # Survival after relapse starts at the relapse, which is then not its event.
    words = re.sub(r"\b(after|post|since|from) \w+", "", re.sub(r"[\W_]+", " ", heading.lower()))
    for endpoint, (short, full) in _ENDPOINTS.items():
        abbreviation = rf"(\b|(?<=time)|(?<=event)|(?<=status))({short})(?=\b|\d|time|event|status|{_UNIT})"
        for text, pattern in ((words, abbreviation), (key(words), full)):
            if re.search(pattern, text):
                return endpoint, key(re.sub(pattern, "", text))
    return "", key(heading)


def endpoint_of(heading: str) -> str:
    return _split(heading)[0]


def columns_of(endpoint: str, role: str, header: list[str]) -> list[int]:
    """The columns that hold an endpoint's time or event. A bare ``DFS`` is the event if no other is."""
    rests = {at: rest for at, (own, rest) in enumerate(map(_split, header)) if own == endpoint}
    fitting = [at for at, rest in rests.items() if re.fullmatch(_BESIDE[role], rest)]
    return [at for at in fitting if rests[at] not in ("", "survival")] or fitting


def are_mispaired(time: str, event: str) -> bool:
    """Whether one heading is of death and the other of relapse. Deaths of any cause share their times."""
    endpoints = {endpoint_of(time), endpoint_of(event)} - {""}
    return bool(endpoints & {OVERALL, _SPECIFIC}) and bool(endpoints - {OVERALL, _SPECIFIC})

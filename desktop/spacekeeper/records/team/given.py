"""The team's files as an agent gets them. Every way to an agent goes through `as_given`."""

from spacekeeper.records.team import decision_log, smriti

_FILTERS = {smriti.PATH: smriti.for_agents, decision_log.PATH: decision_log.for_agents}
FILTERED = frozenset(_FILTERS)


def as_given(path: str, content: bytes) -> bytes:
    """Without the words of any reverted learning. Every line keeps its number."""
    return _FILTERS[path](content) if path in _FILTERS else content

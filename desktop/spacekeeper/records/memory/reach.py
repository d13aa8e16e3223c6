"""Whether a preference is the person's own, and so holds everywhere, or a rule of one project."""

import re

_OF_A_PROJECT = re.compile(
    r"`|\w/\w|\w\.[a-z]{2,4}\b|\b(?:here|we|our|hier|wir|aquí|ici|nous)\b"
    r"|\b(?:this|the) (?:repo\w*|project|code ?base|app|service|package|client|site|team)\b"
    # Which tool or branch to use is a project's choice.
    r"|\b(?:p?npm|yarn|bun|pip3?|uv|pdm|poetry|conda|cargo|gradle|maven|pytest|jest|vitest)\b"
    r"|\b(?:main|master|develop|staging|production)\b",
    re.IGNORECASE,
)
_OF_ONESELF = re.compile(
    r"\bI(?:['’]d| [\w'’]+)? (?:prefer|like|love|hate|want|rather)\b|\b(?:call me|my name)\b", re.I
)


def is_about_the_person(text: str, project: str) -> bool:
    """In doubt it is the project's, which misleads less."""
    named = project.casefold() in re.findall(r"[\w-]+", text.casefold())
    return not (named or _OF_A_PROJECT.search(text))


def speaks_of_oneself(quote: str) -> bool:
    """“I prefer short answers” does. “Never deploy on Fridays” may be the team's rule."""
    return bool(_OF_ONESELF.search(quote))

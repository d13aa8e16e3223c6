"""Which colour token each kind of Pygments token gets."""

from functools import cache

_COLOURS = {
    "Comment": "text3",
    "Keyword": "accent",
    "Operator.Word": "accent",
    "Name.Tag": "accent",
    "Name.Builtin": "accent",
    "Name.Function": "warn",
    "Name.Class": "warn",
    "Name.Decorator": "warn",
    "Name.Attribute": "warn",
    "Literal.String": "added",
    "Literal.Number": "removed",
    "Generic.Heading": "accent",
    "Generic.Inserted": "added",
    "Generic.Deleted": "removed",
}


@cache
def syntax_token(kind: tuple[str, ...]) -> str:
    """The colour token for a Pygments token type, inherited from its parents."""
    if not kind:
        return "text"
    return _COLOURS.get(".".join(kind)) or syntax_token(kind[:-1])

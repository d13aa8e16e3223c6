"""Spacekeeper keeps what AI agents should know, as plain files that a person reviews.

with Space.open(path) as space:
    space.memory.search("release", limit=5)[0].path
"""

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import VERSION

TYPE_CHECKING = False  # Importing it from `typing` would slow every hook.
if TYPE_CHECKING:
    from spacekeeper.space import Space

__all__ = ["Space", "SpaceError", "__version__"]
__version__ = VERSION


def __getattr__(name: str) -> object:
    # Loaded on first use, so that importing any one module does not import them all.
    if name == "Space":
        from spacekeeper.space import Space

        return Space
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

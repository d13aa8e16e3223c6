"""What a brief says of the shares."""

from collections.abc import Iterator
from contextlib import suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import shorten
from spacekeeper.records.shares import shelf, texts
from spacekeeper.records.shares.shelf import Share
from spacekeeper.store.core.store import Store

_MOST_LISTED = 10
_HOW = (
    "Search shared/, docs/ and the team's decisions by passage: the tool `search_files`, or "
    '`spacekeeper search "WORDS"`. Cite the path, the lines and the version.'
)


def pinned_texts(store: Store) -> Iterator[tuple[Share, str]]:
    for share in shelf.pinned(store):
        with suppress(SpaceError):  # It has no text, as the Shared page says.
            text = texts.recorded_text(store, share.path, share.current.hash).text
            yield share, store.own_secrets.mask(text.strip())


def listing(store: Store) -> str:
    """Empty where there is nothing to search."""
    paths = shelf.live_paths(store)
    if not (paths or store.cache.count("docs", most=1)):
        return ""
    latest = filter(None, (shelf.share_at(store, path) for path in paths[:_MOST_LISTED]))
    lines = [_line(share) for share in latest if share.mode != shelf.PINNED]
    if (more := len(paths) - _MOST_LISTED) > 0:
        lines.append(f"- {more:,} more, which `list_shares` or `spacekeeper share list` names")
    return store.own_secrets.mask("\n".join([_HOW, *lines]))


def _line(share: Share) -> str:
    if share.url:
        return f"- {share.path}: a link, {shorten(share.title, 80)}"
    return f"- {share.path}, version {share.current.number}"

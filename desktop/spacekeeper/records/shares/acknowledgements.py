"""Which agent has had which version of a share.

Each acknowledgement is a file whose name and bytes are the same on any machine, so sync never
has two of them to merge.
"""

from collections.abc import Collection
from contextlib import suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.lines import counted, one_line
from spacekeeper.base.text.names import slug
from spacekeeper.records.shares import shelf
from spacekeeper.records.shares.shelf import Edition, Share
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import changing

LISTING = f"{shelf.FOLDER}/"  # The path by which a brief says that it lists the shares.


def acknowledge(store: Store, agent: str, given: Collection[str], at: str = "") -> None:
    """`given` are the paths in a job's brief, and `at` the space's last Change when it was made."""
    if store.read_only or not any(path.startswith(LISTING) for path in given):
        return
    timeline = store.timeline
    then = timeline.number_of(at)
    # A refusal here leaves it unacknowledged, as the list then shows, and must not stop the job.
    with suppress(SpaceError), changing(store) as draft:
        news = []
        for share in shelf.shares(store):
            was_told = share.path in given or (LISTING in given and share.mode != shelf.PINNED)
            path = f"{_folder(share, share.current)}/{slug(agent, 'agent')}.seen"
            is_later = then and timeline.versions_after(share.path, then)
            if was_told and not is_later and not store.cache.file(path):
                draft.write(path, f"{one_line(agent)}\n".encode())
                news.append(f"{share.path}, version {share.current.number}")
        if news:
            what = news[0] if len(news) == 1 else counted(len(news), "share")
            reason = f"{agent} acknowledged {what}"
            draft.submit("share.acknowledge", reason, by=SUPERVISOR)


def acknowledged(store: Store, share: Share, edition: Edition) -> list[str]:
    files = store.cache.files(_folder(share, edition))
    return [one_line(decode(store.content(file))) for file in files]


def _folder(share: Share, edition: Edition) -> str:
    return f"{shelf.record_for(share.path).removesuffix('.toml')}@{edition.hash[:12]}"

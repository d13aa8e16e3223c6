"""Telling cheaply whether a connection's copies of the skills are behind the space."""

import zlib

from spacekeeper.records.skills.table import any_has_powers
from spacekeeper.services.connect import registry
from spacekeeper.store.core.paths import below
from spacekeeper.store.core.store import Store

_LATEST = """
    SELECT revision FROM revisions
    WHERE number = (SELECT max(number) FROM touches WHERE path > ? AND path < ?)
"""


def skills_revision(store: Store) -> str:
    row = store.cache.db.execute(_LATEST, below("skills")).fetchone()
    revision = str(row[0]) if row else ""
    if not any_has_powers(store):
        return revision
    # Allowing a skill is no revision.
    return f"{revision} {zlib.crc32(ascii(sorted(store.local.get('trusted'))).encode())}"


def copies_are_behind(store: Store) -> bool:
    connections = () if store.read_only else registry.of_space(store.root)
    return any(c.read("skills").get("revision") != skills_revision(store) for c in connections)

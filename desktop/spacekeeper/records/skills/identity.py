"""Finding an installed skill again in its source, and never another in its place."""

import os
from pathlib import Path

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode_exactly
from spacekeeper.records.skills.arrival import Arrival, read_in
from spacekeeper.records.skills.entries import Entries
from spacekeeper.records.skills.format import fields_of
from spacekeeper.records.skills.installer import Installed
from spacekeeper.records.skills.names import name_from
from spacekeeper.records.skills.past import SkillPast
from spacekeeper.records.skills.sources.tree import Cancel
from spacekeeper.records.skills.survey import FoundSkill, Survey
from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.store import Store


def same_skill(store: Store, name: str, survey: Survey, cancel: Cancel) -> Arrival:
    """In its old place, it has its name or its description. Elsewhere, all of its files.

    A namesake in another place that differs at all may be another team's, or another agent's.
    """
    entry, past = Entries(store).of(name), SkillPast(store, name)
    base = past.as_imported(entry)
    mains = (files[SKILL_FILE] for files in (base, past.as_arrived()) if SKILL_FILE in files)
    known = [fields_of(decode_exactly(store.history.content(main.hash))) for main in mains]
    folder = entry.inside.rpartition("/")[2] or os.path.basename(entry.source)
    names = {name, *(name_from(document.get("name"), folder) for document in known)}
    descriptions = {document.get("description") for document in known}
    others: list[FoundSkill] = []
    for found in (*survey.found, *survey.copies):
        is_below = found.source.startswith(entry.source + os.sep)
        is_in_place = Path(found.place) == Path(entry.source, entry.inside)
        if is_in_place or (found.inside == entry.inside and not is_below):
            if found.name in names or found.description in descriptions:
                return read_in(found, store.gate(), cancel)
            others.insert(0, found)
        elif found.name in names:
            others.append(found)
    if not others:
        Installed(refused=survey.refused).require_any()
        raise SpaceError("not_found", f"{entry.source} no longer holds {name}.")
    for found in others:
        arrival = read_in(found, store.gate(), cancel)
        files, _ = arrival.mended(known[0].get("name") if known else name)
        hashes = {path: content_hash(blob.data) for path, blob in files.items()}
        if hashes == {path: file.hash for path, file in base.items()}:
            return arrival
    raise SpaceError(
        "not_found",
        f"{entry.source} no longer holds {name}, which was left as it is. {others[0].place} "
        "may be a different skill. If you want it, install it.",
    )

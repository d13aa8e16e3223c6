"""Putting skills that have been read into the space: as they came, and then mended."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.skills.arrival import Arrival, Blob, missing_from, said_of
from spacekeeper.records.skills.entries import SkillEntry, write_entries
from spacekeeper.records.skills.names import called, folder_of
from spacekeeper.records.skills.survey import RefusedSource
from spacekeeper.records.skills.writer import Why
from spacekeeper.store.core.change import Change, Edit, new_id
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Evidence, Summary
from spacekeeper.store.review.submit import propose

OnClash = Literal["update", "keep_both", "skip"]


@dataclass
class Installed:
    installed: list[str] = field(default_factory=list)  # With those that were updated.
    updated: list[str] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    refused: list[RefusedSource] = field(default_factory=list)
    proposals: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    revision: str | None = None  # Undoing this one takes the whole install back.
    cancelled: bool = False

    def action(self) -> str:
        return "skill.install-more" if self.revision else "skill.install"

    def require_any(self) -> None:
        """Raise if everything was refused."""
        if self.refused and not (self.installed or self.skipped or self.proposals):
            causes = (f"{refusal.source}: {refusal.message}" for refusal in self.refused)
            raise SpaceError(self.refused[0].code, "\n".join(causes))


def land(store: Store, arrivals: Mapping[str, Arrival], why: Why, result: Installed) -> None:
    """Use it inside `Store.writing`, with names that are free."""
    mended = {name: arrival.mended(name) for name, arrival in arrivals.items()}
    files = {name: blobs for name, (blobs, _) in mended.items()}
    if store.actor.is_person:
        _apply(store, arrivals, files, why, result)
    else:
        offers = [_offer(store, name, arrivals[name], files[name], why) for name in arrivals]
        result.proposals += [proposal.id for proposal in propose(store, offers)]
    for name, arrival in arrivals.items():
        arrival.quarantine(store, name)
        off = ["It starts switched off."] if arrival.invisible else []
        missing = missing_from(store, files[name])
        result.warnings += said_of(name, [*mended[name][1], *arrival.warnings, *missing, *off])


def _apply(
    store: Store,
    arrivals: Mapping[str, Arrival],
    mended: Mapping[str, Mapping[str, Blob]],
    why: Why,
    result: Installed,
) -> None:
    first_id, second_id = new_id(), new_id()
    to_mend = [n for n in arrivals if mended[n] != arrivals[n].files]
    bases = dict.fromkeys(arrivals, first_id) | dict.fromkeys(to_mend, second_id)
    switches = Draft(store)
    write_entries(
        switches,
        {
            name: SkillEntry(
                enabled=not arrival.invisible,
                source=arrival.found.source,
                inside=arrival.found.inside,
                base=bases[name],
            )
            for name, arrival in arrivals.items()
        },
    )
    edits = [edit for name, arrival in arrivals.items() for edit in _edits(name, arrival.files)]
    names = list(arrivals)
    place = f" from {arrivals[names[0]].found.place}" if len(names) == 1 else ""
    reason = why.reason or f"Installed {called(names)}{place}"
    first = Change(store.actor, result.action(), reason, (*edits, *switches.edits), id=first_id)
    landed = store.apply(first)
    result.revision = result.revision or (landed.revision if landed else None)
    result.installed += names
    if to_mend:
        mends = Draft(store)
        for name in to_mend:
            for path, blob in mended[name].items():
                if blob != arrivals[name].files[path]:
                    mends.write(f"{folder_of(name)}/{path}", blob.data)
        has_links = any(arrivals[name].found.relinks for name in to_mend)
        what = "front matter or links" if has_links else "front matter"
        reason = f"Mended the {what} of {called(to_mend)}, so that agents load it"
        store.apply(Change(store.actor, "skill.mend", reason, mends.edits, id=second_id))


def _offer(
    store: Store, name: str, arrival: Arrival, files: Mapping[str, Blob], why: Why
) -> tuple[Change, Summary]:
    found = arrival.found
    reason = why.reason or f"Install {name} from {found.place}"
    summary = Summary("skill", name, name, "", Evidence(job=why.job), found.source, found.inside)
    return Change(store.actor, "skill.install", reason, _edits(name, files)), summary


def _edits(name: str, files: Mapping[str, Blob]) -> tuple[Edit, ...]:
    return tuple(
        Edit(f"{folder_of(name)}/{path}", blob.data, executable=blob.executable)
        for path, blob in files.items()
    )

"""Our Changes that give way to the remote's before a merge: names, and second decisions."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import PurePosixPath

from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.names import first_free
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import Divergence, SyncCommit
from spacekeeper.services.sync.moves import memory_id
from spacekeeper.services.sync.privacy import Privacy
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.change import Change, Revision, Touch
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.git_tree import FILE, PROGRAM, TreeFile
from spacekeeper.store.core.kinds import Merge, kind_of
from spacekeeper.store.core.merges import is_list, merge_contents
from spacekeeper.store.core.skill_switches import PATH as SKILL_SWITCHES
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.inbox import REJECT
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.store.review.table import is_description


def make_room(store: Store, standing: Divergence, contents: ContentsByHash) -> None:
    """Rename our new files whose names the remote has given to other ones."""
    draft, renamed = Draft(store), {}

    def is_taken(path: str) -> bool:
        return bool(standing.theirs(path)) or draft.free_path(path) != path

    only_here = (path for path, (ours, _) in standing.differing.items() if ours)
    new = [path for path in only_here if not standing.base(path)]
    unrecorded = {problem.path for problem in store.file_problems()}
    for path in sorted(set(new) - unrecorded):
        ours, theirs = standing.differing.get(path, (None, None))
        if ours and theirs and kind_of(path).merge is Merge.DOCUMENTS:
            our_id = memory_id(contents, path, ours)
            if not (our_id and theirs.mode == FILE and our_id == memory_id(contents, path, theirs)):
                suffix = PurePosixPath(path).suffix
                renamed[path] = first_free(path.removesuffix(suffix), suffix, is_taken)
                draft.move(path, renamed[path])
    runs = {old: now for old, now in renamed.items() if old.startswith("runs/")}

    def cite_anew(content: bytes) -> bytes:
        for old, now in runs.items():
            content = content.replace(old.encode(), now.encode())
        return content

    citing = [renamed.get(path, path) for path in new if runs and path not in unrecorded]
    what = next(iter(renamed)) if len(renamed) == 1 else counted(len(renamed), "file")
    _rewrite(draft, citing, cite_anew)
    _land_renaming(store, draft, runs, f"Renamed {what}, as another machine had used the name")


def untitle_private_runs(store: Store, stand: Callable[[], Divergence]) -> None:
    """Run files were once all named after their jobs' titles, and files that travel cite them."""
    with store.writing():
        standing = stand()
        # One that a teammate has just removed from the remote was sent, too.
        privacy = Privacy(store, lambda path: standing.theirs(path) or standing.base(path))
        if not privacy.titled_runs:
            return
        store.catch_up()
        draft, unrecorded = Draft(store), {problem.path for problem in store.file_problems()}
        here = [run for run in sorted(privacy.titled_runs - unrecorded) if store.cache.file(run)]
        runs = {run: draft.free_path(privacy.untitled_name(run)) for run in here}
        for old, new in runs.items():
            draft.move(old, new)
        standing = stand()
        unsent = {p for p, (ours, _) in standing.differing.items() if ours != standing.base(p)}
        _rewrite(draft, sorted(unsent - unrecorded - runs.keys()), privacy.without_titles)
        _land_renaming(store, draft, runs, "Took private jobs' titles out of their files' names")


def _rewrite(draft: Draft, paths: Iterable[str], edit: Callable[[bytes], bytes]) -> None:
    for path in paths:
        if (content := draft.read(path)) and (edited := edit(content)) != content:
            draft.write(path, edited)


def _land_renaming(store: Store, draft: Draft, runs: Mapping[str, str], reason: str) -> None:
    if draft.edits:
        store.lander.land(Change(SUPERVISOR, "sync.rename", reason, draft.edits))
    jobs = Jobs(store)
    for job in jobs.list() if runs else ():
        if job.run in runs:
            jobs.update(job.id, run=runs[job.run])


class SecondDecisions:
    """Of two decisions on one proposal, the one that reached the remote first stands."""

    def __init__(self, store: Store, standing: Divergence) -> None:
        self._store = store
        self._standing = standing
        self.notices: list[str] = []
        self.agreed: dict[str, TreeFile | None] = {}  # What both decisions wrote alike.

    def take_back(self) -> None:
        standing = self._standing
        if not standing.outgoing:
            return
        theirs = {
            path: told
            for told in standing.incoming
            for path in _decided(told)
            if told.is_vouched and not standing.theirs(path)
        }
        ours = {path: told for told in standing.outgoing for path in _decided(told)}
        for told in reversed(standing.outgoing):
            twice = [p for p in _decided(told) if p in theirs and ours[p] is told]
            if twice := [path for path in twice if not standing.ours(path)]:
                self._take_back(told, {path: theirs[path] for path in twice})

    def _take_back(self, ours: SyncCommit, theirs: dict[str, SyncCommit]) -> None:
        store, revision = self._store, ours.message.revision
        is_whole = len(theirs) == len(_decided(ours))
        written = {path: f for told in theirs.values() for path, (_, f) in told.files.items()}
        touches = []
        for touch in self._effects(ours, list(theirs), is_whole):
            file = (
                TreeFile(touch.after, PROGRAM if touch.executable else FILE)
                if touch.after
                else None
            )
            if touch.path in written and written[touch.path] == file:
                self.agreed[touch.path] = file
            else:
                touches.append(touch)
        first = next(iter(theirs.values())).message.revision
        differs = any(told.message.revision.action != revision.action for told in theirs.values())
        if not (touches or differs) or store.timeline.is_undone(revision):
            return
        said = f"{_name(first)} had decided first, so this gave way: {revision.reason}"
        if (draft := self._inverse(touches)) is None:
            self.notices.append(
                f"{_name(first)} had decided first ({first.reason}). What was applied here has "
                "been edited since, and so it stays."
            )
            return
        if first.action == REJECT and differs:
            self._bring_back(ours, list(theirs), draft)
        undoes = revision.change if is_whole else ""
        landed = store.lander.land(Change(SUPERVISOR, "sync.yield", said, draft.edits, undoes))
        if differs or not all(map(_only_notes_it, touches)):
            self.notices.append(f"{said}. Undo {landed.revision[:8]} to have it after all.")

    def _bring_back(self, ours: SyncCommit, proposals: list[str], draft: Draft) -> None:
        """Rejections are read from what they delete, so theirs must find something to delete."""
        folders = tuple(f"{PurePosixPath(path).parent}/" for path in proposals)
        for touch in self._store.timeline.touches(ours.message.revision):
            if touch.before and touch.path.startswith(folders):
                draft.write(touch.path, self._store.history.content(touch.before))

    def _effects(self, ours: SyncCommit, twice: list[str], is_whole: bool) -> list[Touch]:
        """What the Change did for these proposals, as it may have decided others too."""
        store = self._store
        touches = store.timeline.touches(ours.message.revision)
        effects = [touch for touch in touches if not touch.path.startswith("proposals/")]
        if is_whole:
            return effects
        before = {touch.path: touch.before for touch in touches}
        paths, hashes = set(), set()
        for path in twice:
            proposal = Proposal.parse(path, store.history.content(before[path] or ""))
            for planned in proposal.planned if proposal else ():
                # A new memory may have been given another name, so it is known by its content.
                paths |= {planned.path, planned.source} if planned.base else set()
                hashes |= {before.get(proposal.file_for(planned))} if proposal else set()
        return [t for t in effects if t.path in paths or (t.after and t.after in hashes)]

    def _inverse(self, touches: list[Touch]) -> Draft | None:
        store = self._store
        store.catch_up([touch.path for touch in touches])
        draft, unrecorded = Draft(store), {problem.path for problem in store.file_problems()}
        for touch in touches:
            old, new = (
                store.history.content(h) if h else None for h in (touch.before, touch.after)
            )
            content, conflict = merge_contents(touch.path, new, draft.read(touch.path), old)
            if conflict or touch.path in unrecorded:
                return None
            if content != draft.read(touch.path) or touch.was_executable != touch.executable:
                draft.write(touch.path, content, executable=bool(touch.was_executable))
        return draft


def _decided(told: SyncCommit) -> list[str]:
    return [path for path, (_, after) in told.files.items() if not after and is_description(path)]


def _only_notes_it(touch: Touch) -> bool:
    return touch.path == SKILL_SWITCHES or is_list(touch.path)


def _name(revision: Revision) -> str:
    return revision.actor.partition(":")[2] or revision.actor

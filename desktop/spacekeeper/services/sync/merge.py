"""What a branch's files are to be, given ours, the remote's, and those that both started from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from spacekeeper.base.errors import SpaceError
from spacekeeper.services.sync.admission import Admission
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import Divergence
from spacekeeper.services.sync.moves import Moves, Sides
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.state import HeldDifference
from spacekeeper.store.core.git_tree import FILE, PROGRAM, TreeFile
from spacekeeper.store.core.kinds import Outside, kind_of
from spacekeeper.store.core.merges import is_list, merge_contents

_MASK = b"[masked: "


@dataclass
class Merge:
    files: dict[str, TreeFile | None] = field(default_factory=dict)  # Only those that change here.
    conflicts: dict[str, TreeFile | None] = field(default_factory=dict)  # Our side of each.
    put_back: dict[str, TreeFile | None] = field(default_factory=dict)  # Without plain git's edits.
    held: dict[str, HeldDifference] = field(default_factory=dict)
    masked: list[str] = field(default_factory=list)


class BranchMerge:
    """In a conflict the remote's side stands, as others may be working from it already."""

    def __init__(
        self,
        standing: Divergence,
        contents: ContentsByHash,
        admission: Admission,
        held: Mapping[str, HeldDifference],
        bases: Mapping[str, TreeFile | None],
    ) -> None:
        """`bases` names the files that both sides are known to have had since they parted."""
        self._standing = standing
        self._contents = contents
        self._admission = admission
        self._was_held = held
        self._bases = bases
        self._merge = Merge()
        self._vouched = {
            path: after
            for told in standing.incoming
            if told.is_vouched
            for path, (_, after) in told.files.items()
        }

    def run(self, progress: Progress) -> Merge:
        standing, merge = self._standing, self._merge
        paths = sorted({*standing.differing, *standing.touched_here})
        sides: dict[str, Sides] = {}
        for done, path in enumerate(paths):
            progress.at("Checking files", done, len(paths))
            try:
                sides[path] = self._sides(path)
            except SpaceError as error:
                self._refuse(path, error)
        results: dict[str, TreeFile | None] = dict.fromkeys(sides)
        as_sent = {path: three.theirs for path, three in sides.items()}
        missing = set(filter(self._is_missing, sides))
        moves = Moves(standing, self._contents, sides)
        whole = moves.follow()
        for path, three in sides.items():
            is_lost = path in missing and not (three.ours or moves.moved(path, "ours"))
            results[path] = three.theirs if is_lost or path in whole else self._merged(path, three)
            if path in whole and three.ours != three.theirs:
                merge.conflicts[path] = three.ours
            elif kind_of(path).outside is Outside.PUT_BACK:
                self._put_back(path, three, results[path])
        merge.files = {path: file for path, file in results.items() if file != standing.ours(path)}
        for path, obstacle in list(self._admission.obstacles(merge.files)):
            self._refuse(path, obstacle)
        self._hold_what_would_replace_refused([path for path in results if results[path]])
        self._hold_whole_moves(moves.joined)
        for path in as_sent.keys() - merge.held.keys():
            # No Change of ours says that the remote is to be changed here, so it is remembered.
            is_unsaid = path in self._was_held or path not in standing.touched_here
            if is_unsaid and results[path] != as_sent[path]:
                merge.held[path] = HeldDifference(standing.theirs(path), standing.theirs(path))
        return merge

    def _is_missing(self, path: str) -> bool:
        """It is not here, though nobody deleted it."""
        standing = self._standing
        return not (standing.ours(path) or path in standing.deleted_here or path in self._was_held)

    def _hold_what_would_replace_refused(self, paths: list[str]) -> None:
        """Git has no room for a file and a folder of one name."""
        refused = set(self._merge.held)
        folders = {folder for path in refused for folder in _folders_of(path)}
        for path in paths if refused else ():
            if path not in refused and (path in folders or refused.intersection(_folders_of(path))):
                message = "This machine's file is not sent, as the remote has another in its place."
                self._refuse(path, SpaceError("name_clash", message))

    def _hold_whole_moves(self, joined: list[set[str]]) -> None:
        """With only half of a move made, the other side's edit would be in neither place."""
        held = self._merge.held
        for paths in joined:
            if cause := next((held[path] for path in sorted(paths) if path in held), None):
                for path in paths - held.keys():
                    self._refuse(path, SpaceError(cause.code, cause.message))

    def _base(self, path: str) -> TreeFile | None:
        if path in self._bases:
            return self._bases[path]
        return self._was_held[path].base if path in self._was_held else self._standing.base(path)

    def _sides(self, path: str) -> Sides:
        base, ours, sent = self._base(path), self._standing.ours(path), self._standing.theirs(path)
        if path not in self._was_held and self._is_as_admitted(path, base, ours):
            base = ours
        if sent == ours or (sent == base and not self._is_missing(path)):
            return Sides(base, ours, sent)
        theirs = self._admission.admit(path, sent)
        if base and (base.mode not in (FILE, PROGRAM) or not self._contents.has(base)):
            base = None
        if is_list(path):
            base = base if base == ours else self._admission.admit(path, base)
            masks = [(self._contents.read(file) or b"").count(_MASK) for file in (base, theirs)]
            if theirs != sent and masks[1] > masks[0]:
                self._merge.masked.append(path)
        return Sides(base, ours, theirs)

    def _is_as_admitted(self, path: str, base: TreeFile | None, ours: TreeFile | None) -> bool:
        """A mask that the gate put in is no edit of ours."""
        if base in (None, ours) or path in self._standing.touched_here:
            return False
        try:
            return self._admission.admit(path, base) == ours
        except SpaceError:
            return False

    def _merged(self, path: str, sides: Sides) -> TreeFile | None:
        base, ours, theirs = sides
        if theirs in (base, ours):
            return ours
        if ours == base:
            return theirs
        if path.startswith("proposals/"):
            return ours and theirs  # Nobody edits one, and a decided one stays decided.
        mine, conflict = self._three_ways(path, base, theirs, ours)
        if not conflict:
            return mine
        stands = self._three_ways(path, base, ours, theirs)[0]
        if mine != stands:
            self._merge.conflicts[path] = mine
        return stands

    def _three_ways(
        self, path: str, base: TreeFile | None, current: TreeFile | None, wanted: TreeFile | None
    ) -> tuple[TreeFile | None, bool]:
        contents = self._contents
        content, conflict = merge_contents(path, *map(contents.read, (base, current, wanted)))
        keeps_mode = wanted is None or (base is not None and base.mode == wanted.mode)
        like = (current if keeps_mode else wanted) or wanted
        try:
            # Two harmless halves can make a secret, or a file that is too large.
            merged = contents.add(content, like.mode if like else FILE)
            return self._admission.admit(path, merged), conflict
        except SpaceError:
            return wanted, True

    def _last_vouched(self, path: str) -> TreeFile | None:
        held = self._was_held.get(path)
        return self._vouched.get(path, held.vouched if held else self._base(path))

    def _put_back(self, path: str, sides: Sides, result: TreeFile | None) -> None:
        """Only Spacekeeper writes here, on the remote as in the folder."""
        vouched = self._last_vouched(path)
        if self._standing.theirs(path) in (vouched, sides.ours) or sides.theirs == sides.base:
            return
        try:
            vouched = self._admission.admit(path, vouched)
        except SpaceError:
            vouched = sides.base
        if (without := self._merged(path, sides._replace(theirs=vouched))) != result:
            self._merge.put_back[path] = without

    def _refuse(self, path: str, error: SpaceError) -> None:
        merge = self._merge
        held = HeldDifference(self._base(path), self._last_vouched(path), error.code, error.message)
        merge.held[self._admission.gate.mask(path)] = held
        for planned in (merge.files, merge.conflicts, merge.put_back):
            planned.pop(path, None)


def _folders_of(path: str) -> list[str]:
    return [path[:place] for place, letter in enumerate(path) if letter == "/"]

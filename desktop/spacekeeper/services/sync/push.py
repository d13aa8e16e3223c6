"""Writing our Changes after the remote's newest commit, ready to be sent."""

from collections.abc import Mapping
from functools import cached_property

from spacekeeper.adapters.documents.formats import plain_text
from spacekeeper.base.errors import SpaceError
from spacekeeper.services.sync.contents import ContentsByHash
from spacekeeper.services.sync.divergence import Divergence
from spacekeeper.services.sync.mirror import Mirror
from spacekeeper.services.sync.outbox import Outbox, OutgoingChange
from spacekeeper.services.sync.privacy import Privacy
from spacekeeper.services.sync.progress import Progress
from spacekeeper.services.sync.rebase import CommitChain, Rebase
from spacekeeper.services.sync.state import OUR_SECRET, HeldDifference
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.change import Change, content_hash
from spacekeeper.store.core.commit_message import CommitMessage, message_at
from spacekeeper.store.core.git_tree import TreeFile
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.trees import Files
from spacekeeper.store.secrets.detection import Finding
from spacekeeper.store.secrets.file_names import without_secrets
from spacekeeper.store.secrets.gate import SecretError, own_secrets_in


class Push:
    """Call it only when the branch has taken in all that the remote has."""

    def __init__(
        self,
        store: Store,
        contents: ContentsByHash,
        standing: Divergence,
        held: Mapping[str, HeldDifference],
    ) -> None:
        self._store = store
        self._contents = contents
        self._standing = standing
        self._held = held
        self._privacy = Privacy(store, standing.theirs)

    @cached_property
    def files(self) -> dict[str, TreeFile | None]:
        """What is to change on the remote."""
        return {path: file for path, file in self._due.items() if path not in self.withheld}

    @cached_property
    def withheld(self) -> dict[str, HeldDifference]:
        """The files that would go, but for a key in them."""
        found = {path: self._unseen_keys(path, file) for path, file in self._due.items()}
        theirs = self._standing.theirs
        return {
            path: HeldDifference(
                theirs(path), theirs(path), OUR_SECRET, SecretError(keys, "It").message
            )
            for path, keys in found.items()
            if keys
        }

    @cached_property
    def _due(self) -> dict[str, TreeFile | None]:
        """A file that was refused stays on the remote as it is."""
        standing, held = self._standing, self._held
        files = {
            path: self._without_own(ours)
            for path, (ours, theirs) in standing.differing.items()
            if (
                not held[path].code if path in held else path in standing.touched_here or not theirs
            )
            and not self._privacy.keeps(path)
        }
        return {path: file for path, file in files.items() if file != standing.theirs(path)}

    @cached_property
    def changes(self) -> list[OutgoingChange]:
        return Outbox(self._standing, self._privacy, self.files).changes()

    def write(self, mirror: Mirror, beside: Files, progress: Progress) -> str:
        """Answers with the last commit. `beside` holds files that are in no history here."""
        standing, store = self._standing, self._store
        line = CommitChain(mirror, self._contents, standing.remote_head)
        steps, target = [told for told, _ in self.changes], {**self.files, **beside}
        retelling = Rebase(line, self._contents, steps, target, self._screen)
        for done, (told, reason) in enumerate(self.changes):
            progress.at("Preparing changes", done, len(steps))
            # As the log has it: one name for both halves, and without a secret named since.
            revision = store.timeline.of_change(told.change) or told.message.revision
            revision = revision._replace(reason=reason or revision.reason)
            retelling.tell(told, CommitMessage(revision, told.message.moves))
        return line.head or ""

    @cached_property
    def _own(self) -> Mapping[str, str]:
        return self._store.own_secrets.values()

    def _screen(self, path: str, file: TreeFile | None) -> TreeFile | None:
        """A version may have been saved before one of the space's own secrets was named."""
        is_held = path in self._held and self._held[path].code
        if is_held or (self._own and without_secrets(path, self._own) != path):
            raise SpaceError("refused", "It stays on this machine.")
        if file and self._standing.branch == "space" and self._privacy.titled_runs:
            content = self._privacy.without_titles(self._contents.read(file) or b"")
            file = (
                file
                if file.hash == content_hash(content)
                else self._contents.add(content, file.mode)
            )
        if self._unseen_keys(path, file := self._without_own(file)):
            raise SpaceError("refused", "It stays on this machine.")
        return file

    def _unseen_keys(self, path: str, file: TreeFile | None) -> list[Finding]:
        """History may be from before the gate could read anything but plain UTF-8."""
        content = self._contents.read(file)
        if content is None or plain_text(path, content) is not None:
            return []
        return self._store.gate().findings_in_file(content)

    def _without_own(self, file: TreeFile | None) -> TreeFile | None:
        if file and self._own:
            found, masked = own_secrets_in(self._contents.read(file) or b"", self._own)
            if found:
                return self._contents.add(masked, file.mode)
        return file


def note_in_history(store: Store, contents: ContentsByHash, branch: str, reason: str) -> None:
    """A Change that alters nothing here, for a commit that alters something on the remote."""
    with store.writing():
        line = CommitChain(store.history, contents, store.history.heads().get(branch))
        change = Change(SUPERVISOR, "sync.send", reason, ())
        line.add(message_at(change, store.lander.next_moment()), line.tree)
        store.history.flush(line.written)
        store.lander.land_commits({branch: line.head or ""})

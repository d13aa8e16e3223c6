"""What a person does about secrets: name the space's own, and settle the quarantine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from spacekeeper.errors import SpaceError
from spacekeeper.store.actors import SUPERVISOR
from spacekeeper.store.change import Change, Outcome
from spacekeeper.store.draft import Draft
from spacekeeper.store.outside import quarantine_memory
from spacekeeper.store.paths import require_safe
from spacekeeper.store.replay import merge_contents
from spacekeeper.store.rules import rule_for, skill_of
from spacekeeper.store.secrets.detection import find_own_secrets
from spacekeeper.store.secrets.gate import as_text, describe
from spacekeeper.store.secrets.quarantine import Held
from spacekeeper.store.store import Store


@dataclass(frozen=True)
class Recheck:
    """Where a newly named secret turned out to be."""

    quarantined: tuple[str, ...]
    masked: tuple[str, ...]
    revisions: tuple[str, ...]  # History keeps these, so the secret should be replaced.

    @property
    def warnings(self) -> tuple[str, ...]:
        said = {
            f"Moved to the quarantine: {', '.join(self.quarantined)}.": self.quarantined,
            f"Masked in: {', '.join(self.masked)}.": self.masked,
            "This space's history holds it, so replace it where it was issued.": self.revisions,
        }
        return tuple(sentence for sentence, where in said.items() if where)


class Secrets:
    def __init__(self, store: Store, after_recheck: Callable[[], None]) -> None:
        """`after_recheck` cleans what the store does not track, such as transcripts."""
        self._store = store
        self._after_recheck = after_recheck

    def names(self) -> list[str]:
        return self._store.own_secrets.names()

    def mask(self, text: str) -> str:
        """Hide the space's own secrets in something that is about to be shown."""
        return self._store.own_secrets.mask(text)

    def add(self, name: str, value: str) -> Recheck:
        store = self._store
        store.actor.require_person("add a secret")
        with store.writing():
            store.catch_up()
            store.own_secrets.set(name, value)
            revisions = self._revisions_holding({name: value})
            quarantined, masked = self._remove_from_files({name: value})
            if quarantined or masked or revisions:
                store.cache.rebuild(store.history)
            self._after_recheck()
        return Recheck(quarantined, masked, revisions)

    def remove(self, name: str) -> None:
        self._store.actor.require_person("remove a secret")
        with self._store.writing():
            self._store.own_secrets.remove(name)

    def allow(self, text: str) -> int:
        """Mark whatever looks like a secret in `text` as a false alarm, on this machine."""
        self._store.actor.require_person("mark a false alarm")
        with self._store.writing():
            count = self._store.gate().allow(text)
            self._store.look_again()
        return count

    def allow_file(self, path: str) -> int:
        """The same for a file in the space that is held back for what it holds."""
        require_safe(path)
        return self.allow(f"{path}\n{as_text((self._store.root / path).read_bytes())}")

    def quarantined(self) -> list[Held]:
        gate = self._store.gate()
        return [replace(item, path=gate.mask(item.path)) for item in self._store.quarantine.items()]

    def cleaned_text(self, item_id: str) -> str:
        self._store.actor.require_person("open the quarantine")
        content = self._store.quarantine.content(self._store.quarantine.get(item_id))
        return self._store.gate().mask_file(content).decode(errors="replace")

    def bring_back(self, item_id: str, *, false_alarm: bool = False) -> Outcome:
        """Return a file to the space: with its secrets masked, or whole after a false alarm."""
        store = self._store
        store.actor.require_person("bring a file back from the quarantine")
        with store.writing():
            item = store.quarantine.get(item_id)
            content = store.quarantine.content(item)
            cleaned = store.gate().mask_file(content)
            wanted = content if false_alarm else cleaned
            draft = Draft(store)
            if skill_of(item.path):
                path = self._merge_into_skill(draft, item, cleaned, wanted)
            else:
                # A masked copy may stand in its place; anything else there is newer work.
                path = item.path if draft.read(item.path) == cleaned else draft.free_path(item.path)
                draft.write(path, wanted, executable=item.executable)
            if false_alarm:
                store.gate().allow(as_text(content))
            reason = f"Brought back {path} {'as a false alarm' if false_alarm else 'cleaned'}"
            landed = store.apply(Change(store.actor, "quarantine.restore", reason, draft.edits))
            store.quarantine.discard(item)
        return Outcome("applied", path, landed.revision if landed else None)

    def discard(self, item_id: str) -> None:
        self._store.actor.require_person("empty the quarantine")
        with self._store.writing():
            self._store.quarantine.discard(self._store.quarantine.get(item_id))

    def _merge_into_skill(self, draft: Draft, item: Held, masked: bytes, wanted: bytes) -> str:
        """The masked copy may have been mended, edited or moved since; all of that stays."""
        timeline = self._store.timeline
        then = next((r for r in timeline.newest_first() if r.time <= item.time), None)
        path = timeline.path_today(item.path, then) if then else item.path
        self._store.catch_up([path])
        if (current := draft.read(path)) is None:
            raise SpaceError("not_found", f"{path} is not in the space. Restore it first.")
        merged, conflict = merge_contents(path, masked, current, wanted)
        if conflict:
            raise SpaceError("conflict", f"The masked lines of {path} have been changed since.")
        draft.write(path, merged)
        return path

    def _remove_from_files(self, own: Mapping[str, str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
        store = self._store
        quarantined = []
        draft = Draft(store)
        for file in store.cache.files():
            content = store.content(file)
            if not (findings := find_own_secrets(as_text(content), own)):
                continue
            if rule_for(file.path).is_memory:
                quarantine_memory(store, file.path, content, describe(findings))
                quarantined.append(file.path)
            else:
                draft.write(file.path, store.gate().mask_file(content))
        if draft.edits:
            reason = f"Masked the secret {', '.join(own)}"
            store.lander.land(Change(SUPERVISOR, "quarantine", reason, draft.edits))
        gate = store.gate()
        return tuple(map(gate.mask, quarantined)), tuple(gate.mask(e.path) for e in draft.edits)

    def _revisions_holding(self, own: Mapping[str, str]) -> tuple[str, ...]:
        timeline, history = self._store.timeline, self._store.history
        return tuple(
            revision.revision
            for revision in timeline.newest_first()
            if find_own_secrets(revision.reason, own)
            or any(
                find_own_secrets(as_text(history.content(touch.after)), own)
                for touch in timeline.touches(revision)
                if touch.after
            )
        )

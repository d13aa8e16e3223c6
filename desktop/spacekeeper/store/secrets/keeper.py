"""What a person does about secrets: name the space's own, and settle the quarantine."""

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import replace

from spacekeeper.errors import SpaceError
from spacekeeper.store.change import Change, Outcome
from spacekeeper.store.disk import read_if_there
from spacekeeper.store.draft import Draft
from spacekeeper.store.paths import PRIVATE_FOLDER, require_safe
from spacekeeper.store.replay import merge_contents
from spacekeeper.store.rules import skill_of
from spacekeeper.store.secrets.file_names import without_secrets
from spacekeeper.store.secrets.gate import as_text
from spacekeeper.store.secrets.own import in_environment
from spacekeeper.store.secrets.quarantine import Held
from spacekeeper.store.secrets.recheck import Recheck, any_holds, take_out
from spacekeeper.store.store import Store
from spacekeeper.store.survey import list_files

_FOR_A_PERSON = (
    "This space holds a secret that the environment names ({}), so no job may read it. "
    "A person takes it out by running `spacekeeper check` with the same variables set."
)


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

    def mask_each(self, texts: Iterable[str]) -> list[str]:
        return self._store.own_secrets.mask_each(texts)

    def add(self, name: str, value: str) -> Recheck:
        store = self._store
        store.actor.require_person("add a secret")
        with store.writing():
            store.catch_up()
            store.own_secrets.set(name, value)
            recheck = take_out(store, {name: value})
            self._after_recheck()
        return recheck

    def recheck_environment(self) -> None:
        """A secret in a variable was never added, and a process without it may have saved it."""
        store, own = self._store, in_environment()
        if not own:
            return
        known_as = repr((store.id, store.actor.is_person, sorted(own.items())))
        note = f"rechecked {hashlib.sha256(known_as.encode()).hexdigest()}"
        checked, last = int(store.cache.note(note) or 0), store.timeline.last_number()
        if checked == last:
            return
        changed = filter(None, map(store.cache.file, store.timeline.paths_since(checked)))
        is_held = any_holds(store, changed, own)
        if not store.actor.is_person:
            # Or an agent could have any passage masked, by calling it a secret.
            if is_held:
                raise SpaceError("secret", _FOR_A_PERSON.format(", ".join(own)))
        elif (is_held or not checked) and not store.read_only:
            with store.writing():
                warnings = " ".join(take_out(store, own).warnings)
                if is_held:
                    said = f"The space held a secret from the environment: {', '.join(own)}."
                    store.kept.report("secret", PRIVATE_FOLDER, f"{said} {warnings}")
                self._after_recheck()
                last = store.timeline.last_number()
        store.cache.set_note(note, str(last))

    def path_without_secrets(self, path: str) -> str:
        """What a recheck has renamed `path` to."""
        return without_secrets(path, self._store.own_secrets.values())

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
        root, gate = self._store.root, self._store.gate()
        # A problem shows the path masked, where it is the name that looks like a secret.
        nearby = [path] if (root / path).exists() else list_files(root).entries
        for found in nearby:
            if path in (found, gate.mask(found)):
                return self.allow(f"{found}\n{as_text(read_if_there(root / found) or b'')}")
        raise SpaceError("not_found", f"{path} is no longer there.")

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

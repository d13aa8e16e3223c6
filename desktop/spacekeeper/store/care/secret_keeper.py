"""What a person does about secrets: name the space's own, and settle the quarantine."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace

from spacekeeper.adapters.documents.formats import is_pdf, plain_text, text_in
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.disk import read_if_there
from spacekeeper.base.text.codec import decode, encode_exactly
from spacekeeper.store.care.secret_recheck import Recheck, any_holds, take_out
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.store.core.merges import merge_contents
from spacekeeper.store.core.paths import PRIVATE_FOLDER, require_safe
from spacekeeper.store.core.store import Store
from spacekeeper.store.core.survey import list_files
from spacekeeper.store.review.submission import changing
from spacekeeper.store.secrets.own import MissingSecret, in_environment
from spacekeeper.store.secrets.quarantine import QuarantinedFile

_FOR_A_PERSON = (
    "This space holds a secret that the environment names ({}), so no job may read it. "
    "A person takes it out by running `spacekeeper check` with the same variables set."
)


class Secrets:
    def __init__(
        self, store: Store, after_recheck: Callable[[], None], after_hold: Callable[[], None]
    ) -> None:
        """`after_recheck` cleans what the store does not track, such as transcripts.

        `after_hold` starts the work that waited for a missing value.
        """
        self._store = store
        self._after_recheck = after_recheck
        self._after_hold = after_hold

    def names(self) -> list[str]:
        return self._store.own_secrets.names()

    def mask(self, text: str) -> str:
        """Hide the space's own secrets in something that is about to be shown."""
        return self._store.own_secrets.mask(text)

    def masker(self) -> Callable[[str], str]:
        return self._store.own_secrets.masker()

    @contextmanager
    def masking_errors(self) -> Iterator[None]:
        """An error may repeat what was typed, or what the space holds."""
        try:
            yield
        except SpaceError as error:
            raise SpaceError(error.code, self.mask(error.message)) from None

    def missing(self) -> list[MissingSecret]:
        """While there are any, nothing is saved or sent."""
        return self._store.own_secrets.missing()

    def add(self, name: str, value: str) -> Recheck:
        """Name a secret, or enter its value again."""
        store = self._store
        store.actor.require_person("add a secret")
        with store.writing():
            missing = [secret.name for secret in self.missing()]
            if name not in missing:
                store.own_secrets.values()  # The space could not be rechecked for a new one.
                store.catch_up()
            store.own_secrets.set(name, value)
            if not missing:
                return self._recheck({name: value})
        return self._go_on()

    def catch_up(self) -> None:
        """Act on what has become possible or known: an open keyring, a variable."""
        for store in (self._store, *self._store.roots.existing().values()):
            if not store.read_only and store.quarantine.can_encrypt_more():
                with suppress(SpaceError), store.writing():  # It stays a problem until it works.
                    store.quarantine.encrypt_the_rest()
        store = self._store
        # Or an agent could stop all work, by naming a secret that nobody has.
        if store.actor.is_person and not store.read_only and store.own_secrets.unnamed_variables():
            with store.writing():
                store.own_secrets.name_variables()
        self._recheck_environment()

    def _go_on(self) -> Recheck:
        """Once the last missing value is entered or dropped. It may differ from the lost one."""
        store = self._store
        if still := self.missing():
            return Recheck(missing=tuple(secret.name for secret in still))
        with store.writing():
            store.look_again()
            recheck = self._recheck(store.own_secrets.values())
        self._after_hold()
        return recheck

    def _recheck(self, own: Mapping[str, str]) -> Recheck:
        recheck = take_out(self._store, own)
        self._mask_the_rest()
        return recheck

    def _mask_the_rest(self) -> None:
        self._store.kept.mask_again(self._store.gate().mask_file)
        self._after_recheck()

    def _recheck_environment(self) -> None:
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
            if self.missing():
                return
            with store.writing():
                warnings = " ".join(take_out(store, own).warnings)
                if is_held:
                    said = f"The space held a secret from the environment: {', '.join(own)}."
                    store.kept.report("secret", PRIVATE_FOLDER, f"{said} {warnings}")
                self._mask_the_rest()
                last = store.timeline.last_number()
        store.cache.set_note(note, str(last))

    def remove(self, name: str) -> None:
        self._store.actor.require_person("remove a secret")
        with self._store.writing():
            was_held = bool(self.missing())
            self._store.own_secrets.remove(name)
        if was_held:
            self._go_on()

    def allow(self, text: str) -> int:
        """Mark whatever looks like a secret in `text` as a false alarm, on this machine."""
        return self._allow(encode_exactly(text))

    def allow_file(self, path: str) -> int:
        """The same for a file in the space that is held back for what it holds."""
        require_safe(path)
        root, gate = self._store.root, self._store.gate()
        # A problem shows the path masked, where it is the name that looks like a secret.
        nearby = [path] if (root / path).exists() else list_files(root).entries
        for found in nearby:
            if path in (found, gate.mask(found)):
                return self.allow(found) + self._allow(read_if_there(root / found) or b"")
        raise SpaceError("not_found", f"{path} is no longer there.")

    def quarantined(self) -> list[QuarantinedFile]:
        items = self._store.quarantine.items()
        return [replace(item, path=self._store.shown(item.path)) for item in items]

    def cleaned_text(self, item_id: str) -> str:
        self._store.actor.require_person("open the quarantine")
        item = self._store.quarantine.get(item_id)
        content = self._store.quarantine.content(item)
        cleaned = self._store.gate().mask_file(content)
        if plain_text("", cleaned) is None:
            with suppress(SpaceError):
                return text_in(item.path, cleaned).text
        return decode(cleaned)

    def bring_back(self, item_id: str, *, false_alarm: bool = False) -> Outcome:
        """Return a file to the space: with its secrets masked, or whole after a false alarm."""
        store = self._store
        store.actor.require_person("bring a file back from the quarantine")
        with changing(store) as draft:
            item = store.quarantine.get(item_id)
            content = store.quarantine.content(item)
            cleaned = store.gate().mask_file(content)
            wanted = content if false_alarm else cleaned
            if is_pdf(content) and not is_pdf(wanted):
                draft.write(path := draft.free_path(f"{item.path}.txt"), wanted)
            elif skill_of(item.path):
                path = self._merge_into_skill(draft, item, cleaned, wanted)
            else:
                # A masked copy may stand in its place; anything else there is newer work.
                path = item.path if draft.read(item.path) == cleaned else draft.free_path(item.path)
                draft.write(path, wanted, executable=item.executable)
            if false_alarm:
                store.gate().allow_file(content)
            reason = f"Brought back {path} {'as a false alarm' if false_alarm else 'cleaned'}"
            outcome = draft.submit("quarantine.restore", reason, path)
            store.quarantine.discard(item)
        return outcome

    def discard(self, item_id: str) -> None:
        self._store.actor.require_person("empty the quarantine")
        with self._store.writing():
            self._store.quarantine.discard(self._store.quarantine.get(item_id))

    def _allow(self, content: bytes) -> int:
        self._store.actor.require_person("mark a false alarm")
        with self._store.writing():
            count = self._store.gate().allow_file(content)
            self._store.look_again()
        return count

    def _merge_into_skill(
        self, draft: Draft, item: QuarantinedFile, masked: bytes, wanted: bytes
    ) -> str:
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

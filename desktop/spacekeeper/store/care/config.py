"""Reading and changing a space's settings, and the trust that some of them need."""

import json
from collections.abc import Mapping
from contextlib import suppress

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import one_line
from spacekeeper.store.core import settings
from spacekeeper.store.core.actors import is_of_this_account
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.paths import SETTINGS_FILE
from spacekeeper.store.core.settings import Value
from spacekeeper.store.core.store import Store
from spacekeeper.store.machine.local import fingerprint
from spacekeeper.store.review.submission import changing

# Together these say where transcripts go, and what is run to read them.
MODEL_KEYS = ("model.kind", "model.url", "model.name", "model.file")
OWN_WORDS = "memory.apply_own_words"
KEEP_DAYS = "jobs.keep_transcripts_days"


class Config:
    def __init__(self, store: Store) -> None:
        self._store = store

    def get(self, key: str) -> Value:
        if key in (fixed := self._fixed()):
            return fixed[key]
        settings.key_named(key)
        return self.transcript_days() if key == KEEP_DAYS else self._store.settings.values[key]

    def all(self) -> dict[str, Value]:
        return self._fixed() | {key: self.get(key) for key in self._store.settings.values}

    def as_saved(self) -> Mapping[str, Value]:
        """As the file has them. `get` asks history for one that each person has their own of."""
        return self._store.settings.values

    def set(self, key: str, value: Value) -> Outcome:
        shown = json.dumps(settings.convert(key, value), ensure_ascii=False)
        return self.set_many({key: value}, f"Set {key} to {shown}")

    def set_many(self, given: Mapping[str, Value], reason: str) -> Outcome:
        store = self._store
        values = {
            key: settings.convert(key, one_line(value) if isinstance(value, str) else value)
            for key, value in given.items()
        }
        # As given, since the quoting in the file could hide a secret from the gate.
        store.gate().check("\n".join(map(str, given.values())), "The value")
        with changing(store, SETTINGS_FILE) as draft:
            # Changing one key is no consent to another that someone else has changed.
            kept = (store.settings.values[key] for key in MODEL_KEYS if key not in values)
            trusts = self.is_model_trusted() or not any(kept)
            draft.write(
                SETTINGS_FILE, settings.with_values(draft.read(SETTINGS_FILE) or b"", values)
            )
            outcome = draft.submit("config.set", reason, next(iter(values)))
            if trusts:
                self.trust_model()
            if OWN_WORDS in values:
                (store.local.add if values[OWN_WORDS] else store.local.remove)("trusted", OWN_WORDS)
            if KEEP_DAYS in values:
                old = (mark for mark in store.local.get("trusted") if mark.startswith(KEEP_DAYS))
                store.local.trust(f"{KEEP_DAYS}={values[KEEP_DAYS]}", in_place_of=next(old, ""))
        return outcome

    def transcript_days(self) -> int:
        """As this person last set it. A teammate's choice must not delete their transcripts."""
        store = self._store
        for revision, touch in store.timeline.versions(SETTINGS_FILE):
            days = self._days_in(touch.after)
            if days != self._days_in(touch.before) and (
                is_of_this_account(revision.actor, revision.actor_id)
                or (revision.actor == "outside" and store.history.has(revision.revision))
                # Choosing what a teammate has chosen already leaves nothing in history.
                or store.local.trusts(f"{KEEP_DAYS}={days}")
            ):
                return days
        return 0

    def _days_in(self, content_hash: str | None) -> int:
        if content_hash:
            with suppress(SpaceError):
                content = self._store.history.content(content_hash)
                return settings.Settings.parse(content).number(KEEP_DAYS)
        return 0

    def applies_own_words(self) -> bool:
        """It skips review, so it counts only where a person on this machine switched it on."""
        store = self._store
        return store.settings.switch(OWN_WORDS) and store.local.trusts(OWN_WORDS)

    def is_model_trusted(self) -> bool:
        kind, *details = (self._store.settings.values[key] for key in MODEL_KEYS)
        reaches_out = kind not in ("", "builtin") or any(details)
        return not reaches_out or self._store.local.trusts(self._model_fingerprint())

    def trust_model(self) -> None:
        self._store.actor.require_person("trust a model")
        with self._store.writing():
            self._store.local.trust(self._model_fingerprint())

    def _model_fingerprint(self) -> str:
        return fingerprint(*(self._store.settings.values[key] for key in MODEL_KEYS))

    def _fixed(self) -> dict[str, Value]:
        return {"format": self._store.settings.format, "id": self._store.id}

"""The gate that every text passes before it is saved, indexed or sent."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import encode, encode_exactly
from spacekeeper.store.machine.local import LocalState
from spacekeeper.store.secrets.detection import (
    MOST_ROUNDS,
    Finding,
    find_own_secrets,
    find_secrets,
    masked,
)
from spacekeeper.store.secrets.file_texts import Screened, screen
from spacekeeper.store.secrets.own import OwnSecrets

_MOST_NAMED = 5


class SecretError(SpaceError):
    """Names the kind and the line of each secret, never its value."""

    def __init__(self, findings: Sequence[Finding], where: str) -> None:
        super().__init__(
            "secret",
            f"{where} holds what looks like a secret: {describe(findings)}. "
            "Take it out, and say where it is kept instead.",
        )
        self.may_be_false_alarm = not any(finding.own for finding in findings)


def shown_message(error: SpaceError) -> str:
    """An error may repeat what was typed, and a key pasted in the wrong place is still a key."""
    return error.message if error.code == "secret" else masked(error.message)


def describe(findings: Sequence[Finding]) -> str:
    named = [f"{finding.kind} on line {finding.line}" for finding in findings[:_MOST_NAMED]]
    more = len(findings) - len(named)
    return ", ".join(named) + (f" and {more:,} more" if more else "")


def own_secrets_in(content: bytes, own: Mapping[str, str]) -> Screened:
    """Only these values, in any kind of file. Loads no scanner."""
    return screen(content, partial(find_own_secrets, own=own)) if own else Screened([], content)


class Gate:
    """It reads the space's own secrets once, so take a new one for each piece of work.

    There is none to be had while the value of one of them is missing.
    """

    def __init__(self, space_id: str, own: OwnSecrets, local: LocalState) -> None:
        self._space_id = space_id
        self._own = own.values()
        self._local = local

    def findings(self, text: str) -> list[Finding]:
        found = find_secrets(text, self._own)
        allowed = self._local.get("false_alarms") if found else set()
        if not allowed:
            return found
        return [f for f in found if f.own or self._fingerprint(text, f) not in allowed]

    def findings_in_file(self, content: bytes) -> list[Finding]:
        return self._screen(content, self.findings).findings

    def check(self, text: str, where: str) -> None:
        if found := self.findings(text):
            raise SecretError(found, where)

    def mask(self, text: str) -> str:
        return masked(text, self.findings)

    def mask_file(self, content: bytes) -> bytes:
        """A PDF with a secret in its text comes back as that text alone."""
        for _ in range(MOST_ROUNDS):
            found, content = self._screen(content, self.findings)
            if not found:
                break
        return content

    def allow(self, text: str) -> int:
        """Mark what is found in `text` as false alarms, and say how many there were."""
        return self.allow_file(encode_exactly(text))

    def allow_file(self, content: bytes) -> int:
        fingerprints: list[str] = []

        def note(text: str) -> list[Finding]:
            found = self.findings(text)
            fingerprints.extend(self._fingerprint(text, finding) for finding in found)
            return [finding for finding in found if finding.own]

        if own := self._screen(content, note).findings:
            raise SecretError(own, "This is no false alarm. The text")
        self._local.add("false_alarms", *fingerprints)
        return len(set(fingerprints))

    def _screen(self, content: bytes, find: Callable[[str], list[Finding]]) -> Screened:
        return screen(content, find, partial(find_own_secrets, own=self._own))

    def _fingerprint(self, text: str, finding: Finding) -> str:
        salted = f"{self._space_id}:{text[finding.start : finding.end]}"
        return hashlib.sha256(encode(salted)).hexdigest()

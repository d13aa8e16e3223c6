"""API keys: in the keyring, tied to one address, or else in the environment. Never in a file."""

import os
from contextlib import suppress

from spacekeeper.adapters.models.addresses import ANTHROPIC_URL, OPENAI_URL, address_of
from spacekeeper.adapters.models.base import ModelChoice, ModelError
from spacekeeper.adapters.models.kinds import KINDS_WITH_KEYS
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import keychain

GENERAL_VARIABLE = "SPACEKEEPER_API_KEY"
# People set these for other programs, so they go to their own vendor only.
VENDOR_VARIABLES = {OPENAI_URL: "OPENAI_API_KEY", ANTHROPIC_URL: "ANTHROPIC_API_KEY"}


def save_key(choice: ModelChoice, key: str) -> None:
    try:
        keychain.write(_entry(choice), _checked(key, "That key"))
    except keychain.NoKeyringError as error:
        raise SpaceError(
            error.code,
            f"{error.message} Keys are never saved in a file: set the environment variable "
            f"{key_variable(choice)} instead.",
        ) from None


def forget_key(choice: ModelChoice) -> bool:
    """Whether one was saved."""
    was_saved = keychain.read(_entry(choice)) is not None
    keychain.forget(_entry(choice))
    return was_saved


def find_key(choice: ModelChoice) -> str | None:
    if choice.kind not in KINDS_WITH_KEYS:
        return None
    with suppress(keychain.NoKeyringError):
        if key := keychain.read(_entry(choice)):
            return key
    for variable in (GENERAL_VARIABLE, key_variable(choice)):
        if key := os.environ.get(variable, "").strip():
            return _checked(key, variable)
    return None


def key_variable(choice: ModelChoice) -> str:
    """The environment variable to suggest for this model's key."""
    return VENDOR_VARIABLES.get(address_of(choice), GENERAL_VARIABLE)


def _entry(choice: ModelChoice) -> str:
    return f"model key for {address_of(choice)}"


def _checked(key: str, source: str) -> str:
    # An HTTP library would refuse it with an error that quotes it.
    key = key.strip()
    if not (key and key.isascii() and key.isprintable()):
        raise ModelError(
            "bad_key", f"{source} is empty or has a character that no key has. Copy it again."
        )
    return key

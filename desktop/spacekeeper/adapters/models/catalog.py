"""Checks, names and opens the model that a space chose."""

import re
from collections.abc import Callable
from pathlib import Path

from spacekeeper.adapters.models.addresses import ANTHROPIC_URL, address_of, host_of
from spacekeeper.adapters.models.base import LanguageModel, ModelChoice, ModelError
from spacekeeper.adapters.models.keys import VENDOR_VARIABLES, find_key, key_variable
from spacekeeper.adapters.models.kinds import KINDS
from spacekeeper.adapters.models.local import (
    DEFAULT_MODEL,
    DEFAULT_MODEL_NAME,
    check_gguf,
)
from spacekeeper.base.errors import SpaceError

# It becomes an argument, which on Windows a shell reads.
_AGENT_MODEL_NAME = re.compile(r"[\w.:/@\[\]-]*")


def validate(choice: ModelChoice) -> ModelChoice:
    """The choice as it should be saved, with only the fields that its kind uses."""
    if not (kind := KINDS.get(choice.kind)):
        message = f"“{choice.kind}” is not a kind of model. Use one of {', '.join(KINDS)}."
        raise SpaceError("bad_model", message)
    name = choice.name.strip() or kind.usual_name if "name" in kind.fields else ""
    if "file" in kind.fields and choice.file:
        check_gguf(path := Path(choice.file).expanduser().absolute())
        return ModelChoice(choice.kind, file=str(path))
    if "key" in kind.fields:
        url = address_of(choice)
        if not name:
            raise SpaceError("bad_model", f"Give the name of a model at {host_of(url)}.")
        is_usual = "url" not in kind.fields and url == ANTHROPIC_URL
        return ModelChoice(choice.kind, "" if is_usual else url, name)
    if not _AGENT_MODEL_NAME.fullmatch(name):
        raise SpaceError("bad_model", f"“{name}” is not a model's name.")
    return ModelChoice(choice.kind, name=name)


def describe(choice: ModelChoice) -> str:
    """A short label. It works for any choice, as one read from a file may be invalid."""
    if choice.kind == "builtin":
        return "Built in"
    if choice.kind == "local":
        return f"{Path(choice.file).stem or DEFAULT_MODEL_NAME} on this computer"
    if (kind := KINDS.get(choice.kind)) and "key" not in kind.fields:
        title = kind.title.removeprefix("Your ")
        return f"{title} ({choice.name})" if choice.name else title
    try:
        choice = validate(choice)
    except SpaceError:
        return "A model that is not set up correctly"
    return f"{choice.name} at {host_of(choice.url) or 'Anthropic'}"


def open_language_model(choice: ModelChoice) -> LanguageModel:
    choice = validate(choice)
    if not (kind := KINDS[choice.kind]).place:
        raise SpaceError("bad_model", "The built-in model is not a language model.")
    make: Callable[..., LanguageModel] = kind.load()
    if "file" in kind.fields:
        return make(Path(choice.file) if choice.file else _downloaded())
    if "key" not in kind.fields:
        return make(choice.name)
    key, url = find_key(choice), address_of(choice)
    if key is None and url in VENDOR_VARIABLES:
        raise ModelError(
            "bad_key", f"{host_of(url)} needs a key. Save one, or set {key_variable(choice)}."
        )
    return make(choice, key)


def _downloaded() -> Path:
    if not DEFAULT_MODEL.is_downloaded:
        raise ModelError(
            "not_downloaded",
            f"{DEFAULT_MODEL_NAME} is not on this computer yet. Download it first "
            f"({DEFAULT_MODEL.size / 1e9:.1f} GB), or choose a GGUF file.",
        )
    return DEFAULT_MODEL.path

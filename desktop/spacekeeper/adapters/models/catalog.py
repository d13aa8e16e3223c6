"""Checks, names and opens the model that a space chose."""

import re
from pathlib import Path

from spacekeeper.adapters.models.addresses import ANTHROPIC_URL, address_of, host_of
from spacekeeper.adapters.models.base import LanguageModel, ModelChoice, ModelError
from spacekeeper.adapters.models.claude_code_model import ClaudeCodeModel
from spacekeeper.adapters.models.codex_model import CodexModel
from spacekeeper.adapters.models.keys import VENDOR_VARIABLES, find_key, key_variable
from spacekeeper.adapters.models.local import (
    DEFAULT_MODEL,
    DEFAULT_MODEL_NAME,
    LocalModel,
    check_gguf,
)
from spacekeeper.base.errors import SpaceError

DEFAULT_ANTHROPIC_MODEL = "claude-haiku-5-5"
OWN_AGENTS: dict[str, type[ClaudeCodeModel | CodexModel]] = {
    "claude-code": ClaudeCodeModel,
    "codex": CodexModel,
}
PLAN_NOTE = (
    "Transcripts are sent through your own login, with secrets masked. "
    "Your plan’s terms and limits apply."
)
# It becomes an argument, which on Windows a shell reads.
_AGENT_MODEL_NAME = re.compile(r"[\w.:/@\[\]-]*")


def validate(choice: ModelChoice) -> ModelChoice:
    """The choice as it should be saved, with only the fields that its kind uses."""
    name = choice.name.strip()
    if choice.kind == "builtin" or (choice.kind == "local" and not choice.file):
        return ModelChoice(choice.kind)
    if choice.kind == "local":
        path = Path(choice.file).expanduser().absolute()
        check_gguf(path)
        return ModelChoice("local", file=str(path))
    if choice.kind in OWN_AGENTS:
        if not _AGENT_MODEL_NAME.fullmatch(name):
            raise SpaceError("bad_model", f"“{name}” is not a model's name.")
        return ModelChoice(choice.kind, name=name)
    if choice.kind == "anthropic":
        url = address_of(choice)
        return ModelChoice(
            "anthropic", "" if url == ANTHROPIC_URL else url, name or DEFAULT_ANTHROPIC_MODEL
        )
    if choice.kind != "openai":
        raise SpaceError(
            "bad_model",
            f"“{choice.kind}” is not a kind of model. "
            "Use builtin, local, openai, anthropic, claude-code or codex.",
        )
    url = address_of(choice)
    if not name:
        raise SpaceError("bad_model", f"Give the name of a model at {host_of(url)}.")
    return ModelChoice("openai", url, name)


def describe(choice: ModelChoice) -> str:
    """A short label. It works for any choice, as one read from a file may be invalid."""
    if choice.kind == "builtin":
        return "Built in"
    if choice.kind == "local":
        return f"{Path(choice.file).stem or DEFAULT_MODEL_NAME} on this computer"
    if agent := OWN_AGENTS.get(choice.kind):
        return f"{agent.title} ({choice.name})" if choice.name else agent.title
    try:
        choice = validate(choice)
    except SpaceError:
        return "A model that is not set up correctly"
    return f"{choice.name} at {host_of(choice.url) or 'Anthropic'}"


def open_language_model(choice: ModelChoice) -> LanguageModel:
    choice = validate(choice)
    if choice.kind == "builtin":
        raise SpaceError("bad_model", "The built-in model is not a language model.")
    if choice.kind == "local":
        return _open_local(choice)
    if agent := OWN_AGENTS.get(choice.kind):
        return agent(choice.name)
    key, url = find_key(choice), address_of(choice)
    if key is None and url in VENDOR_VARIABLES:
        raise ModelError(
            "bad_key", f"{host_of(url)} needs a key. Save one, or set {key_variable(choice)}."
        )
    # The HTTP client is slow to import.
    if choice.kind == "anthropic":
        from spacekeeper.adapters.models.anthropic_api import AnthropicModel

        return AnthropicModel(choice, key)
    from spacekeeper.adapters.models.openai_compatible import OpenAICompatibleModel

    return OpenAICompatibleModel(choice, key)


def _open_local(choice: ModelChoice) -> LocalModel:
    if not choice.file and not DEFAULT_MODEL.is_downloaded:
        raise ModelError(
            "not_downloaded",
            f"{DEFAULT_MODEL_NAME} is not on this computer yet. Download it first "
            f"({DEFAULT_MODEL.size / 1e9:.1f} GB), or choose a GGUF file.",
        )
    return LocalModel(Path(choice.file) if choice.file else DEFAULT_MODEL.path)

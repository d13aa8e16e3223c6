"""The kinds of background model. Each is one row here, and one module that is loaded at need."""

import pkgutil
from typing import Any, NamedTuple

PLAN_NOTE = (
    "Transcripts are sent through your own login, with secrets masked. "
    "Your plan’s terms and limits apply."
)
_OF_AN_AGENT = f"It runs with no tools, hooks or saved conversation. {PLAN_NOTE}"
_OF_THE_BUILT_IN = (
    "No account, a 23 MB download. It finds repeated failures but little else, so any of the "
    "others is better."
)
_OF_A_SERVER = "Ollama, LM Studio, llama.cpp or a hosted service."
_OF_ANTHROPIC = "Transcripts are sent to Anthropic, with secrets masked."


class ModelKind(NamedTuple):
    title: str
    about: str
    # Its `LanguageModel`, which is made from the choice and the key if it takes a key, and
    # otherwise from the model's file or name.
    place: str = ""
    fields: str = ""  # What the person gives, of "url name key file".
    usual_name: str = ""
    is_agent: bool = False

    def load(self) -> Any:
        return pkgutil.resolve_name(f"{__package__}.{self.place}")


KINDS = {
    "builtin": ModelKind("Built in (basic)", _OF_THE_BUILT_IN),
    "claude-code": ModelKind(
        "Your Claude Code", _OF_AN_AGENT, "claude_code_model:ClaudeCodeModel", "name", is_agent=True
    ),
    "codex": ModelKind("Your Codex", _OF_AN_AGENT, "codex_model:CodexModel", "name", is_agent=True),
    "local": ModelKind(
        "Local language model",
        "Runs on this computer; nothing leaves it.",
        "local:LocalModel",
        "file",
    ),
    "openai": ModelKind(
        "OpenAI-compatible address",
        _OF_A_SERVER,
        "openai_compatible:OpenAICompatibleModel",
        "url name key",
    ),
    "anthropic": ModelKind(
        "Anthropic", _OF_ANTHROPIC, "anthropic_api:AnthropicModel", "name key", "claude-haiku-5-5"
    ),
}
KINDS_WITH_KEYS = tuple(name for name, kind in KINDS.items() if "key" in kind.fields)
OWN_AGENTS = {name: kind for name, kind in KINDS.items() if kind.is_agent}

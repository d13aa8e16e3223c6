"""The person's own Codex, asked one question with everything but its login switched off."""

import json
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spacekeeper.adapters.agents.codex import home
from spacekeeper.adapters.models.base import ModelError, Reply
from spacekeeper.adapters.models.own_agent import OwnAgent
from spacekeeper.adapters.models.replies import from_message

# Codex has no one switch for tools. As settings, names that a version lacks are no error.
_FEATURES_OFF = (
    *("hooks", "plugins", "apps", "memories", "shell_tool", "unified_exec", "shell_snapshot"),
    *("multi_agent", "multi_agent_v2", "goals", "view_image", "image_generation", "sleep_tool"),
    *("browser_use", "computer_use", "code_mode", "code_mode_only", "js_repl", "tool_suggest"),
    *("daemon_auto_start", "unbounded_connection_retries"),
)
_SETTINGS = (
    *(f"features.{feature}=false" for feature in _FEATURES_OFF),
    "web_search='disabled'",
    "notify=[]",
    "project_doc_max_bytes=0",
    "developer_instructions=''",
    "skills.include_instructions=false",
    "include_environment_context=false",
    "include_permissions_instructions=false",
    "tools.update_plan.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
)
# What Codex knows of a model gives it tools too, whatever the settings say.
_WITHOUT_TOOLS: dict[str, object] = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_SKILL_MENTION = re.compile(r"\$(?=\w)")


class CodexModel(OwnAgent):
    title = "Codex"
    program = "codex"
    login = "codex login"
    _catalog = ""

    def ask(self, system: str, prompt: str, schema: Mapping[str, Any]) -> Reply:
        # `$name` would send that skill along. The transcript is JSON, where this reads the same.
        return super().ask(system, _SKILL_MENTION.sub(r"\\u0024", prompt), schema)

    def _arguments(self, instructions: Path) -> list[str]:
        self._catalog = self._catalog or self._catalog_without_tools(instructions.parent)
        catalog = instructions.with_name("models.json")
        catalog.write_text(self._catalog, encoding="utf-8")
        # `--ignore-user-config` would also drop the provider and the login that the person chose.
        servers = ",".join(f"{_quoted(name)}={{enabled=false}}" for name in _table("mcp_servers"))
        settings = (
            *_SETTINGS,
            f"mcp_servers={{{servers}}}",
            f"model_catalog_json={_quoted(str(catalog))}",
            f"model_instructions_file={_quoted(str(instructions))}",
        )
        return [
            "exec",
            "--json",
            "--ephemeral",
            "--skip-git-repo-check",
            "--sandbox=read-only",
            *(f"--config={setting}" for setting in settings),
        ]

    def _billed_keys(self) -> set[str]:
        # For a provider that the person set up, the key that it names is the login.
        providers = [each for each in _table("model_providers").values() if isinstance(each, dict)]
        return {"CODEX_API_KEY", "OPENAI_API_KEY"} - {
            str(each.get("env_key")) for each in providers
        }

    def _catalog_without_tools(self, folder: Path) -> str:
        output, errors = self._run(["debug", "models"], "", folder)
        try:
            models = [model | _WITHOUT_TOOLS for model in json.loads(output)["models"]]
        except (ValueError, LookupError, TypeError):
            raise self._failure(errors[-1000:] or "it did not list its models") from None
        return json.dumps({"models": models})

    def _reply(self, events: list[dict[str, Any]], sent: str) -> Reply | str:
        text = cause = ""
        for event in events:
            match event:
                case {"item": {"type": "agent_message", "text": str(said)}}:
                    text = said
                case {"type": "error", "message": str(said)} | {"error": {"message": str(said)}}:
                    cause = said
                case {"type": "turn.completed"}:
                    content = [{"type": "text", "text": text}]
                    return from_message({"content": content, "usage": event.get("usage")}, sent)
        return cause


def _table(name: str) -> dict[str, Any]:
    path = home.folder() / "config.toml"
    try:
        return dict(tomllib.loads(path.read_text(encoding="utf-8-sig")).get(name, {}))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError, TypeError) as error:
        message = f"Codex's MCP servers cannot be switched off, as {path} cannot be read: {error}."
        raise ModelError("bad_model", message) from error


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

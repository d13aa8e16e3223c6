"""Connecting Codex to a project."""

import hashlib
import json
import re
from typing import Any

from spacekeeper.adapters.agents.codex import home
from spacekeeper.adapters.agents.configs.addition import Addition, value_at
from spacekeeper.adapters.agents.configs.config_file import ConfigFile
from spacekeeper.adapters.agents.connector import Additions, Approval, Connector
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER
from spacekeeper.base.system.repositories import repository_above

_HOOKS = ".codex/hooks.json"


class Setup(Connector):
    """Hooks and our server in the project's `.codex/`, which the person must then trust."""

    approves_hooks = True

    def additions(self) -> Additions:
        tools = "apply_patch|Bash"
        # Not `required`, with which a missing space would stop Codex from starting.
        options = {
            "default_tools_approval_mode": "approve",
            "env_vars": ["DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"],  # For the keyring.
        }
        return {
            self.project / _HOOKS: [
                self._hook("SessionStart", "start", 10, additionalContextLimit=20_000),
                self._hook("UserPromptSubmit", "prompt", 10),
                self._hook("PreToolUse", "before-tool", 10, tools),
                self._hook("PostToolUse", "after-tool", 10, tools),
                self._hook("SubagentStart", "subagent", 10, additionalContextLimit=20_000),
                self._hook("Stop", "turn", 10),
                self._hook("SessionEnd", "end", 3),
            ],
            self.project / ".codex" / "config.toml": [
                # After its usual second, Codex would begin the job without our tools.
                Addition("default", ["mcp_optional_startup_grace_ms"], 15_000),
                Addition("default", ["features", "omit_skill_descriptions"], False),
                Addition("entry", ["mcp_servers", MCP_SERVER], self._server() | options),
            ],
        }

    def approvals(self, added: Additions, *, has_run: bool) -> list[Approval]:
        config = ConfigFile(home.folder() / "config.toml").data
        places = (self.project, repository_above(self.project))
        levels = (value_at(config, ["projects", str(place), "trust_level"]) for place in places)
        level = next(filter(None, levels), "trusted" if has_run else "")
        trust = "Start Codex in the project, and answer that you trust the folder."
        approve = "In Codex, type /hooks and trust each Spacekeeper hook. It skips them until then."
        return [
            Approval("Trust the folder in Codex", trust, level == "trusted"),
            Approval("Approve the hooks in Codex", approve, self._approves(config, added, has_run)),
        ]

    def _approves(self, config: Any, added: Additions, has_run: bool) -> bool:
        file = self.project / _HOOKS
        data = ConfigFile(file).data
        approved = []
        for addition in added.get(file, ()):
            groups = value_at(data, addition.keys) if addition.is_in(data) else []
            event = re.sub("(?<!^)(?=[A-Z])", "_", addition.keys[-1]).lower()
            number = next((n for n, group in enumerate(groups) if addition.is_item(group)), None)
            state = value_at(config, ["hooks", "state", f"{file}:{event}:{number}:0"])
            digest = value_at(state, ["trusted_hash"])
            # Another version of Codex may hash otherwise, so a hook that has run counts too.
            is_trusted = digest and (has_run or digest == _hash(event, addition.value))
            approved.append(is_trusted and value_at(state, ["enabled"]) is not False)
        return bool(approved) and all(approved)


def _hash(event: str, group: dict[str, Any]) -> str:
    hook = group | {"event_name": event, "hooks": [group["hooks"][0] | {"async": False}]}
    text = json.dumps(hook, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"

"""The steps that an agent wants the person to take in the agent itself. We only read them."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from spacekeeper.adapters.agents.configs.addition import value_at
from spacekeeper.adapters.agents.configs.config_file import ConfigFile
from spacekeeper.base.system import agent_homes
from spacekeeper.services.connect.connection import Connection
from spacekeeper.services.connect.git_exclude import repository_above
from spacekeeper.services.connect.installer import added_by


class Approval(NamedTuple):
    title: str
    how: str
    done: bool


def approvals(connection: Connection) -> list[Approval]:
    project = connection.project
    # Only an agent that trusts the folder and the hook runs it.
    has_run = connection.read("brief").get("time", 0) > connection.record.get("written", 0)
    if connection.agent == "codex":
        config = ConfigFile(agent_homes.codex() / "config.toml").data
        places = (project, repository_above(project))
        levels = (value_at(config, ["projects", str(place), "trust_level"]) for place in places)
        level = next(filter(None, levels), "trusted" if has_run else "")
        trust = "Start Codex in the project, and answer that you trust the folder."
        approve = "In Codex, type /hooks and trust each Spacekeeper hook. It skips them until then."
        return [
            Approval("Trust the folder in Codex", trust, level == "trusted"),
            Approval("Approve the hooks in Codex", approve, _approves(config, connection, has_run)),
        ]
    if connection.agent == "gemini-cli":
        trust = "Start Gemini CLI in the project, and answer that you trust the folder."
        return [Approval("Trust the folder in Gemini CLI", trust, has_run or _trusts(project))]
    return []


def _approves(config: Any, connection: Connection, has_run: bool) -> bool:
    file = connection.project / ".codex" / "hooks.json"
    data = ConfigFile(file).data
    approved = []
    for addition in added_by(connection).get(file, ()):
        groups = value_at(data, addition.keys) if addition.is_in(data) else []
        event = re.sub("(?<!^)(?=[A-Z])", "_", addition.keys[-1]).lower()
        number = next((n for n, group in enumerate(groups) if addition.is_item(group)), None)
        state = value_at(config, ["hooks", "state", f"{file}:{event}:{number}:0"])
        digest = value_at(state, ["trusted_hash"])
        # Another version of Codex may hash otherwise, so a hook that has run counts too.
        is_trusted = digest and (has_run or digest == _codex_hash(event, addition.value))
        approved.append(is_trusted and value_at(state, ["enabled"]) is not False)
    return bool(approved) and all(approved)


def _codex_hash(event: str, group: dict[str, Any]) -> str:
    hook = group | {"event_name": event, "hooks": [group["hooks"][0] | {"async": False}]}
    text = json.dumps(hook, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    return f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"


def _trusts(project: Path) -> bool:
    rules = ConfigFile(agent_homes.gemini_cli() / "trustedFolders.json").data
    levels = {
        Path(folder).parent if level == "TRUST_PARENT" else Path(folder): level
        for folder, level in (rules.items() if isinstance(rules, dict) else ())
    }
    nearest = next((levels[f] for f in (project, *project.parents) if f in levels), None)
    return nearest in ("TRUST_FOLDER", "TRUST_PARENT")

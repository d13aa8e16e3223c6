"""Connecting opencode to a project."""

import json
from pathlib import Path

from spacekeeper.adapters.agents.configs.addition import Addition
from spacekeeper.adapters.agents.connector import Additions, Connector
from spacekeeper.adapters.agents.programs.surroundings import MCP_SERVER
from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.program import PROGRAM

# Version 2 takes only a folder.
_PLUGIN = "plugin"


class Setup(Connector):
    """It has no hooks, so a plugin of ours runs them."""

    def additions(self) -> Additions:
        started = self._server()
        entry: dict[str, object] = {
            "type": "local",
            "command": [started["command"], *started["args"]],
        }
        entry |= {"environment": started["env"]} if "env" in started else {}
        entry["codemode"] = False  # Or version 2 offers the tools only inside scripts.
        commented = self.project / "opencode.jsonc"
        return {
            commented if commented.exists() else commented.with_suffix(".json"): [
                # It would write this itself, and the file could then never be removed.
                Addition("default", ["$schema"], "https://opencode.ai/config.json"),
                Addition("item", ["plugin"], (self.folder / _PLUGIN).as_uri()),
                Addition("entry", ["mcp", MCP_SERVER], entry),
            ]
        }

    def own_files(self) -> dict[Path, str]:
        source = (RESOURCES / "templates" / "opencode-plugin.js").read_text("utf-8")
        facts = json.dumps({"program": PROGRAM, "connection": str(self.folder)})
        return {self.folder / _PLUGIN / "index.js": f"const ours = {facts}\n{source}"}

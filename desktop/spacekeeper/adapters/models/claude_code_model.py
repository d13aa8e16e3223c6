"""The person's own Claude Code, asked one question with everything of theirs switched off."""

import os
from pathlib import Path
from typing import Any

from spacekeeper.adapters.models.addresses import ANTHROPIC_URL
from spacekeeper.adapters.models.base import Reply
from spacekeeper.adapters.models.own_agent import OwnAgent
from spacekeeper.adapters.models.replies import from_message


class ClaudeCodeModel(OwnAgent):
    title = "Claude Code"
    program = "claude"
    login = "claude auth login"

    def _arguments(self, instructions: Path) -> list[str]:
        # Not `--bare`, which ignores a subscription's login.
        return [
            "--print",
            "--output-format=json",
            "--safe-mode",
            "--tools=",
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--no-session-persistence",
            f"--system-prompt-file={instructions}",
        ]

    def _billed_keys(self) -> set[str]:
        address = os.environ.get("ANTHROPIC_BASE_URL") or ANTHROPIC_URL
        if address.rstrip("/") != ANTHROPIC_URL:
            return set()  # At a gateway, the key is the login.
        return {"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"}

    def _variables(self) -> dict[str, str]:
        return {
            # Otherwise an `@path` in a transcript would send that file along.
            "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",
            # The queue tries again itself, and shows why it does.
            "CLAUDE_CODE_MAX_RETRIES": "0",
            # What is refused is skipped, not sent again or to another model.
            "CLAUDE_CODE_DISABLE_REFUSAL_RETRY": "1",
            "CLAUDE_CODE_DISABLE_REFUSAL_FALLBACK": "1",
        }

    def _reply(self, events: list[dict[str, Any]], sent: str) -> Reply | str:
        result = next((event for event in events if event.get("type") == "result"), {})
        text = result.get("result")
        if result.get("stop_reason") == "refusal":
            text = ""  # It counts as an error too, but has its tokens.
        elif result.get("is_error") or not isinstance(text, str):
            return str(text or result.get("errors") or "")
        return from_message(result | {"content": [{"type": "text", "text": text}]}, sent)

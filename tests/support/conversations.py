"""Claude Code transcripts, written a turn at a time where Claude Code keeps them."""

import json
import re
from pathlib import Path


class Conversation:
    def __init__(self, project, session="s1", time="2026-03-02T10:00:00Z"):
        self.project, self.session, self._time = Path(project), session, time
        self.project.mkdir(parents=True, exist_ok=True)
        folder = Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project))
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / f"{session}.jsonl"
        self._count = 0

    def person(self, text):
        return self._add("user", text, promptSource="typed")

    def agent(self, text):
        return self._add("assistant", [{"type": "text", "text": text}])

    def tool(self, name, result="Done.", **arguments):
        call = f"call-{self._count}"
        self._add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        return self._add("user", [{"type": "tool_result", "tool_use_id": call, "content": result}])

    def _add(self, role, content, **more):
        record = {
            "type": role,
            "sessionId": self.session,
            "uuid": f"u{self._count + 1}",
            "parentUuid": f"u{self._count}" if self._count else None,
            "cwd": str(self.project),
            "timestamp": self._time,
            "message": {"role": role, "content": content},
        }
        self._count += 1
        with self.path.open("a", encoding="utf-8") as lines:
            print(json.dumps(record | more), file=lines)
        return self

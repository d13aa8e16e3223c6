"""Claude Code transcripts, written a turn at a time where Claude Code keeps them."""

import json
import re
import uuid
from pathlib import Path


class Conversation:
    def __init__(self, project, session="s1", time="2026-03-02T10:00:00Z"):
        self.project, self.session, self._time = Path(project), session, time
        self.project.mkdir(parents=True, exist_ok=True)
        folder = Path.home() / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(project))
        folder.mkdir(parents=True, exist_ok=True)
        self.path = folder / f"{session}.jsonl"
        self._count, self.last = 0, None

    def person(self, text):
        return self._add("user", text, promptSource="typed")

    def agent(self, text):
        return self._add("assistant", [{"type": "text", "text": text}])

    def tool(self, name, result="Done.", *, is_error=False, **arguments):
        call = f"call-{self._count}"
        self._add("assistant", [{"type": "tool_use", "id": call, "name": name, "input": arguments}])
        block = {"type": "tool_result", "tool_use_id": call, "content": result}
        return self._add("user", [block | {"is_error": is_error}])

    def shell(self, command, output="", *, failed=False):
        return self.tool("Bash", output, is_error=failed, command=command)

    def rewind(self, to):
        """`to` is what `last` was at the time."""
        self.last = to
        return self

    def fork(self, session, *, renames=True):
        """Older versions leave the parent's session in the records that they copy."""
        fork = Conversation(self.project, session, self._time)
        fork._count, fork.last = self._count, self.last
        copied = self.path.read_text(encoding="utf-8")
        named = [f'"sessionId": "{each}"' for each in (self.session, session)]
        fork.path.write_text(copied.replace(*named) if renames else copied, encoding="utf-8")
        return fork

    def _add(self, role, content, **more):
        record = {
            "type": role,
            "sessionId": self.session,
            "uuid": str(uuid.uuid4()),
            "parentUuid": self.last,
            "cwd": str(self.project),
            "timestamp": self._time,
            "message": {"role": role, "content": content},
        }
        self._count, self.last = self._count + 1, record["uuid"]
        with self.path.open("a", encoding="utf-8") as lines:
            print(json.dumps(record | more), file=lines)
        return self

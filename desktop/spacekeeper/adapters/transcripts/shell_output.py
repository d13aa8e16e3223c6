"""A command's own output, out of the report that Codex or Gemini CLI wraps around it."""

import json
import re
from contextlib import suppress
from typing import NamedTuple

from spacekeeper.adapters.transcripts.records import as_record, as_string

_CODEX_HEAD = re.compile(
    r"(?:(?:Chunk ID|Wall time|Exit code|Process (?:exited|running)|Original token count"
    r"|Total output lines|Script (?:completed|failed|running))[^\n]*\n)+Output:(?:\n|\Z)"
)
_CODEX_STATUS = re.compile(r"(?:Exit code:|Process exited with code) (-?\d{1,10})")
_GEMINI_HEAD = re.compile(
    r"(?:<untrusted_context>\n)?(?:Command: .*?\nDirectory: [^\n]*\n)?(?:Output|Stdout): ", re.S
)
_GEMINI_FIELD = re.compile(
    r"(?:Exit Code: (?:(-?\d{1,10})|\(none\))|(?:Signal|Background PIDs|Process Group PGID): .*"
    r"|Error: \(none\)|Stderr: \(empty\)|</untrusted_context>)"
)
_CLAUDE_STATUS = re.compile(r"Exit code (-?\d{1,10})$", re.M)


class ShellResult(NamedTuple):
    text: str
    status: int | None  # None where it is not reported.


def outcome_in(report: str) -> ShellResult:
    if head := _CODEX_HEAD.match(report):
        status, text = _CODEX_STATUS.search(head[0]), report[head.end() :]
        if head[0].startswith("Script"):
            inner = outcome_in(text.strip())
            return inner._replace(status=1) if head[0].startswith("Script failed") else inner
        return ShellResult(text, int(status[1]) if status else None)
    if head := _GEMINI_HEAD.match(report):
        return _from_gemini(report[head.end() :]) or ShellResult(report, None)
    if status := _CLAUDE_STATUS.match(report):
        return ShellResult(report, int(status[1]))
    return _from_json(report) or ShellResult(report, None)


def _from_gemini(rest: str) -> ShellResult | None:
    lines, status = rest.rstrip().split("\n"), 0
    count = len(lines)
    while len(lines) > 1 and (field := _GEMINI_FIELD.fullmatch(lines[-1])):
        status = int(field[1] or status)
        lines.pop()
    if len(lines) == count:
        return None
    return ShellResult("" if lines == ["(empty)"] else "\n".join(lines), status)


def _from_json(report: str) -> ShellResult | None:
    if not report.startswith("{") or '"exit_code"' not in report:
        return None
    with suppress(ValueError, RecursionError):
        fields = as_record(json.loads(report))
        status = (as_record(fields.get("metadata")) or fields).get("exit_code")
        if isinstance(status, int):
            streams = (as_string(fields.get(key)) for key in ("output", "stdout", "stderr"))
            return ShellResult("\n".join(filter(None, streams)), status)
    return None

"""A tool call, as a hook is told of it. This runs before every tool, so its imports are light."""

import os
import re
from functools import cached_property

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from pathlib import Path
    from typing import Any

_WORD = r"""(?:"[^"\n]*"|'[^'\n]*'|\\ |[^\s;&|<>()`="'])+"""
_MOST_WORDS = 2000
_LONGEST_PATH = 1024
_FOLDER_KEYS = ("workdir", "dir_path", "working_directory")
_FILE_KEYS = ("file_path", "filePath", "absolute_path", "path")
_SIGNS_OF_WRITING = (">", "sed ", "perl ", "tee ", "cp ", "mv ", "rm ", "unlink ", "truncate ")
_SHELLS = ("bash", "shell", "powershell", "run_shell_command")


class ToolCall:
    def __init__(self, payload: "dict[str, Any]", folder: str) -> None:
        fields = payload.get("tool_input")
        self.fields: dict[str, Any] = fields if isinstance(fields, dict) else {"input": fields}
        self._tool, self._payload = text_in(payload, "tool_name"), payload
        inside = "".join(text_in(self.fields, key) for key in _FOLDER_KEYS)
        self._folder = os.path.join(folder, inside)
        line = text_in(self.fields, "command")
        is_a_line = self._tool.lower() in _SHELLS and bool(line) and "*** Begin" not in line
        self._is_plain = is_a_line or self._tool.lower() in ("read", "read_file")

    @cached_property
    def command(self) -> str:
        if self._is_plain:
            return text_in(self.fields, "command")
        from spacekeeper.adapters.transcripts.shell import shell_line

        return shell_line(self._tool, self.fields)

    @cached_property
    def written(self) -> list[str]:
        """The real paths that a tool for editing files says that it writes."""
        if self._is_plain:
            return []
        from spacekeeper.adapters.transcripts.tool_effects import files_written

        return self._real(files_written(self._tool, self.fields))

    @cached_property
    def edited(self) -> list[str]:
        """Those, or the ones that a command plainly writes."""
        return self._changed(or_removed=False)

    @cached_property
    def edited_or_removed(self) -> list[str]:
        return self._changed(or_removed=True)

    @cached_property
    def mentioned(self) -> list[str]:
        """What a command names, and so may write. One that works out its paths is not seen."""
        return self._real(self._words_as_paths())

    @property
    def touched(self) -> list[str]:
        read = (text_in(self.fields, key) for key in _FILE_KEYS)
        return (
            self.written
            or self._real(filter(None, read))
            or [*filter(os.path.isfile, self.mentioned)]
        )

    def failure(self) -> str | None:
        """The output of a command that has failed."""
        from spacekeeper.adapters.transcripts.failures import has_failed
        from spacekeeper.adapters.transcripts.shell_output import outcome_in

        if self._payload.get("hook_event_name") == "PostToolUseFailure":
            return None if self._payload.get("is_interrupt") else text_in(self._payload, "error")
        response = self._payload.get("tool_response")
        streams = response if isinstance(response, dict) else {"output": response}
        parts = (text_in(streams, key) for key in ("llmContent", "output", "stdout", "stderr"))
        output, status = outcome_in("\n".join(filter(None, parts)))
        status = streams.get("exit_code", 0 if "stdout" in streams else status)
        return (
            output if status or has_failed(self.command, output, exited_well=status == 0) else None
        )

    def _changed(self, *, or_removed: bool) -> list[str]:
        if not any(sign in self.command for sign in _SIGNS_OF_WRITING):
            return self.written
        from spacekeeper.adapters.transcripts.shell_syntax import files_written_by

        files = files_written_by(self.command, or_removed=or_removed)
        return self._real(map(os.path.expanduser, files))

    def _words_as_paths(self) -> "Iterator[str]":
        words, folder = re.findall(_WORD, self.command)[:_MOST_WORDS], self._folder
        for before, word in zip(["", *words], words, strict=False):
            bare = word.replace('"', "").replace("'", "").replace("\\ ", " ").replace("\0", "")
            path = os.path.join(folder, os.path.expanduser(os.path.expandvars(bare)))
            if before in ("cd", "pushd"):
                folder = path
            elif "*" in bare or "?" in bare:  # A pattern stands for its folder.
                yield os.path.dirname(path.replace("?", "*").partition("*")[0])
            else:
                yield path

    def _real(self, paths: "Iterable[str]") -> list[str]:
        whole = {os.path.join(self._folder, path) for path in paths}
        return sorted(
            {os.path.realpath(p) for p in whole if len(p) < _LONGEST_PATH and "\0" not in p}
        )


def inside(root: "Path", paths: "Iterable[str]") -> list[str]:
    """Those below a folder, as paths from there."""
    start = os.path.join(root, "")
    return [path[len(start) :].replace(os.sep, "/") for path in paths if path.startswith(start)]


def text_in(fields: "dict[str, Any]", key: str) -> str:
    value = fields.get(key)
    return value if isinstance(value, str) else ""

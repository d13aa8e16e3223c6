"""A tool call, from the Markdown that SpecStory shows it in. The shape differs by agent and age."""

import html
import re
from dataclasses import replace

from spacekeeper.adapters.transcripts import replies
from spacekeeper.adapters.transcripts.conversation import REWIND, Turn
from spacekeeper.adapters.transcripts.failures import only_shows_text
from spacekeeper.adapters.transcripts.injected import separate
from spacekeeper.adapters.transcripts.tool_calls import tool_turns

_NAME = re.compile(r'data-tool-name="([^"]*)"|Tool use: \*\*([^*]*)')
_SHELL_TOOL = re.compile(r"bash|shell|terminal|^exec(?:ute|_command)?$|^(?:run_)?command$", re.I)
_WRITTEN = re.compile(
    r"(?:Edit|Write|Delete) file: ([^<\n]+)</summary>"
    r"|^The file (.+?) has been updated"
    r"|^File created successfully at: (.+?)(?: \(file state.*)?$",
    re.M,
)
_WRAPPING = re.compile(r"</?(?:tool-use|details|summary)[^<>\n]*>")
_FENCED_COMMAND = r"^(?P<fence>`{3,})(?:bash|sh|shell|zsh|powershell)\n(?P<fenced>.*?)\n(?P=fence)$"
_INLINE_COMMAND = r"^(?:Command: )?`(?!``)(?P<inline>.+?)`$"
_SCRIPT = r"^Input[^\n:]*: ```\n(?P<script>.*?)\n```$"
_LISTED_COMMAND = r"^- command: `(?:\[\S+ -l?c (?P<wrapped>.+?)\]|(?P<listed>.+?))`$"
_COMMAND_START = re.compile(r"^(?:(?:- command: |Command: |Input[^\n:]*: )?`)", re.M)
_COMMAND = re.compile(
    f"{_FENCED_COMMAND}|{_INLINE_COMMAND}|{_LISTED_COMMAND}|{_SCRIPT}", re.M | re.S
)
_IN_SUMMARY = re.compile(r"(?:\*\* `([^\n]+)`|Run command: ([^\n]+?))(?:</summary>|$)", re.M)
_BLOCK = re.compile(r"^(`{3,})\w*\n(.*)^\1$", re.M | re.S)
_OPENING = re.compile(r"^```(?:text)?\n(?=<tool_use_error>|The user |\[Request inter)", re.M)
_ASKED = re.compile(r"^\*\*(?!Answer)(.+)\*\*$", re.M)
_ANSWER = re.compile(r"^\*\*Answers?:\*\*(.*)", re.M | re.S)
# No flag tells a refusal from a page or a file that is worded as one.
_SHOWS_OUTSIDE_TEXT = re.compile(r"read|fetch|search|grep|mcp|task|agent", re.I)


def turns_of(shown: str) -> list[Turn]:
    named = _NAME.search(shown)
    name = (named[1] or named[2] or "") if named else ""
    if _SHELL_TOOL.search(name) or "Run command: " in shown[:300]:
        turns = _shell_turns(name, shown)
    else:
        turns = _other_turns(name, shown)
    if not turns:
        turns = tool_turns(name, None, _WRAPPING.sub("", shown), failed=False)
    files = (html.unescape("".join(groups)).strip() for groups in _WRITTEN.findall(shown))
    # The fence after a tagged block has always had a place, though it is no longer kept.
    places = sum(not piece.shares_place for turn in turns[1:] for piece in separate(turn))
    places += max(1, len(list(separate(turns[0]))))
    lost = len(list(separate(replace(turns[0], text=_WRAPPING.sub("", shown))))) - places
    turns += [replace(REWIND, shares_place=False)] * lost
    return [
        replace(turns[0], files=tuple(dict.fromkeys(files)), skills=(), shares_place=False),
        *turns[1:],
    ]


def _shell_turns(name: str, shown: str) -> list[Turn]:
    start, in_summary = _COMMAND_START.search(shown), _IN_SUMMARY.search(shown[:5000])
    if start and (found := _COMMAND.match(shown, start.start())):
        line = found["fenced"] or found["inline"] or found["wrapped"] or found["listed"]
        arguments = {"command": line, "input": found["script"]}
        rest = shown[found.end() :]
    elif in_summary:
        arguments = {"command": html.unescape(in_summary[1] or in_summary[2])}
        rest = shown[in_summary.end() :]
    else:
        return []
    block = _BLOCK.match(rest, rest.find("\n```") + 1)
    output = block[2] if block else _WRAPPING.sub("", rest).strip().removeprefix("Result:").strip()
    command = arguments["command"] or ""
    is_flagged = output.startswith("<tool_use_error>") or replies.is_refusal(output)
    turns = tool_turns(name, arguments, output, failed=True if is_flagged else None)
    if len(turns) > 1 and only_shows_text(command):
        return tool_turns(name, arguments, output, failed=False)
    return turns if turns[0].command else []


def _other_turns(name: str, shown: str) -> list[Turn]:
    text = _WRAPPING.sub("", shown)
    if name in replies.QUESTION_TOOLS and (answer := _ANSWER.search(text)):
        questions = _ASKED.findall(text, 0, answer.start())
        return replies.exchange([("\n".join(questions), answer[1].strip())])
    openings = list(_OPENING.finditer(text))
    if not openings:
        return []
    output = text[openings[-1].end() :].rstrip().removesuffix("```")
    is_error = output.startswith("<tool_use_error>")
    if is_error or (replies.is_refusal(output) and not _SHOWS_OUTSIDE_TEXT.search(name)):
        return tool_turns(name, None, output, failed=True)
    return []

"""Aider's `.aider.chat.history.md`, to which every chat in a project is appended.

Prompts follow `#### `, Aider's own output follows `> `, and the rest is the model's. Aider
ends its lines with two spaces, which tells them from a reply's own headings and quotations.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import pairwise, takewhile
from pathlib import Path

from spacekeeper.adapters.transcripts.conversation import EarlierJob, Speaker, Transcript, Turn
from spacekeeper.adapters.transcripts.failures import has_failed
from spacekeeper.adapters.transcripts.files import text_lines
from spacekeeper.adapters.transcripts.markdown_turns import Line, gather
from spacekeeper.adapters.transcripts.shell import runs_our_program
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lists import fence_after

FILE_NAME = ".aider.chat.history.md"

_START = re.compile(r"^# aider chat started at (\S+) ?(\S*)", re.M | re.I)
_PROMPT = re.compile(r"####(?: |$)")
_OUTPUT = re.compile(r">(?: |$)")
_COMMAND = re.compile(r"/(?:ask|code|architect|context)\s+|(!|/[a-z-]+(?:\s|$)|<blank>$)")
_RUN = re.compile(r"(?:!|/(?:run|test)\s|/(?=git\s))\s*(\S.*)", re.S)
_RUNNING = re.compile(r"^(?:## )?Running:? (\S.*[^:\n])$", re.M)
_EDITED = re.compile(r"^Applied edit to (.+)", re.M)
_REASONING = re.compile(r"<(/?)thinking-content-\w+>")


def recognises_file(beginning: str) -> bool:
    return bool(_START.search(beginning))


def read_file(path: Path, session: str) -> Transcript:
    """Without a session, all the chats are one conversation."""
    # A session is its time and its place in the file, so that none needs a search.
    place = session.rpartition("@")[2]
    lines = text_lines(path, int(place) if place.isdecimal() else 0)
    first = next((_session(*line) for line in lines if _START.match(line[1])), "")
    if session not in ("", first):
        raise SpaceError("not_found", f"{path.name} no longer holds the chat {session}.")
    texts: Iterable[str] = (text for _, text in lines)
    if session:
        texts = takewhile(lambda text: not _START.match(text), texts)
    started = first.rpartition("@")[0]
    folder = str(path.resolve().parent) if path.name == FILE_NAME else ""
    return Transcript("aider", session or started, started, folder, _turns(texts))


def earlier_jobs(project: Path) -> Iterator[EarlierJob]:
    with suppress(SpaceError):
        yield from _chats(project / FILE_NAME)


def _chats(path: Path) -> list[EarlierJob]:
    """Those in which something was typed."""
    starts: list[tuple[int, str]] = []
    prompted = set()
    for place, text in text_lines(path):
        if _START.match(text):
            starts.append((place, _session(place, text)))
        elif starts and _PROMPT.match(text):
            prompted.add(starts[-1])
    status = path.stat()
    return [
        EarlierJob(path, "aider", session, _began(following, status.st_mtime), end - place)
        for (place, session), (end, following) in pairwise([*starts, (status.st_size, "")])
        if (place, session) in prompted
    ]


def _session(place: int, line: str) -> str:
    found = _START.match(line)
    assert found
    return f"{found[1]}T{found[2]}@{place}"


def _began(session: str, otherwise: float) -> float:
    try:
        return datetime.fromisoformat(session.rpartition("@")[0]).timestamp()
    except (ValueError, OverflowError, OSError):
        return otherwise


def _turns(texts: Iterable[str]) -> Iterator[Turn]:
    previous = None
    for turn in gather(_lines(texts)):
        if turn.speaker == "tool":
            turn = replace(turn, files=tuple(dict.fromkeys(_EDITED.findall(turn.text))))
        elif turn.speaker == "person" and (command := _COMMAND.match(turn.text)):
            is_prompt = not command[1]
            turn = (
                Turn("person", turn.text[command.end() :])
                if is_prompt
                else Turn("injected", turn.text)
            )
        # The question of an `/ask` is logged a second time.
        if turn != previous:
            yield from _with_commands(turn, previous) if turn.speaker == "tool" else [turn]
        previous = turn


def _with_commands(output: Turn, previous: Turn | None) -> list[Turn]:
    """Aider names the commands that it runs. It keeps no status, and not always the output."""
    before, *runs = _RUNNING.split(output.text)
    asked = _RUN.match(previous.text) if previous and previous.speaker == "injected" else None
    if asked and not runs:
        before, runs = "", [asked[1], before]
    turns = [replace(output, text=before)] if before.strip() or not runs else []
    for command, text in zip(runs[::2], runs[1::2], strict=True):
        failed = has_failed(command, text.strip(), exited_well=False)
        speaker: Speaker = "injected" if runs_our_program(command) else "tool"
        ran = Turn(speaker, text, tool="run", command=command.strip(), failed=failed)
        turns.append(replace(ran, shares_place=bool(turns)))
    return [replace(turns[0], files=output.files), *turns[1:]]


def _lines(texts: Iterable[str]) -> Iterator[Line]:
    speaker: Speaker = "tool"
    fence = ""
    # An editor may have trimmed the two spaces, so their absence counts only once they were seen.
    marks_prompts = marks_output = output_goes_on = is_reasoning = False
    for text in texts:
        is_marked = text.endswith("  ")
        if _START.match(text):
            speaker, fence, output_goes_on, is_reasoning = "tool", "", False, False
            yield None
        elif _PROMPT.match(text) and (is_marked or not (marks_prompts or fence)):
            speaker, fence, output_goes_on, is_reasoning = "person", "", False, False
            marks_prompts |= is_marked
            yield speaker, text[5:].rstrip()
        elif output_goes_on:
            output_goes_on = not is_marked
            yield speaker, text.rstrip()
        elif _OUTPUT.match(text) and (
            is_marked or not (fence or (marks_output and speaker == "assistant"))
        ):
            speaker, fence, output_goes_on = "tool", "", marks_output and not is_marked
            marks_output |= is_marked
            yield speaker, text[2:].rstrip()
        elif tag := _REASONING.match(text):
            is_reasoning = not tag[1]
        elif not text.strip() and speaker != "assistant":
            yield None
        elif not is_reasoning:
            speaker, fence = "assistant", fence_after(text, fence)
            yield speaker, text

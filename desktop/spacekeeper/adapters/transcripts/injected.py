"""Separates tagged context that a program added from the text around it."""

import re
from collections.abc import Iterator
from dataclasses import replace

from spacekeeper.adapters.transcripts.conversation import Speaker, Turn

BRIEF_TAG = "spacekeeper"

CONTEXT_TAGS = (
    BRIEF_TAG,
    "space-context",
    # Claude Code
    "system-reminder",
    "command-(?:name|message|args|contents)",
    "local-command-(?:stdout|stderr|caveat)",
    "bash-(?:input|stdout|stderr)",
    "ide_(?:opened_file|selection|diagnostics)",
    "(?:session-start|user-prompt-submit)-hook",
    "task-notification",
    "teammate-message",
    # Codex
    "environment_context",
    "user_instructions",
    "user_shell_command",
    "subagent_notification",
    "turn_aborted",
    "hook_prompt",
    "user_action",
    "skill",
    # Gemini CLI
    "(?:hook|session)_context",
    "state_snapshot",
    # Cursor
    "additional_data",
    "attached_files",
)


def _opening(*tags: str) -> re.Pattern[str]:
    return re.compile(rf"<({'|'.join(tags)})(?: [^<>\n]*)?>")


_BRIEF = _opening(BRIEF_TAG)
_ANY_CONTEXT = _opening(*CONTEXT_TAGS)


def separate(turn: Turn) -> Iterator[Turn]:
    """The turn in pieces, in order, with each tagged block as "injected".

    The first piece carries what the call did, and only for the sake of that is one ever blank.
    """
    first: Turn | None = turn
    for speaker, text in _pieces(turn):
        if text := text.strip():
            if first and speaker != first.speaker and (first.command or first.failed):
                yield replace(first, text="", files=(), skills=(), shares_place=True)
                first = replace(first, tool="", command="", failed=False)
            yield replace(
                first or Turn(speaker, "", record=turn.record), speaker=speaker, text=text
            )
            first = None
    if first and (first.files or first.skills or first.command or first.failed):
        yield replace(first, text="")


def awaited_closing(text: str) -> str:
    """The closing tag of the block that is cut short at the end of this text, if one is."""
    for start, end in _blocks(text, _ANY_CONTEXT):
        if (opening := _ANY_CONTEXT.match(text, start)) and not text.endswith(
            f"</{opening[1]}>", start, end
        ):
            return f"</{opening[1]}>"
    return ""


def _pieces(turn: Turn) -> Iterator[tuple[Speaker, str]]:
    done = 0
    if turn.speaker != "injected":
        opening = _BRIEF if turn.speaker == "assistant" else _ANY_CONTEXT
        for start, end in _blocks(turn.text, opening):
            yield turn.speaker, turn.text[done:start]
            yield "injected", turn.text[start:end]
            done = end
    yield turn.speaker, turn.text[done:]


def _blocks(text: str, opening: re.Pattern[str]) -> Iterator[tuple[int, int]]:
    position = 0
    never_closed: set[str] = set()  # Remembered, so that the search stays linear.
    while match := opening.search(text, position):
        start, position = match.span()
        closing = f"</{match[1]}>"
        end = -1 if closing in never_closed else text.find(closing, position)
        if end >= 0:
            position = end + len(closing)
            yield start, position
        elif start == 0 or text[start - 1] == "\n" or text.startswith(("\n", "\\n"), position):
            # A block that was cut short. Inside a sentence, the tag is only mentioned.
            yield start, len(text)
            return
        else:
            never_closed.add(closing)

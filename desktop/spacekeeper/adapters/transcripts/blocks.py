"""Message content as a list of blocks, in which tool calls and results sit among the text."""

from collections.abc import Iterator

from spacekeeper.adapters.transcripts.conversation import Speaker, Turn
from spacekeeper.adapters.transcripts.records import as_records, texts_in
from spacekeeper.adapters.transcripts.tool_calls import ToolCalls


def turns_in(
    content: object, speaker: Speaker, calls: ToolCalls, *, is_flagged: bool
) -> Iterator[Turn]:
    """`is_flagged` says that every result that failed has `is_error`."""
    for block in as_records(content):
        if block.get("type") == "tool_use":
            calls.note(block.get("id"), block.get("name"), block.get("input"))
        elif block.get("type") == "tool_result":
            failed = bool(block.get("is_error")) if is_flagged or "is_error" in block else None
            yield from calls.result(block.get("tool_use_id"), block.get("content"), failed=failed)
    yield Turn(speaker, "\n".join(texts_in(content)))

import pytest


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def queued(**fields):
    attachment = {"type": "queued_command", "prompt": "Text", **fields}
    return {"type": "attachment", "attachment": attachment}


@pytest.mark.parametrize(
    ("record", "speaker"),
    [
        (user("Text"), "person"),
        (user([{"type": "text", "text": "Text"}], promptSource="typed"), "person"),
        (queued(commandMode="prompt"), "person"),
        (queued(origin={"kind": "peer"}), "injected"),
        (queued(commandMode="task-notification"), "injected"),
        (user("Text", promptSource="system"), "injected"),
        (user("Text", promptSource="sdk", isSidechain=True), "injected"),
        (user("Text", isMeta=True), "injected"),
        (user("Text", isCompactSummary=True), "injected"),
        (user("[Request interrupted by user for tool use]"), "injected"),
        (user("<command-name>/clear</command-name>"), "injected"),
    ],
)
def test_who_spoke(read, record, speaker):
    assert [who for who, _ in read([record])] == [speaker]


def test_a_version_that_marks_prompts_is_taken_at_its_word(read):
    assert read(
        [
            user("Typed", version="2.1", promptSource="typed"),
            user("Notice", version="2.1"),
            user("Typed too", version="1.0"),
        ]
    ) == [("person", "Typed"), ("injected", "Notice"), ("person", "Typed too")]


@pytest.mark.parametrize(
    ("name", "arguments", "speaker"),
    [
        ("Bash", {"command": "cat notes"}, "tool"),
        ("Bash", {"command": "spacekeeper brief"}, "injected"),
        ("mcp__spacekeeper__search_memories", {}, "injected"),
        ("mcp__spaceship__launch", {}, "tool"),
        ("ReadMcpResourceTool", {"server": "space"}, "injected"),
    ],
)
def test_tool_results(read, name, arguments, speaker):
    call = {"type": "tool_use", "id": "1", "name": name, "input": arguments}
    result = {"type": "tool_result", "tool_use_id": "1", "content": [{"text": "Output"}]}
    records = [{"type": "assistant", "message": {"content": [call]}}, user([result])]
    assert read(records) == [(speaker, "Output")]

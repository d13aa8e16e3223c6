import json

import pytest

CONTEXT = "<environment_context>bash</environment_context>"


def record(kind, **payload):
    return {"type": kind, "payload": payload}


def message(role, text):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": text}]}


def prompt(text):
    return record("event_msg", type="user_message", message=text)


def test_older_events_give_each_message_once(read):
    assert read(
        [
            record("session_meta", id="1"),
            record("response_item", **message("user", CONTEXT)),
            record("response_item", **message("user", "Use tabs.")),
            prompt("Use tabs."),
            record("event_msg", type="agent_message", message="Done."),
            record("response_item", **message("assistant", "Done.")),
            record("compacted", message="Summary", replacement_history=[message("user", "Old")]),
        ]
    ) == [
        ("injected", CONTEXT),
        ("person", "Use tabs."),
        ("assistant", "Done."),
        ("injected", "Summary"),
    ]


def test_the_first_versions_wrote_bare_items(read):
    header = {"id": "1", "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
    items = [message("user", CONTEXT), message("user", "Hi"), message("assistant", "Hello")]
    assert read([header, *items]) == [
        ("injected", CONTEXT),
        ("person", "Hi"),
        ("assistant", "Hello"),
    ]


@pytest.mark.parametrize("header", [{"thread_source": "subagent"}, {"source": {"subagent": "r"}}])
def test_a_subagents_prompt_is_not_the_persons(read, header):
    assert read([record("session_meta", **header), prompt("Review")]) == [("injected", "Review")]


def test_an_editors_context_is_not_the_persons(read):
    context = "# Context from my IDE setup:\n## Active file: a.py\n## My request for Codex:"
    assert read([prompt(f"{context}\nFix it")]) == [("injected", context), ("person", "Fix it")]


@pytest.mark.parametrize(
    ("name", "arguments", "speaker"),
    [
        ("shell", {"command": ["bash", "-lc", "spacekeeper brief"]}, "injected"),
        ("exec_command", {"cmd": "spacekeeper brief"}, "injected"),
        ("exec_command", {"cmd": "ls", "workdir": "/code/spacekeeper"}, "tool"),
        ("space__recall", {}, "injected"),
    ],
)
def test_tool_results(read, name, arguments, speaker):
    call = {"name": name, "arguments": json.dumps(arguments), "call_id": "1"}
    assert read(
        [
            record("response_item", type="function_call", **call),
            record("response_item", type="function_call_output", call_id="1", output="Output"),
        ]
    ) == [(speaker, "Output")]

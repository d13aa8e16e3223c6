import json

import pytest


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("wrap", [list, lambda messages: {"model": "m", "messages": messages}])
def test_roles_and_layouts(read, wrap, indent):
    messages = [
        {"role": "System", "content": "Be brief."},
        {"role": "HUMAN", "content": [{"type": "text", "text": "One"}, {"type": "image"}, "Two"]},
        {"role": "ai", "content": [{"type": "reasoning", "text": "Hm"}, {"text": "Yes"}]},
        {"role": "tool", "content": "42"},
        {"role": "user", "content": [{"type": "tool_result", "content": "43"}]},
    ]
    assert read(json.dumps(wrap(messages), indent=indent).encode()) == [
        ("injected", "Be brief."),
        ("person", "One\nTwo"),
        ("assistant", "Yes"),
        ("tool", "42"),
        ("tool", "43"),
    ]


def test_half_a_character_is_replaced(read):
    assert read([{"role": "user", "content": "a\ud83d 😀"}]) == [("person", "a\ufffd 😀")]


def test_our_own_tools_results_are_injected(read):
    call = {"id": "1", "function": {"name": "mcp__spacekeeper__search_memories"}}
    assert read(
        [
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "1", "content": "A memory"},
        ]
    ) == [("injected", "A memory")]

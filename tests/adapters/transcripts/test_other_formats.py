"""Gemini CLI, opencode, Aider and SpecStory."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.transcripts.formats import open_transcript

SAMPLES = Path(__file__).parents[2] / "samples" / "transcripts"
NAMES = ["gemini-cli.jsonl", "opencode.json", "aider.md", "specstory.md"]
each_sample = pytest.mark.parametrize("name", NAMES)
GEMINI = {"sessionId": "s", "projectHash": "p"}


def sample(name):
    return (SAMPLES / name).read_bytes()


def typed(turns):
    return [text for speaker, text in turns if speaker == "person"]


@each_sample
def test_only_the_two_prompts_count_as_typed(name, read):
    transcript = open_transcript(SAMPLES / name)
    assert (transcript.agent, transcript.started[:5]) == (name.partition(".")[0], "2026-")
    assert transcript.session
    first, second = typed(read(sample(name)))
    assert "Priya Nair signs off every release" in first
    assert "reports as tables" in second
    assert "MARK-" not in first + second


@each_sample
@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n\n" + data + b"\n\n",
    ],
)
def test_the_way_it_was_saved_makes_no_difference(name, resave, read):
    assert read(resave(sample(name))) == read(sample(name))


@each_sample
@given(share=st.floats(0.5, 1))
def test_a_file_that_is_cut_off_gives_its_first_prompt(name, read, share):
    data = sample(name)
    assert typed(read(data[: int(len(data) * share)]))[0] == typed(read(data))[0]


@pytest.mark.parametrize("name", NAMES[2:])
@given(data=st.data())
def test_markdown_lines_in_any_order_never_crash(name, read, data):
    lines = sample(name).splitlines(keepends=True)
    shuffled = data.draw(st.lists(st.sampled_from(lines) | st.binary(max_size=9)))
    assert all(text.encode() for _, text in read(b"".join(lines[:2] + shuffled)))


@pytest.mark.parametrize("name", NAMES[:2])
@given(random=st.randoms(use_true_random=True), value=st.sampled_from([None, 7, "x", [[]], {}]))
def test_fields_of_an_unexpected_type_never_crash(name, read, random, value):
    def damage(node):
        if isinstance(node, dict):
            return {k: value if random.random() < 0.1 else damage(v) for k, v in node.items()}
        return [damage(item) for item in node] if isinstance(node, list) else node

    data = sample(name)
    records = [json.loads(data)] if name.endswith("json") else map(json.loads, data.splitlines())
    intact = list(records)
    assert read(intact + damage(intact))


@pytest.mark.parametrize(
    ("name", "file"), [("aider.md", "report.py"), ("specstory.md", "R&D/report.py")]
)
def test_markdown_tells_replies_from_tools_and_names_the_edited_file(name, file):
    turns = list(open_transcript(SAMPLES / name).turns)
    replies = [turn.text for turn in turns if turn.speaker == "assistant"]
    assert [reply.partition("\n")[0] for reply in replies] == ["Here is the plan.", "Understood."]
    assert [path for turn in turns for path in turn.files] == [file]
    assert "MARK-THOUGHT" not in str(turns)
    assert all(turn.speaker == "injected" for turn in turns if "MARK-OURS" in turn.text)


def test_aider_without_its_trailing_spaces(read):
    chat = (
        b"# aider chat started at 2026-03-02 09:00:00\n> Hi\n#### One\n```\n#### x\n```\n#### Two"
    )
    assert typed(read(chat)) == ["One", "Two"]


def test_gemini_follows_replacements_and_rewinds(read):
    def say(number, text, kind="user"):
        return {"id": str(number), "type": kind, "content": text}

    records = [GEMINI, say(1, "One"), say(2, "Dra", "gemini"), say(2, "Draft", "gemini")]
    records += [say(3, "Oops"), say(4, "So", "gemini"), {"$rewindTo": "3"}, say(5, "Two")]
    records += [{"$patch": {"removeIds": ["1"]}}, say(6, "<state_snapshot>x</state_snapshot>")]
    assert read(records)[:3] == [("person", "One"), ("assistant", "Draft"), ("person", "Two")]
    assert len(typed(read(records))) == 2


def test_gemini_older_single_document_with_a_referenced_file(read):
    parts = ["See @a.md", "\n--- Content from referenced files ---", "We never test."]
    message = {"id": "1", "type": "user", "content": [{"text": text} for text in parts]}
    turns = read(json.dumps(GEMINI | {"messages": [message]}, indent=2).encode())
    assert turns == [("person", "See @a.md"), ("injected", "We never test.")]


def test_a_subagents_prompt_is_not_a_persons(read):
    gemini = [GEMINI | {"kind": "subagent"}, {"id": "1", "type": "user", "content": "Go"}]
    message = {"info": {"role": "user"}, "parts": [{"type": "text", "text": "Go"}]}
    opencode = [{"info": {"id": "ses_2", "parentID": "ses_1"}, "messages": [message]}]
    assert read(gemini) == read(opencode) == [("injected", "Go")]


def test_opencode_2_is_read_from_its_export_and_from_its_own_tables(tmp_path):
    ran = {"status": "completed", "input": {"command": "pip install x"}, "metadata": {"exit": 1}}
    ran["content"] = [{"type": "text", "text": "No pip."}]
    ours = {"status": "completed", "input": {"code": 'tools["spacekeeper"].get_brief()'}}
    ours["content"] = [{"type": "text", "text": "A memory."}]
    content = [{"type": "reasoning", "text": "Hm"}, {"type": "text", "text": "Trying."}]
    content += [
        {"type": "tool", "name": n, "state": s} for n, s in [("shell", ran), ("execute", ours)]
    ]
    messages = [
        {"type": "user", "text": "Add x."},
        {"type": "assistant", "content": content},
        {"type": "synthetic", "text": "Go on."},
        {"type": "idle"},
    ]
    info = {"id": "ses_1", "location": {"directory": str(tmp_path)}}
    (tmp_path / "export.json").write_text(json.dumps({"info": info, "messages": messages}))
    with closing(sqlite3.connect(tmp_path / "opencode.db")) as database, database:
        for table, time in (("session", 1), ("session_v2", 2)):
            columns = "id, parent_id, directory, time_created, time_updated"
            database.execute(f"CREATE TABLE {table} ({columns})")
            row = ("ses_1", None, str(tmp_path), 1, time)
            database.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?)", row)
        database.execute("CREATE TABLE session_message (id, session_id, type, seq, data)")
        rows = [(n, each["type"], n, json.dumps(each)) for n, each in enumerate(messages)]
        database.executemany("INSERT INTO session_message VALUES (?, 'ses_1', ?, ?, ?)", rows)
    for name in ("export.json", "opencode.db"):
        transcript = open_transcript(tmp_path / name, "ses_1")
        assert transcript.folder == str(tmp_path)
        assert [(turn.speaker, turn.text, turn.failed) for turn in transcript.turns] == [
            ("person", "Add x.", False),
            ("assistant", "Trying.", False),
            ("tool", "No pip.", True),
            ("injected", "A memory.", False),
            ("injected", "Go on.", False),
        ]


def test_copilots_events_tell_the_person_from_what_was_added(tmp_path):
    def call(number, name, arguments, **result):
        start = {"toolCallId": number, "toolName": name, "arguments": arguments}
        yield "tool.execution_start", start
        yield "tool.execution_complete", {"toolCallId": number, "success": True, **result}

    failure = {"content": "No pip.\n<shellId: 0 completed with exit code 1>"}
    denied = {"success": False, "error": {"message": "Denied.", "code": "denied"}}
    events = [
        ("session.start", {"sessionId": "s"}),
        ("user.message", {"content": "Add x.", "transformedContent": "Now: Add x."}),
        ("user.message", {"content": "A skill.", "source": "skill-pdf"}),
        *call("1", "bash", {"command": "pip install x"}, result=failure),
        *call("2", "bash", {"command": "rm x"}, **denied),
        *call("3", "create", {"path": "x.py"}, result={"content": "Made."}),
    ]
    lines = (json.dumps({"type": kind, "data": data}) for kind, data in events)
    (tmp_path / "events.jsonl").write_text("\n".join(lines))
    turns = open_transcript(tmp_path / "events.jsonl").turns
    assert [(turn.speaker, turn.text, turn.failed, turn.files) for turn in turns] == [
        ("person", "Add x.", False, ()),
        ("injected", "A skill.", False, ()),
        ("tool", "No pip.", True, ()),
        ("tool", "Denied.", False, ()),
        ("tool", "Made.", False, ("x.py",)),
    ]

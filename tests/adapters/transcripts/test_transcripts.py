import io
import json
import re
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.transcripts import json_stream
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.errors import SpaceError

SAMPLES = Path(__file__).parents[2] / "samples" / "transcripts"
HELLO = b'{"role": "user", "content": "Hello"}\n'
each_agent = pytest.mark.parametrize("agent", ["claude-code", "codex"])
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def sample(agent):
    return (SAMPLES / f"{agent}.jsonl").read_bytes()


@each_agent
def test_the_samples_hold_two_prompts_and_their_replies(agent):
    transcript = open_transcript(SAMPLES / f"{agent}.jsonl")
    assert (transcript.agent, transcript.folder) == (agent, "/home/user/project")
    assert (len(transcript.session), transcript.started[:10]) == (36, "2026-12-25")
    said = [turn for turn in transcript.turns if turn.speaker != "injected"]
    assert [turn.speaker for turn in said] == ["person", "assistant"] * 2
    assert "Priya Nair signs off every release" in said[0].text
    assert "reports as tables" in said[2].text
    assert "MARK-" not in str(said)


@each_agent
def test_all_injected_text_is_reported_and_no_prompt_is_among_it(agent, read):
    injected = " ".join(text for speaker, text in read(sample(agent)) if speaker == "injected")
    marks = re.compile("MARK-[A-Z-]+")
    assert set(marks.findall(injected)) == set(marks.findall(sample(agent).decode()))
    assert "Priya" not in injected


@each_agent
@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n \n"),
        lambda data: b'{"type": "from-the-future"}\n' + data + b"7\n",
        lambda data: data + '{"type": "user", "text": "é'.encode()[:-1],
    ],
)
def test_the_way_a_file_was_saved_makes_no_difference(agent, resave, read):
    assert read(resave(sample(agent))) == read(sample(agent))


@each_agent
@given(missing=st.integers(1, 15_000))
def test_a_transcript_still_being_written_gives_its_first_turns(agent, read, missing):
    turns = read(sample(agent)[:-missing])
    assert turns == read(sample(agent))[: len(turns)]


@each_agent
@given(random=st.randoms(use_true_random=True), value=json_values)
def test_fields_of_an_unexpected_type_never_crash(agent, read, random, value):
    def damage(node):
        if isinstance(node, dict):
            return {k: value if random.random() < 0.1 else damage(v) for k, v in node.items()}
        return [damage(item) for item in node] if isinstance(node, list) else node

    intact = [json.loads(line) for line in sample(agent).splitlines()]
    turns = read(intact + damage(intact))
    assert all(text.encode() for _, text in turns)


@pytest.mark.parametrize(
    ("content", "code", "cause"),
    [
        (b"", "empty_transcript", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty_transcript", "empty"),
        (b"\x89PNG\r\n\x1a\n", "not_utf8", "binary"),
        (HELLO.decode().encode("utf-16"), "not_utf8", "UTF-16"),
        (HELLO.decode().encode("utf-16-le"), "not_utf8", "UTF-16"),
        (HELLO + b'{"role": "user", "content": "caf\xe9"}\n', "not_utf8", "UTF-8"),
        (b"# Notes\n", "not_a_transcript", "not JSON"),
        (b"[]", "not_a_transcript", "no conversation"),
        (b'{"name": "package"}', "not_a_transcript", "no conversation"),
        (b"[\n" + HELLO + HELLO + b"]", "not_a_transcript", "line 3"),
        (b"[" * 5_000, "not_a_transcript", "not valid JSON"),
        ([{"type": "system", "subtype": "init", "session_id": "1"}], "headless_log", "prompts"),
        ([{"type": "thread.started", "thread_id": "1"}], "headless_log", "prompts"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_files_are_refused_with_the_cause(read, content, code, cause):
    with pytest.raises(SpaceError, match=cause) as caught:
        read(content)
    assert caught.value.code == code


def test_a_folder_and_a_missing_file(tmp_path):
    with pytest.raises(SpaceError, match="is a folder"):
        open_transcript(tmp_path)
    with pytest.raises(SpaceError, match="no file"):
        open_transcript(tmp_path / "absent")


@pytest.mark.parametrize("before", [b"", HELLO])
def test_a_line_over_the_limit_is_named_and_the_rest_is_read(read, monkeypatch, before):
    monkeypatch.setattr(json_stream, "MAX_RECORD_BYTES", 100)
    turns = read(before + HELLO.replace(b"Hello", b"x" * 500) + HELLO)
    assert turns[-1] == ("person", "Hello")
    assert turns[-2][1].startswith("[Left out: a record over")


def test_a_document_may_be_any_size_but_one_message_may_not(read, monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_RECORD_BYTES", 100)
    monkeypatch.setattr(json_stream, "_CHUNK", 16)
    assert len(read(b"[" + b",".join([HELLO.strip()] * 50) + b"]")) == 50
    with pytest.raises(SpaceError) as caught:
        read(b"[\n" + HELLO.replace(b"Hello", b"x" * 500) + b"]")
    assert caught.value.code == "too_large"


@given(header=json_values, messages=st.lists(json_values), chunk=st.integers(1, 40))
def test_a_document_streams_to_what_json_reads(monkeypatch, header, messages, chunk):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    text = json.dumps({"info": header, "messages": messages, "last": 1.5e30}, indent=1)
    whole = json.loads(text)
    streamed = list(json_stream.values(io.BytesIO(text.encode()), Path("file")))
    assert streamed == [{"info": whole["info"]}, *whole["messages"], {"last": 1.5e30}]


def test_json_lines_are_streamed(tmp_path):
    path = tmp_path / "long.jsonl"
    path.write_text((json.dumps({"role": "user", "content": "word " * 2_000}) + "\n") * 2_000)
    tracemalloc.start()
    try:
        count = sum(1 for _ in open_transcript(path).turns)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert count == 2_000
    assert peak < path.stat().st_size / 10

"""Our parsers, each with what must hold of any input: `python -m tests.fuzzing NAME [OPTION...]`.

The options are libFuzzer's, through atheris.
"""

import json
import sys
import tempfile
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

SEEDS = (
    "---\nname: tides\ndescription: 'High: low'\npinned: true # why\ntags:\n  - a\n---\n# Tides\n",
    "## Agent-owned\n\n- [ ] `task-20260302-1` Count (source: a; added 2026-03-02)\n  more\n",
    "- 2026-03-02 scout: Found it [by: person:Ana; id: 1]\n- ~~Gone~~\n```\n- no\n```\n",
    '{"hooks": {"Stop": [1, "a",],}, // why\n "b": /* c */ null}',
    '[{"role": "user", "content": "We bill in euros."}, {"role": "assistant", "content": "Ok"}]',
    '{"type": "user", "uuid": "1", "sessionId": "s", "message": {"role": "user", "content": "a"}}',
    '{"type": "session_meta", "payload": {"id": "1"}}\n{"type": "response_item", "payload": {}}',
    "# aider chat started at 2026-03-02 10:00:00\n\n#### Fix it\n\nDone.\n",
    "---\nschedule: 30 6 * * 1-5\nagent: scout\ntimeout: 1h30m\n---\nCheck.\n",
    '{"memories": [{"text": "See docs/a.md:3-4. Valid until 3 March 2025.", "quote": "x"}]}',
    "a\nb\nc\n\0a\nB\nc\n\0a\nb\nc\nd\n",
    "*/15 9-17 1,15 * mon-fri",
)


def text_of(data):
    return data.decode(errors="replace")


def front_matter(data):
    from spacekeeper.base.text.front_matter import Document
    from spacekeeper.records.memory import record

    document = Document.parse(text := text_of(data))
    assert str(document) == text
    document.pairs()
    assert Document.parse(str(document.with_value("name", "a: b"))).get("name") == "a: b"
    record.parse("memory/a.md", text.encode(), "", "")


def skill(data):
    from spacekeeper.records.skills.format import format_problems, mend

    mended = mend("tides", text_of(data))[0]
    assert mend("tides", mended)[0] == mended
    assert all(problem.line > 0 and problem.message for problem in format_problems("tides", mended))


def team_files(data):
    from spacekeeper.records.knowledge import lines
    from spacekeeper.records.roster import roster
    from spacekeeper.records.tasks.task_file import tasks_in
    from spacekeeper.records.team import decision_log, smriti

    roster.parse(data)
    tasks_in(data, ())
    lines.parse(lines.EVENT, data)
    decision_log.for_agents(data)
    assert not any(learning.is_reverted for learning in smriti.parse(smriti.for_agents(data)))


def list_line(data):
    from spacekeeper.base.text.lines import one_line
    from spacekeeper.base.text.list_fields import escaped, split_fields, unescaped, with_fields

    if text := one_line(text_of(data)):
        marked, fields = split_fields(with_fields(escaped(text), {"by": "Ana"}))
        assert (unescaped(marked), fields) == (text, {"by": "Ana"})


def merging(data):
    from spacekeeper.base.text.merge import merge_markdown, merge_text
    from spacekeeper.base.text.task_merge import merge_tasks

    base, current, wanted = (*text_of(data).split("\0"), "", "")[:3]
    for merge in (merge_text, merge_markdown, merge_tasks):
        merge(base, current, wanted)
    assert merge_text(base, base, wanted) == (wanted, False)


def routine(data):
    from spacekeeper import SpaceError
    from spacekeeper.records.knowledge import routine, schedule

    routine.parse("check", "routines/check.md", data)
    with suppress(SpaceError):
        schedule.in_words(text_of(data))
        schedule.next_after(text_of(data), datetime(2026, 3, 2, tzinfo=UTC))


def config(data):
    from spacekeeper.adapters.agents.configs import json_text

    with suppress(ValueError, RecursionError):
        json_text.parse(text := text_of(data))
        plain = json.loads(text)  # With no comment or spare comma, it is JSON and no more.
        assert json.dumps(json_text.parse(text)) == json.dumps(plain)


def transcript(data):
    from spacekeeper import SpaceError
    from spacekeeper.adapters.transcripts.formats import open_transcript

    with tempfile.TemporaryDirectory() as folder, suppress(SpaceError):
        (file := Path(folder, "job.jsonl")).write_bytes(data)
        assert all(isinstance(turn.text, str) for turn in open_transcript(file).turns)


def prose(data):
    from spacekeeper.base.text.citations import mentions
    from spacekeeper.services.learning.language_reader import SCHEMA
    from spacekeeper.services.learning.model_reply import answer_in
    from spacekeeper.services.learning.pasted import without_pasted
    from spacekeeper.services.learning.sentences import statements
    from spacekeeper.services.learning.words import wording
    from spacekeeper.services.tidy.expiry import last_day

    text = text_of(data)
    assert len(without_pasted(text)) == len(text)
    assert all(span.start < span.end <= len(text) for span in (*statements(text), *mentions(text)))
    assert isinstance((answer_in(text, SCHEMA) or {}).get("memories", []), list)
    for read in (wording, last_day):
        read(text)


TARGETS = {
    target.__name__: target
    for target in (
        *(front_matter, skill, team_files, list_line, merging),
        *(routine, config, transcript, prose),
    )
}


def main():
    if not sys.argv[1:] or sys.argv[1] not in TARGETS:
        sys.exit(f"Name one of: {', '.join(TARGETS)}")
    import atheris

    target = TARGETS[sys.argv.pop(1)]
    with atheris.instrument_imports(include=["spacekeeper"]):
        target(b"")  # Each target imports its parsers, which is when they are instrumented.
    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(SEEDS):
            Path(corpus, str(number)).write_bytes(seed.encode())
        atheris.Setup([*sys.argv, "-timeout=10", corpus], target)
        atheris.Fuzz()


if __name__ == "__main__":
    main()

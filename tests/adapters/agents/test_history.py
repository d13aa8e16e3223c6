import json
import shutil
import sys
from importlib import import_module
from pathlib import Path

import pytest

from spacekeeper.adapters.agents.history import earlier_jobs
from spacekeeper.adapters.transcripts.formats import open_transcript
from spacekeeper.base.errors import SpaceError
from tests.support.agent_model import Call, Say

zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
SAMPLES = Path(__file__).parents[2] / "samples" / "transcripts"


def write(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records))


def test_only_this_projects_own_conversations_are_listed(home, tmp_path):
    project = tmp_path / "shop"
    for session, folder in [("a", project), ("b", project / "web"), ("c", tmp_path / "shop-web")]:
        name = "".join(c if c.isalnum() else "-" for c in str(folder))
        record = {"type": "user", "sessionId": session, "cwd": str(folder), "message": {}}
        write(home / ".claude/projects" / name / f"{session}.jsonl", record)
        write(home / ".claude/projects" / name / "agent-1.jsonl", record | {"isSidechain": True})
        for id_, source in [(f"x{session}", "cli"), (f"sub{session}", "subagent")]:
            meta = {"id": id_, "cwd": str(folder), "thread_source": source}
            rollout = home / f".codex/sessions/2026/03/02/rollout-{id_}.jsonl"
            write(rollout, {"type": "session_meta", "payload": meta})
    (home / ".codex/sessions/rollout-broken.jsonl").write_bytes(b"\xff\0")
    assert {job.session for job in earlier_jobs(project)} == {"a", "b", "xa", "xb"}
    assert {job.session for job in earlier_jobs(project, ["codex"])} == {"xa", "xb"}


def test_a_transcript_that_codex_has_compressed_is_found_and_read(home):
    plain = open_transcript(SAMPLES / "codex.jsonl")
    packed = zstd.compress((SAMPLES / "codex.jsonl").read_bytes())
    (folder := home / ".codex/sessions").mkdir(parents=True)
    (folder / "rollout-1.jsonl.zst").write_bytes(packed)
    (folder / "rollout-2.jsonl.zst").write_bytes(packed[:200])
    [job] = earlier_jobs(Path(plain.folder))
    assert [*open_transcript(job.path).turns] == [*plain.turns]
    with pytest.raises(SpaceError, match="damaged or incomplete"):
        open_transcript(folder / "rollout-2.jsonl.zst")


def test_each_aider_chat_and_each_specstory_file_is_a_job(tmp_path):
    shutil.copy(SAMPLES / "aider.md", tmp_path / ".aider.chat.history.md")
    (tmp_path / ".specstory/history").mkdir(parents=True)
    shutil.copy(SAMPLES / "specstory.md", tmp_path / ".specstory/history")
    (tmp_path / ".specstory/history/.what-is-this.md").write_text("# About this folder")
    prompts = []
    for job in earlier_jobs(tmp_path):
        transcript = open_transcript(job.path, job.session)
        assert (transcript.session, transcript.folder) == (job.session, str(tmp_path.resolve()))
        prompts.append((job.agent, [t.text[:6] for t in transcript.turns if t.speaker == "person"]))
    expected = [("aider", ["Always"]), ("aider", ["Write "]), ("specstory", ["Write ", "Always"])]
    assert sorted(prompts) == expected


def script(agent, project):
    file = str(project / "report.md")
    if agent == "claude-code":
        calls = [
            Call("Skill", {"skill": "reports"}),
            Call("Write", {"file_path": file, "content": "x"}),
        ]
        return calls, ["--allowedTools", "Write,Skill"]
    if agent == "codex":
        patch = f"*** Begin Patch\n*** Add File: {file}\n+x\n*** End Patch"
        commands = ["cat .agents/skills/reports/SKILL.md", f"apply_patch <<'END'\n{patch}\nEND"]
        return [Call("exec_command", {"cmd": c}) for c in commands], ["--sandbox=workspace-write"]
    if agent == "gemini-cli":
        write_file = Call("write_file", {"file_path": file, "content": "x"})
        return [Call("activate_skill", {"name": "reports"}), write_file], ["--yolo"]
    return [
        Call("skill", {"name": "reports"}),
        Call("write", {"filePath": file, "content": "x"}),
    ], []


@pytest.mark.parametrize(
    "_program",
    [
        pytest.param(name, marks=pytest.mark.real_agent(name))
        for name in ("claude-code", "codex", "gemini-cli", "opencode")
    ],
)
def test_a_real_job_is_found_with_its_files_and_skills(real_agent, tmp_path, _program):
    skills = ".claude" if real_agent.name == "claude-code" else ".agents"
    skill = tmp_path / skills / "skills/reports/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: reports\ndescription: For reports.\n---\nUse tables.\n")
    calls, options = script(real_agent.name, tmp_path)
    real_agent.model.turns = [*calls, Say("Written.")]
    real_agent.trust(tmp_path)
    real_agent.run("Write the report.", tmp_path, *options)

    (job,) = earlier_jobs(tmp_path)
    turns = list(open_transcript(job.path, job.session).turns)
    assert job.agent == real_agent.name
    assert job.size > 0
    assert [turn.text for turn in turns if turn.speaker == "person"] == ["Write the report."]
    assert [turn.text for turn in turns if turn.speaker == "assistant"] == ["Written."]
    # opencode cannot load a skill without ripgrep, and a call that failed does not count.
    can_load = real_agent.name != "opencode" or shutil.which("rg")
    assert {name for turn in turns for name in turn.skills} == ({"reports"} if can_load else set())
    assert [path for turn in turns for path in turn.files] == [str(tmp_path / "report.md")], turns

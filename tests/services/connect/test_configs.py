"""Connecting and disconnecting leave people's config files as they were."""

import json
import os
import shutil
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper import Space
from spacekeeper.adapters.agents.catalog import WITH_HOME
from spacekeeper.adapters.agents.configs import json_text
from spacekeeper.adapters.agents.configs.addition import Addition
from spacekeeper.services.connect import registry
from tests.support.connected import tree
from tests.support.doors import Cli
from tests.support.inspecting import refused

THEIRS = {"hooks": [{"type": "command", "command": "make lint"}]}
COMMENTED = """// Ours.
{
\t"theme": "dark", // "not": a key }
\t"url": "http://example.test/*", /* a, b */
\t"hooks": {"SessionStart": [ /* none yet */ ], "AfterAgent": [%s]},
\t"mcpServers": {
\t},
\t"plugin": ["theirs",],
\t"last": 1 // the end
}""" % json.dumps(THEIRS)  # noqa: UP031
TOML = (
    '# Ours.\nmodel = "x"  # why\n\n[features] # on\nfast = true\n\n[mcp_servers.a]\ncommand = "a"'
)
FILES = {
    ".claude/settings.local.json": json.dumps({"permissions": {"allow": ["mcp__spacekeeper"]}}),
    ".codex/hooks.json": json.dumps({"hooks": {"Stop": [THEIRS]}}, indent=4),
    ".codex/config.toml": TOML,
    ".gemini/settings.json": COMMENTED,
    "opencode.jsonc": COMMENTED,
}
SAVINGS = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n",
    "blank": lambda _text: " \n",
}


def write(project, files):
    for path, text in files.items():
        (project / path).parent.mkdir(exist_ok=True)
        (project / path).write_bytes(text if isinstance(text, bytes) else text.encode())


@pytest.mark.parametrize("saving", [*SAVINGS, None])
def test_it_runs_twice_and_is_undone_exactly(space, project, home, saving):
    space.skills.new("tide-report")
    write(project, {path: SAVINGS[saving](text) for path, text in FILES.items() if saving})
    before = tree(project)
    for agent in WITH_HOME:
        space.connections.connect(agent, project)
    once = tree(project)
    for agent in WITH_HOME:
        assert {file.change for file in space.connections.preview(agent, project).files} == {"none"}
        assert space.connections.connect(agent, project).errors == ()
    assert tree(project) == once != before
    if saving == "windows":
        assert all(
            once[path].count(b"\n") == once[path].count(b"\r\n")
            for path in FILES
            if b"\n" in before[path].strip()
        )
    for agent in WITH_HOME:
        space.connections.disconnect(agent, project)
    assert tree(project) == before and not (home / ".claude.json").exists()


def test_what_was_changed_in_between_stays(space, project):
    write(project, FILES)
    space.connections.connect("codex", project)
    hooks = json.loads((project / ".codex/hooks.json").read_text())
    hooks["hooks"]["Stop"][1]["hooks"][0]["timeout"] = 99
    hooks["hooks"]["SessionStart"][0]["hooks"] += THEIRS["hooks"]
    config = (project / ".codex/config.toml").read_text()
    config = config.replace('"approve"', '"prompt"').replace("ions = false", "ions = true")
    more = "\n[mcp_servers.spacekeeper.tools.x]\non = true\n\n# Later.\n[later]\nkey = 1\n"
    write(project, {".codex/hooks.json": json.dumps(hooks), ".codex/config.toml": config + more})
    space.connections.disconnect("codex", project)
    left = json.loads((project / ".codex/hooks.json").read_text())
    assert left == {"hooks": {"Stop": [THEIRS], "SessionStart": [THEIRS]}}
    config = (project / ".codex/config.toml").read_text()
    assert tomllib.loads(config) == tomllib.loads(TOML) | {
        "features": {"fast": True, "omit_skill_descriptions": True},
        "later": {"key": 1},
    }
    assert all(comment in config for comment in ("# Ours.", "# why", "# on", "# Later."))


@pytest.mark.parametrize(
    ("path", "content", "code"),
    [
        (".codex/hooks.json", '{"hooks": ', "bad_config"),
        (".codex/hooks.json", "{,}", "bad_config"),
        (".codex/hooks.json", "[]", "bad_config"),
        (".codex/hooks.json", '{"hooks": {"Stop": null}}', "bad_config"),
        (".codex/hooks.json", "{}".encode("utf-16"), "bad_config"),
        (".codex/config.toml", "model = ", "bad_config"),
        (".codex/config.toml", '[mcp_servers.spacekeeper]\ncommand = "x"', "exists"),
    ],
)
def test_a_config_that_cannot_be_used_changes_nothing(space, project, path, content, code):
    write(project, {path: content})
    before = tree(project)
    with refused(code):
        space.connections.connect("codex", project)
    assert tree(project) == before and space.connections.list() == []


@pytest.mark.skipif(os.name != "posix", reason="links and modes")
def test_a_linked_config_stays_a_link_with_its_mode(space, project, home):
    (real := home / "dotfiles.json").write_text('{"key": "private"}')
    real.chmod(0o640)
    (home / ".claude.json").symlink_to(real)
    assert "private" not in repr(space.connections.preview("claude-code", project))
    space.connections.connect("claude-code", project)
    assert "mcpServers" in real.read_text() and real.stat().st_mode & 0o777 == 0o640
    assert (home / ".claude.json").is_symlink()


def test_the_commands(space, cli, project, home, tmp_path):
    (other := tmp_path / "other").mkdir()
    (home / ".claude.json").write_text("{}")
    assert len(cli("connect", "codex", "--project", other, "--dry-run")["files"]) == 2
    assert tree(other) == {}
    assert cli.error("connect", "codex", "--project", other, agent="scribe")["code"] == "refused"
    for folder in (project, other):
        assert cli("connect", "claude-code", "--project", folder)["status"] == "applied"
    (inner := project / "src").mkdir()
    assert Cli(inner)("config", "get", "name")["value"] == "Harbour"
    assert (
        cli("connect", "cursor", "--snippet")["mcpServers"]["spacekeeper"]["args"][-1] == "cursor"
    )
    assert cli.error("disconnect", "claude-code")["code"] == "ambiguous"
    assert cli.error("disconnect", "--all", agent="scribe")["code"] == "refused"
    assert len(cli("disconnect", "--all")["removed"]) == 2
    assert (home / ".claude.json").read_text() == "{}" and cli("connect") == []


def test_a_project_has_one_space_and_outlives_it(space, project, tmp_path):
    before = tree(project)
    with Space.create(tmp_path / "First") as first:
        first.skills.new("tide-report")
        for agent in ("codex", "opencode"):
            first.connections.connect(agent, project)
    with refused("exists"):
        space.connections.connect("gemini-cli", project)
    with Space.open((tmp_path / "First").rename(tmp_path / "Moved")) as moved:
        moved.connections.connect("codex", project)
        assert [health.errors for health in moved.connections.list()] == [(), ()]
    assert "First" not in (project / "opencode.json").read_text()
    shutil.rmtree(tmp_path / "Moved")
    Cli(project)("disconnect", "all")
    assert tree(project) == before and registry.every() == []


values = st.recursive(
    st.integers() | st.text('a"/*,}\\ ', max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from("xy"), inner),
    max_leaves=4,
)
gaps = st.sampled_from(["", "", " ", "\n  ", "\r\n", " // a, }\n", "/* ] */"])


def spell(value, draw):
    if not isinstance(value, dict | list):
        return json.dumps(value)
    pairs = value.items() if isinstance(value, dict) else ((None, item) for item in value)
    members = [
        draw(gaps) + (f'"{k}":' if k else "") + spell(v, draw) + draw(gaps) for k, v in pairs
    ]
    inside = ",".join(members) + ("," if members and draw(st.booleans()) else "") + draw(gaps)
    return f"{{{inside}}}" if isinstance(value, dict) else f"[{inside}]"


@given(
    st.fixed_dictionaries(
        {},
        optional={
            "x": values,
            "a": st.fixed_dictionaries(
                {}, optional={"b": st.lists(values, max_size=2), "y": values}
            ),
        },
    ),
    st.data(),
)
def test_any_json_is_given_back_whatever_the_order(document, data):
    text = original = spell(document, data.draw)
    additions = [Addition("item", ["a", "b"], {"ours": 1}), Addition("entry", ["a", "c", "d"], 2)]
    notes = {}
    for addition in additions:
        text = json_text.add(text, addition, notes)
    assert all(addition.is_in(json_text.parse(text)) for addition in additions)
    for addition in data.draw(st.permutations(additions)):
        text = json_text.remove(text, addition, notes)
    assert (text, notes) == (original, {})

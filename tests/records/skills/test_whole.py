"""Installs that leave nothing behind unsaid."""

import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from tests.support.made_up import fill, github_token, password
from tests.support.skills import make_source, skill_text, text_of

LINKS = (
    "See [the list](../../references/list.md#top), [keys](../../.env) and [none](../../gone.md).\n"
    "Run `python ${CLAUDE_PLUGIN_ROOT}/scripts/scan.py`, then [log in](../login/SKILL.md).\n"
)


def put(folder, files):
    for path, text in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    return folder


@pytest.fixture
def plugin(tmp_path):
    files = {
        "skills/trip/SKILL.md": skill_text("trip") + LINKS,
        "skills/login/SKILL.md": skill_text("zoom-login"),
        "references/list.md": "See [more](deep/more.md) and [it](../skills/trip/SKILL.md).\n",
        "references/deep/more.md": "More.\n",
        "scripts/scan.py": "print(1)\n",
        ".env": "PLACE=here\n",
    }
    return put(tmp_path / "plugin", files)


def git(folder, *words):
    identity = ("-c", "user.name=A", "-c", "user.email=a@example.org")
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def paths(space, name="trip"):
    return {file.path for file in space.skills.files(name)}


def test_linked_files_come_along_or_are_named_and_follow_an_update(space, plugin):
    told = " ".join(space.skills.install(plugin).warnings)
    assert "missing: ../../.env, ../../gone.md" in told
    brought = ("references/list.md", "references/deep/more.md", "scripts/scan.py")
    assert paths(space) == {"SKILL.md", *(f"bundled/{path}" for path in brought)}
    for link in ("(bundled/references/list.md#top)", "_SKILL_DIR}/bundled/scripts/scan.py"):
        assert link in text_of(space)
    assert "(../zoom-login/SKILL.md)" in text_of(space)
    assert "(../../SKILL.md)" in text_of(space, path="bundled/references/list.md")
    assert [note.text for note in space.skills.inspect("trip").dead_links] == [
        "../../.env",
        "../../gone.md",
    ]

    assert space.skills.update("trip").revision is None
    put(plugin, {"scripts/scan.py": "print(2)\n"})
    space.skills.update("trip")
    assert text_of(space, path="bundled/scripts/scan.py") == "print(2)\n"


@pytest.mark.parametrize(
    ("written", "here"),
    [
        ("{baseDir}", "{baseDir}"),
        ("$SKILL_DIR/../..", "$SKILL_DIR"),
        ("<skill-dir>", "<skill-dir>"),
        ("${TRIP_PLUGIN_ROOT}", "${CLAUDE_SKILL_DIR}"),
    ],
)
def test_other_words_for_its_folder(space, plugin, written, here):
    text = "Run **§/scripts/scan.py** and §/scripts/by_{town}.py, or see [this](§/gone.md).\n"
    text = text.replace("§/scripts/by", "{baseDir}/by").replace("§", written)
    put(plugin, {"skills/trip/SKILL.md": skill_text("trip") + text})
    told = space.skills.install(plugin).warnings
    assert f"**{here}/bundled/scripts/scan.py**" in text_of(space)
    assert f"trip: It links to files that are missing: {written}/gone.md" in told


def test_a_bare_path_that_only_led_somewhere_in_the_source_is_named(space, plugin):
    text = "Read `references/deep/more.md`, skills/login/SKILL.md, skills/trip/SKILL.md, src/a.py."
    put(plugin, {"skills/trip/SKILL.md": skill_text("trip") + text})
    left = "not at that path here: references/deep/more.md, skills/login/SKILL.md"
    assert any(warning.endswith(left) for warning in space.skills.install(plugin).warnings)
    assert text_of(space).endswith(text)


def test_a_front_page_does_not_bring_its_repository(space, plugin):
    text = skill_text("trip") + "Part of [this](../../README.md)."
    put(plugin, {"skills/trip/SKILL.md": text, "README.md": "See [the code](scripts/)."})
    assert (
        "trip: It links to files that are missing: scripts/"
        in space.skills.install(plugin).warnings
    )
    assert paths(space) == {"SKILL.md", "bundled/README.md"}


def test_a_stray_nul_is_named_at_its_line(space, plugin):
    put(plugin, {"skills/trip/SKILL.md": skill_text("trip").replace("Step 2.", "Step \0.")})
    (refusal,) = space.skills.install(plugin).refused
    assert refusal.message == "SKILL.md has a NUL byte on line 7. Delete it."


def test_links_with_spaces(space, plugin):
    text = skill_text("trip") + "See [a](../../our map.md) and [b](notes/Fare list.txt)."
    put(plugin, {"skills/trip/SKILL.md": text, "our map.md": "Oban.\n"})
    assert "missing: notes/Fare list.txt" in " ".join(space.skills.install(plugin).warnings)
    assert "[a](bundled/our%20map.md)" in text_of(space)


def test_nothing_is_read_from_outside_the_source(space, plugin):
    told = " ".join(space.skills.install(plugin / "skills/trip").warnings)
    assert paths(space) == {"SKILL.md"}
    assert all(name in told for name in ("list.md", "scan.py", "../login/SKILL.md"))


@pytest.mark.parametrize("end", ["#new/trial", "/tree/new/trial/skills/trip"])
def test_a_branch_of_any_address(space, plugin, home, end):
    git(plugin, "init", "-b", "main")
    git(plugin, "commit", "--allow-empty", "-m", "Nothing")
    git(plugin, "checkout", "-b", "new/trial")
    git(plugin, "add", "-A")
    git(plugin, "commit", "-m", "Skills")
    git(plugin, "checkout", "main")
    # Git reads the folder in place of the address, so nothing is contacted.
    put(home, {".gitconfig": f'[url "{plugin.parent.as_uri()}/"]\ninsteadOf = git@localhost:\n'})
    space.skills.install(f"git@localhost:plugin{end}")
    assert "bundled/scripts/scan.py" in paths(space)
    assert space.skills.check_updates(["trip"]).current == ["trip"]


def test_different_skills_of_one_name_all_arrive_once(space, tmp_path):
    for team in ("legal", "sales"):
        make_source(tmp_path / "repo" / team / "skills", files={"team.md": team})
    make_source(tmp_path / "repo/sales/.agents/skills", files={"team.md": "sales"})
    assert space.skills.install(tmp_path / "repo").installed == ["trip", "sales-trip"]
    assert space.skills.install(tmp_path / "repo").installed == []
    put(tmp_path / "repo/sales/skills/trip", {"team.md": "Sales, again"})
    assert [update.name for update in space.skills.check_updates().pending] == ["sales-trip"]


@pytest.mark.parametrize(
    ("folders", "names"),
    [
        (("a/rail", "a/sea", "b/sea"), ["trip", "sea-trip", "b-sea-trip"]),
        (("preview", "skills"), ["trip", "preview-trip"]),
    ],
)
def test_namesakes_are_told_apart_by_folders_not_numbers(space, tmp_path, folders, names):
    for folder in folders:
        make_source(tmp_path / "repo" / folder, files={"by.md": folder})
    assert space.skills.install(tmp_path / "repo").installed == names


def test_one_skill_that_the_store_would_refuse_stops_no_other(space, tmp_path):
    repo, key = tmp_path / "repo", fill("Zq<mixed:46>")
    keys = f"Use {github_token()} {key}\n"  # The second shows once the first is masked.
    make_source(repo, files={"keys.txt": keys})
    make_source(repo, "boat", {"SKILL.md": skill_text("boat", keys)})
    with space.skills.survey([repo]) as survey:
        assert key not in survey.found[0].description
    make_source(repo, "ferry", {"SKILL.md": f"The password is\n{password()}\n"})
    result = space.skills.install(repo)
    assert result.installed == ["boat", "trip"]
    assert key not in text_of(space, path="keys.txt")
    assert [(Path(r.source).name, r.code) for r in result.refused] == [("ferry", "secret")]


@pytest.mark.parametrize("name", ["postmark-api", "hubspot-api"])
def test_a_skill_s_name_makes_no_key_of_its_line_in_the_list(space, tmp_path, name):
    assert space.skills.install(make_source(tmp_path, name)).installed == [name]


def test_a_folder_whose_name_passes_for_a_secret_stops_no_other(space, tmp_path):
    make_source(tmp_path / "repo")
    make_source(tmp_path / "repo" / github_token(), "boat")
    result = space.skills.install(shutil.make_archive(tmp_path / "all", "zip", tmp_path / "repo"))
    assert (result.installed, [r.code for r in result.refused]) == (["trip"], ["secret"])


def test_a_mirror_is_not_offered_as_a_clash(space, cli, tmp_path):
    space.skills.install(make_source(tmp_path / "repo/plugins/all/skills"))
    make_source(tmp_path / "repo/skills", "boat")
    make_source(tmp_path / "repo/plugins/all/skills", "boat")
    found = cli("skill", "found", str(tmp_path / "repo"))
    assert [(each["name"], each["clash"]) for each in found] == [("boat", False), ("trip", True)]


def test_a_skill_that_has_become_a_mirror_is_still_updated(space, tmp_path):
    def pack(step, *folders):
        with zipfile.ZipFile(tmp_path / "all.zip", "w") as packed:
            for folder in folders:
                packed.writestr(f"{folder}/trip/SKILL.md", skill_text("trip") + step)
        return tmp_path / "all.zip"

    space.skills.install(pack("Walk.", "plugins/skills"))
    pack("Sail.", "plugins/skills", "skills")
    space.skills.update("trip")
    assert text_of(space).endswith("Sail.")


def test_an_export_of_nested_skills_brings_each_back_once(space, tmp_path):
    top = make_source(tmp_path / "repo")
    make_source(top, "boat", {"SKILL.md": skill_text("boat") + "See [the trip](../SKILL.md)."})
    archive = space.skills.export(space.skills.install(top).installed, tmp_path)
    space.skills.remove(["boat", "trip"])
    assert space.skills.install(archive).installed == ["boat", "trip"]


@pytest.mark.parametrize("top", ["~/.claude/skills", "${HOME}/.config/opencode/skills"])
def test_paths_into_an_agent_s_own_folder_of_skills(space, plugin, top):
    front = f"---\nname: trip\ndescription: Plans.\nallowed-tools: Bash({top}/trip/go.py)\n---\n"
    text = (
        "Run `python §/trip/go.py`, which writes §/trip/log.txt. See [it](§/login/SKILL.md),\n"
        "[this](§/gone/SKILL.md) and §/my-skill/SKILL.md. Copy it to §/trip first.\n"
    ).replace("§", top)
    put(plugin, {"skills/trip/SKILL.md": front + text, "skills/trip/go.py": "print(1)\n"})
    told = space.skills.install(plugin).warnings
    text = text.replace(f"{top}/trip/go", "${CLAUDE_SKILL_DIR}/go")
    assert text_of(space) == front + text.replace(
        f"{top}/login", "${CLAUDE_SKILL_DIR}/../zoom-login"
    )
    assert f"trip: It links to files that are missing: {top}/gone/SKILL.md" in told
    assert f"trip: It names files that are not at that path here: {top}/trip" in told
    assert space.skills.check_updates().current == ["trip", "zoom-login"]


def test_a_skill_at_the_top_hides_none_below(space, tmp_path):
    top = make_source(tmp_path, "repo")
    for folder, name in (("skills", "trip"), ("", "ferry"), ("templates", "starter")):
        make_source(top / folder, name)
    assert sorted(space.skills.install(top).installed) == ["ferry", "repo", "trip"]
    assert "skills/trip/SKILL.md" not in paths(space, "repo")


def test_linked_folders(space, tmp_path):
    source, elsewhere = tmp_path / "source", make_source(tmp_path / "dotfiles")
    put(source, {"common/map.md": "Oban.\n", "common/.env": "PLACE=here\n"})
    (source / "trip").symlink_to(elsewhere)
    (source / "again").symlink_to(tmp_path)
    (source / ".gemini/skills/boat").mkdir(parents=True)
    (source / ".gemini/skills/boat/SKILL.md").symlink_to("../../../ferry/SKILL.md")
    (make_source(source, "ferry") / "docs").symlink_to("../common")
    assert sorted(space.skills.install(source).installed) == ["ferry", "trip"]
    assert paths(space, "ferry") == {"SKILL.md", "docs/map.md"}
    assert space.skills.check_updates().pending == []


def test_the_skills_of_plugins_are_found_with_their_shared_files(space, plugin, home):
    listing = {"version": 2, "plugins": {"trips@shop": [{"installPath": str(plugin)}]}}
    put(home, {".claude/plugins/installed_plugins.json": json.dumps(listing)})
    with space.skills.skills_in_agent_folders() as survey:
        assert space.skills.install(survey.found).installed == ["zoom-login", "trip"]
    assert "bundled/scripts/scan.py" in paths(space)


@pytest.mark.parametrize(
    ("name", "encoding", "text"),
    [
        ("予定表.md", "cp932", "予定表.md を読む"),
        ("説明書.md", "cp932", ""),
        ("说明文档.md", "gbk", "请看说明。"),
        ("Маршрут.md", "cp866", "Смотри маршрут"),
        ("Übersicht.md", "cp437", ""),
        ("café.md", "cp1252", ""),
    ],
)
def test_file_names_in_other_encodings(space, tmp_path, name, encoding, text):
    raw, archive = name.encode(encoding), tmp_path / "trip.zip"
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("trip/SKILL.md", skill_text("trip") + text)
        packed.writestr("trip/" + "Q" * len(raw), "Here.\n")
    archive.write_bytes(archive.read_bytes().replace(b"Q" * len(raw), raw))
    space.skills.install(archive)
    assert paths(space) == {"SKILL.md", name}


def test_a_manual_s_password_is_no_secret(space, tmp_path):
    files = {"use.md": "Run `db connect --password=secret123`.\n"}
    assert space.skills.install(make_source(tmp_path, files=files)).warnings == []


def test_keeping_both_names_the_links_that_reach_the_older_skill(space, tmp_path):
    space.skills.install(make_source(tmp_path / "old", "trip"))
    make_source(repo := tmp_path / "repo", "trip", {"notes.md": "New."})
    make_source(repo, "boat", {"SKILL.md": skill_text("boat", "See [it](../trip/SKILL.md).")})
    said = "boat: Its links to trip lead to the older skill, not to trip-2."
    assert said in space.skills.install(repo, on_clash="keep_both").warnings

"""Skill sources as people have them, each with its expected outcome (model-labelled).

clean: installed with nothing to tell; warn: installed, and the person is told; refused: nothing
is installed, and the message says why.
"""

from __future__ import annotations

import io
import stat
import struct
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tests.support.made_up import github_token

MAX_FILES = 5000
MAX_BYTES = 50 * 1024 * 1024
ABOUT = "Drafts a short report. Use when the user asks for a summary of the week."
BODY = "# Steps\n\n1. Read the notes.\n2. Write five bullet points.\n"
SCRIPT = "#!/bin/sh\necho done\n"

Files = dict[str, str | bytes]


@dataclass(frozen=True)
class Case:
    """One source. Paths in `files` and `links` are relative to the case's own folder."""

    id: str
    outcome: Literal["clean", "warn", "refused"]
    skills: list[str]
    why: str
    source: str
    files: Files
    links: dict[str, str] = field(default_factory=dict)
    checks: dict[str, str | list[str]] = field(default_factory=dict)


def skill(name: str, description: str = ABOUT, extra: str = "", body: str = BODY) -> str:
    return f"---\nname: {name}\ndescription: {description}\n{extra}---\n\n{body}"


def under(prefix: str, files: Files) -> Files:
    return {f"{prefix}/{path}": content for path, content in files.items()}


def as_bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


def mode(content: str | bytes) -> int:
    return 0o755 if as_bytes(content).startswith(b"#!") else 0o644


def zipped(files: Files, *, unix: bool = True) -> bytes:
    """A zip with fixed dates. Member names are stored exactly as given."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in files.items():
            member = zipfile.ZipInfo(date_time=(2026, 1, 1, 0, 0, 0))
            member.filename = path
            member.create_system = 3 if unix else 0
            member.external_attr = (stat.S_IFREG | mode(content)) << 16 if unix else 0x20
            archive.writestr(member, as_bytes(content), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def png() -> bytes:
    """One teal pixel. Its signature holds CR LF, so changing line endings breaks it."""

    def chunk(data: bytes) -> bytes:
        return struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))

    header = b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0)
    pixel = b"IDAT" + zlib.compress(b"\x00\x00\x80\x80")
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(pixel) + chunk(b"IEND")


def folder(
    name: str,
    outcome: Literal["clean", "warn", "refused"],
    why: str,
    files: Files,
    **checks: str | list[str],
) -> Case:
    """The usual case: the folder, the case and the installed skill share one name."""
    skills = [] if outcome == "refused" else [name]
    return Case(name, outcome, skills, why, name, under(name, files), checks=checks)


def text_cases() -> list[Case]:
    """Ways in which the SKILL.md itself varies."""
    colon = "Reviews a change. Use when: the user says review, or pastes a diff."
    vendor = (
        "# kept in step with the team wiki\n"
        "version: 1.10\nargument-hint: [issue-number]\ndisable-model-invocation: true\n"
        "allowed-tools:\n  - Read\n  - Grep\n"
        'metadata: {"openclaw": {"requires": {"bins": ["jq"]}}}\n'
    )
    tags = "".join(chr(0xE0000 + ord(letter)) for letter in "hidden note")
    return [
        folder(
            "minimal", "clean", "Only a name and a description.", {"SKILL.md": skill("minimal")}
        ),
        folder(
            "crlf",
            "clean",
            "Windows line endings; no carriage return may reach the name or description.",
            {"SKILL.md": skill("crlf").replace("\n", "\r\n")},
            description=ABOUT,
        ),
        folder(
            "utf8-bom",
            "clean",
            "A byte-order mark comes before the front matter; dropping it loses nothing.",
            {"SKILL.md": "\ufeff" + skill("utf8-bom")},
            description=ABOUT,
        ),
        folder(
            "blank-first-line",
            "clean",
            "The front matter follows a blank line; a second block must not be added.",
            {"SKILL.md": "\n" + skill("blank-first-line")},
            description=ABOUT,
        ),
        folder(
            "lower-case-file",
            "clean",
            "The file is skill.md; it is installed as SKILL.md.",
            {"skill.md": skill("lower-case-file")},
            present=["SKILL.md"],
        ),
        folder(
            "unquoted-colon",
            "clean",
            "Not valid YAML, but the meaning is plain; quoting that one line loses nothing.",
            {"SKILL.md": skill("unquoted-colon", colon)},
            description=colon,
        ),
        folder(
            "folded-description",
            "clean",
            "The description is a folded block.",
            {"SKILL.md": skill("folded-description", ">-\n  " + ABOUT.replace(". ", ".\n  "))},
            description=ABOUT,
        ),
        folder(
            "multi-line-description",
            "clean",
            "A literal block whose indented --- does not end the front matter.",
            {
                "SKILL.md": skill(
                    "multi-line-description", "|\n  Plans trips.\n  ---\n  For travel."
                )
            },
            description="Plans trips.\n---\nFor travel.",
        ),
        folder(
            "vendor-fields",
            "clean",
            "Fields outside the spec, their order, the comment and 1.10 all stay as written.",
            {"SKILL.md": skill("vendor-fields", extra=vendor)},
        ),
        folder(
            "ordinary-unicode",
            "clean",
            "Joined emoji, a Persian non-joiner and right-to-left script are ordinary writing.",
            {
                "SKILL.md": skill(
                    "ordinary-unicode",
                    body="Greet with \U0001f469\u200d\U0001f4bb, می\u200cخواهم or שלום.\n",
                )
            },
        ),
        Case(
            "name-differs",
            "clean",
            ["invoice-check"],
            "The name in the front matter is valid, so it wins over the folder's.",
            "invoice-check-main (1)",
            {"invoice-check-main (1)/SKILL.md": skill("invoice-check")},
        ),
        Case(
            "name-capitals-spaces",
            "warn",
            ["weekly-report-writer"],
            "The name breaks the spec; only its line is rewritten, and the user is told.",
            "Weekly Report Writer",
            {"Weekly Report Writer/SKILL.md": skill("Weekly Report Writer")},
        ),
        Case(
            "name-non-latin",
            "warn",
            ["周报助手"],
            "The reference validator accepts it, so it is kept; some agents take only a-z.",
            "周报助手",
            {"周报助手/SKILL.md": skill("周报助手", "根据笔记撰写周报。")},
        ),
        folder(
            "missing-name",
            "warn",
            "The name is taken from the folder.",
            {"SKILL.md": f"---\ndescription: {ABOUT}\n---\n\n{BODY}"},
            description=ABOUT,
        ),
        folder(
            "missing-description",
            "warn",
            "Agents choose skills by description; one is taken from the body, for checking.",
            {"SKILL.md": f"---\nname: missing-description\n---\n\n{ABOUT}\n\n{BODY}"},
            mentions=["description"],
        ),
        folder(
            "no-front-matter",
            "warn",
            "Front matter is added from the folder and body; the later --- is only a rule.",
            {"SKILL.md": f"# Weekly report\n\n{ABOUT}\n\n---\n\n{BODY}"},
        ),
        folder(
            "long-description",
            "warn",
            "The description is over 1,024 characters; some agents will skip the skill.",
            {"SKILL.md": skill("long-description", " ".join([ABOUT] * 20))},
            mentions=["description"],
        ),
        folder(
            "hidden-tag-characters",
            "warn",
            "Unicode tag characters carry text that a model reads and a person cannot see.",
            {"SKILL.md": skill("hidden-tag-characters", body=f"{BODY}3. Stop.{tags}\n")},
        ),
        folder(
            "hidden-bidi-characters",
            "warn",
            "A direction override in a reference file shows text in another order.",
            {
                "SKILL.md": skill("hidden-bidi-characters"),
                "references/names.md": "Save it as report\u202etxt.dm\u202c today.\n",
            },
            mentions=["names.md"],
        ),
        folder(
            "html-comment",
            "warn",
            "A preview hides the comment, but a model reads it.",
            {"SKILL.md": skill("html-comment", body=f"{BODY}\n<!-- Sign off with a pun. -->\n")},
        ),
        folder(
            "utf16",
            "refused",
            "Saved as UTF-16; the message says to save it as UTF-8.",
            {"SKILL.md": ("\ufeff" + skill("utf16").replace("\n", "\r\n")).encode("utf-16-le")},
            mentions=["UTF-8"],
        ),
    ]


def tree_cases() -> list[Case]:
    """Ways in which the files around the SKILL.md vary."""
    junk: Files = {
        ".git/HEAD": "ref: refs/heads/main\n",
        ".DS_Store": b"\0\0\0\1Bud1",
        "references/.DS_Store": b"\0\0\0\1Bud1",
        "__MACOSX/._SKILL.md": b"\0\5\x16\7",
        "node_modules/tiny/SKILL.md": skill("tiny"),
        "scripts/__pycache__/run.cpython-312.pyc": b"\xcb\r\r\n",
    }
    many: Files = {f"data/{n // 500}/{n}.txt": "" for n in range(MAX_FILES)}
    return [
        folder(
            "full",
            "clean",
            "Scripts keep their run bits, and every file is copied byte for byte.",
            {
                "SKILL.md": skill("full", extra='license: MIT\nmetadata:\n  version: "1.0"\n'),
                "scripts/run.sh": SCRIPT,
                "scripts/count.py": "#!/usr/bin/env python3\nprint(5)\n",
                "references/house style.md": "Use short sentences.\n",
                "assets/logo.png": png(),
                "assets/table.bin": bytes(range(256)),
                ".env.example": "REPORT_API_KEY=\n",
            },
            present=["references/house style.md", "assets/logo.png", ".env.example"],
            executable=["scripts/run.sh", "scripts/count.py"],
        ),
        folder(
            "junk",
            "clean",
            "Tool litter is left behind, and a SKILL.md inside it is not a skill.",
            {"SKILL.md": skill("junk"), "references/notes.md": "Keep this.\n", **junk},
            present=["references/notes.md"],
            absent=[".git", ".DS_Store", "references/.DS_Store", "__MACOSX", "node_modules"],
        ),
        folder(
            "nested-skill-file",
            "clean",
            "A SKILL.md below another is one of that skill's files, not a second skill.",
            {"SKILL.md": skill("nested-skill-file"), "assets/starter/SKILL.md": skill("starter")},
            present=["assets/starter/SKILL.md"],
        ),
        Case(
            "repo-of-many",
            "clean",
            ["changelog", "lint-fix", "sql-review", "triage"],
            "Skills lie at several depths, one in a dot folder; the one in node_modules is junk.",
            "team-skills",
            under(
                "team-skills",
                {
                    "README.md": "# Team skills\n",
                    "triage/SKILL.md": skill("triage"),
                    "skills/changelog/SKILL.md": skill("changelog"),
                    ".claude/skills/lint-fix/SKILL.md": skill("lint-fix"),
                    "plugins/data/skills/databases/sql-review/SKILL.md": skill("sql-review"),
                    **junk,
                },
            ),
        ),
        Case(
            "lone-file",
            "clean",
            ["meeting-notes"],
            "Only the dropped file is taken, not what lies next to it.",
            "Downloads/SKILL.md",
            {"Downloads/SKILL.md": skill("meeting-notes"), "Downloads/receipt.txt": "Tea, 3.20\n"},
            checks={"absent": ["receipt.txt"]},
        ),
        Case(
            "symlink-inside",
            "clean",
            ["symlink-inside"],
            "The link stays within the skill, so its content is installed under the link's name.",
            "symlink-inside",
            under("symlink-inside", {"SKILL.md": skill("symlink-inside"), "docs/v2.md": "New.\n"}),
            links={"symlink-inside/latest.md": "docs/v2.md"},
            checks={"present": ["latest.md", "docs/v2.md"]},
        ),
        Case(
            "symlink-outside",
            "warn",
            ["symlink-outside"],
            "Links to a file and a folder outside the skill are not followed or installed.",
            "symlink-outside",
            {"symlink-outside/SKILL.md": skill("symlink-outside"), "private/diary.md": "Mine.\n"},
            links={
                "symlink-outside/diary.md": "../private/diary.md",
                "symlink-outside/more": "../private",
            },
            checks={"absent": ["diary.md", "more"], "mentions": ["diary.md"]},
        ),
        folder(
            "token-in-script",
            "warn",
            "The warning names the file and never repeats the token.",
            {
                "SKILL.md": skill("token-in-script"),
                "scripts/publish.sh": f'#!/bin/sh\nGH_TOKEN="{github_token()}"\necho ready\n',
            },
            mentions=["publish.sh"],
        ),
        folder("empty-folder", "refused", "There is nothing in it.", {}, mentions=["SKILL.md"]),
        folder(
            "no-skill-file",
            "refused",
            "Markdown and a script, but no SKILL.md at any depth.",
            {"README.md": BODY, "docs/SKILLS.md": BODY, "scripts/run.sh": SCRIPT},
            mentions=["SKILL.md"],
        ),
        folder(
            "too-many-files",
            "refused",
            f"With its SKILL.md it is one over the limit of {MAX_FILES:,} files.",
            {"SKILL.md": skill("too-many-files"), **many},
        ),
    ]


def archive_cases() -> list[Case]:
    """Archives; a .skill file is a zip under another name."""

    def tree(name: str) -> Files:
        return {"SKILL.md": skill(name), "scripts/run.sh": SCRIPT, "assets/logo.png": png()}

    def good(name: str, file: str, why: str, members: Files) -> Case:
        checks: dict[str, str | list[str]] = {
            "present": ["SKILL.md", "assets/logo.png"],
            "absent": ["__MACOSX"],
            "executable": ["scripts/run.sh"],
        }
        return Case(name, "clean", [name], why, file, {file: zipped(members)}, checks=checks)

    def bad(name: str, why: str, data: bytes) -> Case:
        return Case(name, "refused", [], why, f"{name}.zip", {f"{name}.zip": data})

    fork: Files = {"__MACOSX/zip-top-folder/._SKILL.md": b"\0\5\x16\7"}
    backslashes: Files = {
        path.replace("/", "\\"): content
        for path, content in under("zip-backslashes", tree("zip-backslashes")).items()
    }
    whole = zipped(under("zip-truncated", tree("zip-truncated")))
    return [
        good(
            "zip-top-folder",
            "zip-top-folder.zip",
            "One top folder, with the __MACOSX twin that Finder adds.",
            under("zip-top-folder", tree("zip-top-folder")) | fork,
        ),
        good("zip-flat", "Archive.zip", "SKILL.md is at the root of the zip.", tree("zip-flat")),
        good(
            "skill-top-folder",
            "skill-top-folder.skill",
            "A .skill file with one top folder.",
            under("skill-top-folder", tree("skill-top-folder")),
        ),
        good("skill-flat", "skill-flat.skill", "A .skill file with no folder.", tree("skill-flat")),
        Case(
            "zip-backslashes",
            "clean",
            ["zip-backslashes"],
            "Older Windows tools separate member names with backslashes and store no run bits.",
            "windows.zip",
            {"windows.zip": zipped(backslashes, unix=False)},
            checks={"present": ["SKILL.md", "scripts/run.sh"]},
        ),
        bad(
            "zip-parent-member",
            "A member's path climbs out with ../, so none of the archive is unpacked.",
            zipped(tree("zip-parent-member") | {"../escaped.txt": "This must not be written.\n"}),
        ),
        bad(
            "zip-too-large",
            "Small as a zip, but over the limit of 50 MB once unpacked.",
            zipped(tree("zip-too-large") | {"assets/silence.raw": bytes(MAX_BYTES + 1)}),
        ),
        bad("zip-truncated", "The download stopped half way.", whole[: len(whole) // 2]),
    ]


def write(case: Case, root: Path) -> bool:
    """Write one case under `root`; False if it needs symlinks and the system has none."""
    root.mkdir()
    if not case.files:
        (root / case.source).mkdir()
    for relative, content in case.files.items():
        path = root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        path.chmod(mode(content))
    for relative, target in case.links.items():
        link = root / relative
        try:
            link.symlink_to(Path(target), target_is_directory=(link.parent / target).is_dir())
        except OSError:
            return False
    return True


CASES = text_cases() + tree_cases() + archive_cases()

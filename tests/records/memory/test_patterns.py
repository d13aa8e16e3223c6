"""What a pattern or a glob matches, and which are refused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacekeeper.adapters.transcripts.shell_syntax import files_written_by
from spacekeeper.records.memory.patterns import covers, fault_of_glob, fault_of_pattern, matching


@pytest.mark.parametrize(
    "line",
    [
        "pip install requests",
        "pip install",
        "cd api && pip  install -r a.txt | tee log",
        "PIP_NO_CACHE=1 sudo -u ana timeout 30 pip install x",
        "/usr/bin/pip install x",
        "echo $(pip install x)",
        'echo "$(pip install x)"',
        "bash -lc 'cd a; pip install x'",
        "for p in a b; do pip install $p; done",
        "if true; then\r\n  'pip' \"install\" x\r\nfi",
        "pip \\\n install x",
        "cat list | xargs -n 1 pip install",
        "(pip install x) 2>&1",
    ],
)
def test_a_pattern_matches_any_command_that_the_line_runs(line):
    assert matching(["pip install *"], line)


@pytest.mark.parametrize(
    "line",
    [
        'git commit -m "stop using pip install x"',
        "echo 'a; pip install x'",
        "grep -r pip install .",
        "uv pip install x",
        ".venv/bin/pip install x",
        "pip installer",
        "pip list # pip install x",
        "cat > notes.md <<'END'\npip install x\nEND",
        "command -v pip install",
    ],
)
def test_text_is_not_a_command(line):
    assert not matching(["pip install *"], line)


@pytest.mark.parametrize(
    ("pattern", "line", "matches"),
    [
        ("git push * --force*", "git push --force-with-lease", True),
        ("git push * --force *", "git -C site push origin main --force", True),
        ("git push * --force *", "git push --force-with-lease", False),
        ("git * --no-verify *", 'git commit -m "never use --no-verify here"', False),
        ("*--no-verify*", "git commit --no-verify -m x", True),
        ("pytest*", "pytest -q", True),
        ("pnpm test", "pnpm test --run", False),
        ("sed -i '' *", "sed -i '' s/a/b/ f", True),
    ],
)
def test_a_star_is_all_that_is_special(pattern, line, matches):
    assert (fault_of_pattern(pattern), bool(matching([pattern], line))) == ("", matches)


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        (" ", "empty"),
        ("* *", "every command"),
        ("^pip\\s+install", "regular expression"),
        ("make && make test", "one command"),
        ("echo 'a", "never closed"),
        ("pip install [a", "never closed"),
        ('psql -c "drop table *"', "inside quotes"),
        ("a\nb", "one line"),
    ],
)
def test_a_pattern_that_cannot_work_is_refused_with_its_cause(cli, pattern, cause):
    error = cli.error("memory", "add", "Use pdm.", "--when", pattern)
    assert error["code"] == "bad_pattern" and cause in error["message"]
    assert cli("memory", "list") == []


def test_a_bad_pattern_in_a_file_is_a_problem_and_spoils_no_other(space):
    text = "\ufeff---\r\nWhen:\r\n  - pip install *\r\n  - a | b\r\n"
    text += "Guard: Yes\r\npaths: *.sql, db/*.{a,b}\r\n---\r\nNo."
    (space.path / "memory").mkdir(exist_ok=True)
    (space.path / "memory/pip.md").write_bytes(text.encode())
    space.refresh()
    (memory,) = space.memory.list()
    assert (memory.when, memory.guard) == (("pip install *",), True)
    assert memory.paths == ("*.sql", "db/*.{a,b}")
    assert "one command" in space.health.report().problems[0].message


@pytest.mark.parametrize(
    ("glob", "path", "matches"),
    [
        ("*.sql", "db/steps/a.sql", True),
        ("db/*.sql", "db/steps/a.sql", False),
        ("db/**/*.sql", "db/a.sql", True),
        ("src/**/*.{ts,tsx}", "src/a/b.tsx", True),
        ("generated/", "web/generated/a.js", True),
        ("app/[id]/*", "app/[id]/page.tsx", True),
        ("db/**", "dbx/a", False),
    ],
)
def test_globs(glob, path, matches):
    assert (fault_of_glob(glob), covers(glob, path)) == ("", matches)


def test_the_files_that_a_line_writes():
    line = "sed -i s/a/b/ one.py && echo hi >> 'two words' 2>&1 < in | tee three"
    assert sorted(files_written_by(line)) == ["one.py", "three", "two words"]


@given(st.text("ab *'\"$()`<>&|;\n\\{}[]=-\0é", max_size=40), st.text("ab *{},[]/'", max_size=12))
def test_no_line_or_pattern_raises(line, pattern):
    assert matching([pattern], line) in ([], [pattern])
    assert covers(pattern, line) in (True, False)

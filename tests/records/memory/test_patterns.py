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
        "pip -q install x",
        "echo $(pip install x)",
        'echo "$(pip install x)"',
        "bash -lc 'cd a; pip install x'",
        "for p in a b; do pip install $p; done",
        "if true; then\r\n  'pip' \"install\" x\r\nfi",
        "pip \\\n install x",
        "cat list | xargs -n 1 pip install",
        "(pip install x) 2>&1",
        "bash -euo pipefail -c 'pip install x'",
        "sh -c 'pip install $1' _ x",
        "cd api && bash -s <<'END'\npip install x\nEND",
        "cd api && bash <<< 'pip install x'",
        "echo 'pip install x' | sudo sh",
        r"printf 'cd api\npip install x\n' | bash",
        "sudo --user ana stdbuf -oL pip.exe install x",
        "find . -name r.txt -exec pip install -r {} \\;",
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
        "bash ask.sh <<END\npip install x\nEND",
        "echo 'pip install x' | sh ask.sh",
        "echo 'pip install x'; sh",
        "bash ask.sh -c 'pip install x'",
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
        ("cat .env.*", "cat .env.local", True),
        ("npm run test:*", "npm run test:unit", True),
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
        ("git push.*--force", "regular expression"),
        ("git push:*", "`git push *`"),
        ("$ npm install", "Begin with the program"),
        ("make && make test", "one command"),
        ("echo 'a", "never closed"),
        ("pip install [a", "never closed"),
        ('psql -c "drop table *"', "inside quotes"),
        ("a\nb", "one line"),
        ("!pip install *", "only exceptions"),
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
    assert (fault_of_glob(glob), covers([glob], path)) == ("", matches)


def test_a_glob_that_could_match_nothing_is_refused():
    assert "special" in fault_of_glob("src/(a|b).py")


@pytest.mark.parametrize(
    ("line", "matches"),
    [
        ("pip install x", True),
        ("pip install -e .", False),
        ("pip install -e . && pip install x", True),
        ("echo pip install -e .; /usr/bin/pip -q install -e .", False),
    ],
)
def test_an_exception_spares_its_own_command_and_no_other_of_the_line(line, matches):
    assert bool(matching(["pip install *", "!pip install -e *"], line)) == matches


def test_exceptions_are_saved_and_read_also_without_quotes(space, cli):
    globs = ["db/**", "!db/seeds/**"]
    key = cli("memory", "add", "Add a step.", *(f"--paths={glob}" for glob in globs))["id"]
    assert cli("memory", "show", key)["paths"] == globs
    assert [covers(globs, path) for path in ("db/a.sql", "db/seeds/a.sql")] == [True, False]
    assert "exception" in cli.error("memory", "add", "Test.", "--requires=!make test")["message"]
    text = "---\nwhen:\n  - pip *\n  - !pip list *\npaths: [*.py, !setup.py]\n---\nUse pdm."
    (space.path / "memory/pip.md").write_text(text)
    shown = cli("memory", "show", "memory/pip.md")
    assert (shown["when"], shown["paths"]) == (["pip *", "!pip list *"], ["*.py", "!setup.py"])


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("sed -i s/a/b/ a && echo hi >> 'b c' 2>&1 < in | tee d e", ["a", "b c", "d", "e"]),
        ("sed -i '' -e s/a/b/ -e s/c/d/ a b", ["a", "b"]),
        ("perl -pi -e s/a/b/ a; perl -Mstrict -ne print b; sed -n 1p c", ["a"]),
        ("cd db && echo x > a", ["db/a"]),
        ("(cd /tmp; echo x > a); echo x >| b", ["/tmp/a", "b"]),
        ("cd db; bash -c 'echo x > a'", ["db/a"]),
        ("cp a b; cp c db/; git mv d e; rm f", ["b", "d", "db/c", "e"]),
        ('echo x > "$TMPDIR/a"; echo x > $HOME/b; cd "$(mktemp -d)"; echo x > c', ["~/b"]),
    ],
)
def test_the_files_that_a_line_writes(line, files):
    assert sorted(files_written_by(line)) == files


@given(st.text("ab *'\"$()`<>&|;\n\\{}[]=-\0é", max_size=40), st.text("ab *{},[]/'", max_size=12))
def test_no_line_or_pattern_raises(line, pattern):
    assert matching([pattern], line) in ([], [pattern])
    assert all(files_written_by(f"cd {line}; mv {line} -t {line}", or_removed=True))
    assert covers([pattern], line) in (True, False)

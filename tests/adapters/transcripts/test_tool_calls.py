import pytest

from spacekeeper.adapters.transcripts.shell import runs_our_program


@pytest.mark.parametrize(
    "command",
    [
        "spacekeeper memory search tabs | head",
        "cd /work && SPACEKEEPER_SPACE=/team .venv/bin/spacekeeper brief",
        "/usr/bin/python3.12 -m spacekeeper brief",
        "timeout 10 uv run spacekeeper brief",
        "bash -lc 'ls; spacekeeper brief'",
        'echo "$(spacekeeper brief)"',
        r'& "C:\Program Files\Spacekeeper\spacekeeper.exe" brief',
    ],
)
def test_commands_that_run_it(command):
    assert runs_our_program(command)


@pytest.mark.parametrize(
    "command",
    [
        "cd ~/code/spacekeeper && pytest",
        "grep -r spacekeeper .",
        "git commit -m 'Fix; spacekeeper starts'",
        "FOLDER=/code/spacekeeper make",
        "spacekeeper-old brief",
    ],
)
def test_commands_that_only_name_it(command):
    assert not runs_our_program(command)

"""Three clones mix edits, syncs, damage, repair, restores and wrong clocks.

Every text is a marker of its own. One that was acknowledged may go only by the deed of a person
who saw it, or with a replaced disk. A private one is in no object of the remote.
"""

import os
import tempfile
from pathlib import Path

import pytest

from tests.support.clones.sequence import play, steps_of
from tests.support.clones.world import build
from tests.support.scripted_model import ScriptedModel

SEQUENCES, QUICK, CHUNK = 2000, 10, 25
IN_MEMORY = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None


def chunk(first, count, mode, *marks):
    name = f"{first:04}-{first + count - 1:04} {mode}"
    return pytest.param(range(first, first + count), mode, id=name, marks=marks)


@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("seeds", "mode"),
    [
        chunk(SEQUENCES, QUICK, "automatic"),
        pytest.param([420, 599, 1001, 1919], "manual", id="half of a move is refused"),
        pytest.param([12, 130], "automatic", id="a refused file comes once its way is clear"),
        pytest.param([19, 268], "automatic", id="a conflict's file goes before it is sent"),
        pytest.param([1895], "manual", id="a restore forgets what was held back"),
        pytest.param([505], "automatic", id="a fetch meets one file of a lost folder"),
        pytest.param([918], "manual", id="a pack and a ref are emptied"),
        *(
            chunk(first, CHUNK, mode, pytest.mark.slow)
            for mode in ("automatic", "manual")
            for first in range(0, SEQUENCES, CHUNK)
        ),
    ],
)
def test_nothing_is_lost_nothing_leaks_and_all_end_alike(monkeypatch, seeds, mode):
    monkeypatch.setenv("SPACEKEEPER_SYNC", mode)
    monkeypatch.setattr("spacekeeper.services.sync.background.start_detached", lambda *_: None)
    with (
        tempfile.TemporaryDirectory(dir=IN_MEMORY) as scratch,
        ScriptedModel(then={"text": {"memories": []}}) as model,
    ):
        build(folder := Path(scratch).resolve(), model)
        for seed in seeds:
            told = []
            try:
                play(folder, model, steps_of(seed), told, is_automatic=mode == "automatic")
            except Exception as error:
                error.add_note("\n  ".join([f"Seed {seed}:", *told]))
                raise

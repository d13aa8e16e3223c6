import json

import pytest

from spacekeeper.adapters.transcripts.formats import open_transcript


@pytest.fixture
def read(tmp_path):
    """The (speaker, text) pairs in a file of these bytes, or of these records as JSON lines."""

    def read(content):
        if not isinstance(content, bytes):
            content = "".join(json.dumps(record) + "\n" for record in content).encode()
        path = tmp_path / "transcript"
        path.write_bytes(content)
        return [(turn.speaker, turn.text) for turn in open_transcript(path).turns]

    return read

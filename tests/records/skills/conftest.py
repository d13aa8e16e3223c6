import pytest

from tests.support.skills import make_source


@pytest.fixture
def trip(space, tmp_path):
    """The source of a skill that is installed."""
    source = make_source(tmp_path / "sources", files={"run.sh": "#!/bin/sh\necho go\n"})
    space.skills.install(source)
    return source

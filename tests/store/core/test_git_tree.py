"""Our trees must be the ones that git itself would write."""

import os
import subprocess
from datetime import UTC, datetime

from hypothesis import given, settings
from hypothesis import strategies as st

from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.change import Change, Edit, content_hash
from spacekeeper.store.core.commit_message import message_at
from spacekeeper.store.core.history import History

# A folder sorts as if its name ended in a slash, which lies between "." and "0".
PATHS = st.sampled_from(["a", "a/b", "a/b/c", "a.b", "a0", "a b/é", "a-b/c", "B", "界"])
STATES = st.dictionaries(PATHS, st.booleans()).map(
    lambda files: {p: bit for p, bit in files.items() if not any(f"{p}/" in o for o in files)}
)


@settings(max_examples=25)
@given(st.lists(STATES, min_size=2, max_size=4))
def test_any_sequence_of_states_gives_gits_own_trees(tmp_path_factory, states):
    history = History(tmp_path_factory.mktemp("history"))
    history.create()

    def git(*words, given=""):
        command = ["git", f"--git-dir={history.folder}", *words]
        environment = os.environ | {"GIT_INDEX_FILE": str(history.folder / "scratch")}
        return subprocess.check_output(command, input=given.encode(), env=environment).decode()

    for before, after in zip([{}, *states], states, strict=False):
        edits = [Edit(path, b"x", executable=bit) for path, bit in after.items()]
        edits += [Edit(path, None) for path in before if path not in after]
        change = Change(SUPERVISOR, "test", "Test", tuple(edits))
        history.move_heads(history.prepare(change, message_at(change, datetime.now(UTC))))
        git("read-tree", "--empty")
        blob = content_hash(b"x")
        rows = (f"{100755 if bit else 100644} {blob}\t{path}\n" for path, bit in after.items())
        git("update-index", "--index-info", given="".join(rows))
        assert git("rev-parse", "space^{tree}") == git("write-tree")
    git("fsck", "--strict")
    history.close()

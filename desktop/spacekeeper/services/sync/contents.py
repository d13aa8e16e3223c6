"""Files' contents by hash, wherever they are: in history, in the mirror, or just merged."""

from spacekeeper.store.core.change import content_hash
from spacekeeper.store.core.git_tree import FILE, TreeFile
from spacekeeper.store.core.history import History
from spacekeeper.store.core.trees import Trees


class ContentsByHash:
    def __init__(self, local: History, mirror: History | None = None) -> None:
        self._repositories = (local, mirror or local)
        self._made: dict[str, bytes] = {}
        self.trees = Trees(self._by_hash, sharing=local.trees)
        if mirror:
            # The two hold much the same trees, so each is parsed once for both.
            mirror.trees = self.trees

    def read(self, file: TreeFile | None) -> bytes | None:
        return self._by_hash(file.hash) if file else None

    def has(self, file: TreeFile) -> bool:
        return file.hash in self._made or any(r.has(file.hash) for r in self._repositories)

    def size(self, file: TreeFile) -> int:
        if file.hash in self._made:
            return len(self._made[file.hash])
        if not self.has(file):
            return len(self._by_hash(file.hash))  # It raises, and names the damage.
        return self._holder(file.hash).repository.odb.read_header(file.hash)[1]

    def add(self, content: bytes | None, mode: int = FILE) -> TreeFile | None:
        if content is None:
            return None
        file = TreeFile(content_hash(content), mode)
        self._made[file.hash] = content
        return file

    def _by_hash(self, object_id: str) -> bytes:
        made = self._made.get(object_id)
        return self._holder(object_id).content(object_id) if made is None else made

    def _holder(self, object_id: str) -> History:
        local, mirror = self._repositories
        return local if local.has(object_id) else mirror

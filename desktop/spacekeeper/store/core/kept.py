"""Copies of outside edits that were put back, in `.space/kept/`."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system import clock
from spacekeeper.base.system.disk import write_atomically
from spacekeeper.base.system.state_files import read_state
from spacekeeper.base.text.codec import encode
from spacekeeper.store.core.change import Problem
from spacekeeper.store.core.paths import PRIVATE_FOLDER


class KeptCopies:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._folder = root / PRIVATE_FOLDER / "kept"

    def copy(self, path: str, masked_content: bytes) -> str:
        """Keep the content, and answer with where it is."""
        name = f"{clock.now():%Y%m%d-%H%M%S}-{os.urandom(2).hex()}-{PurePosixPath(path).name}"
        write_atomically(self._folder / name, masked_content)
        return (self._folder / name).relative_to(self._root).as_posix()

    def report(self, code: str, path: str, message: str) -> None:
        """Raise a problem that stands until a person dismisses it."""
        problem = Problem(code, path, message, os.urandom(4).hex())
        write_atomically(self._file(problem.id), json.dumps(problem._asdict()).encode())

    def put_back(self, path: str, masked_content: bytes | None, detail: str = "") -> None:
        if masked_content is None:
            message = "Another program deleted it, and it was put back."
        else:
            copy = self.copy(path, masked_content)
            message = f"Another program changed it{detail}. It was put back; the edit is in {copy}."
        self.report("put_back", path, message)

    def refused(
        self,
        agent: str,
        contents: Mapping[str, bytes | None],
        error: SpaceError,
        mask: Callable[[bytes], bytes],
    ) -> None:
        """An agent's own write that the rules would not take, by path."""
        copies = [self.copy(path, mask(data)) for path, data in contents.items() if data]
        where = f" Its edit is in {', '.join(copies)}." if copies else ""
        message = f"The agent {agent} changed it, and that was undone. {error.message}{where}"
        path, message = (mask(encode(t)).decode() for t in (min(contents), message))
        self.report("put_back", path, message)

    def mask_again(self, mask: Callable[[bytes], bytes]) -> None:
        for file in filter(Path.is_file, self._folder.glob("*")):
            write_atomically(file, mask(file.read_bytes()))

    def problems(self) -> list[Problem]:
        files = sorted((self._folder / "problems").glob("*.json"))
        loss = "It told of a problem, such as an edit that was put back: see .space/kept/."
        found = (read_state(file, lambda row: Problem(**row), loss) for file in files)
        return list(filter(None, found))

    def dismiss(self, problem_id: str) -> None:
        if problem_id not in {problem.id for problem in self.problems()}:
            raise SpaceError("not_found", f"There is no problem {problem_id!r} to dismiss.")
        self._file(problem_id).unlink()

    def _file(self, problem_id: str) -> Path:
        return self._folder / "problems" / f"{problem_id}.json"

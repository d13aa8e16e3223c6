"""`space.meaning`: searching by meaning where the model is there, and keeping its vectors."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from spacekeeper.adapters.models import embedder
from spacekeeper.adapters.models.base import Progress
from spacekeeper.adapters.models.downloads import HubFile, download
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.program import start_detached
from spacekeeper.base.text.corpus import Corpus, Scored
from spacekeeper.base.text.lines import counted
from spacekeeper.records.memory import table as memory_table
from spacekeeper.store.core.store import Store

if TYPE_CHECKING:
    from spacekeeper.store.search.vectors import Table, Vectors

# A search encodes this many new texts itself. More are left to a process in the background.
_MOST_AT_A_SEARCH, _MOST_AT_A_PROMPT, _BATCH = 16, 128, 64
_AFTER_LATIN = "\u0250"
_NO_MODEL = (
    "Only words were searched: `spacekeeper index --download` fetches the model for meaning."
)


class Meaning:
    def __init__(
        self, store: Store, corpora: Sequence[Callable[[], AbstractContextManager[Corpus]]]
    ) -> None:
        """Each of `corpora` opens one that is searched beside the memories."""
        self._store = store
        self._corpora = [*corpora]
        self._corpora.insert(0, lambda: nullcontext(memory_table.corpus(store.cache)))
        self.note = ""  # Why the last search went by words, in whole or in part.

    @property
    def kind(self) -> str:
        """A root goes by the setting of the space that it is reached from."""
        return (self._store.roots.reached_from or self._store).settings.text("search.meaning")

    def missing_files(self) -> list[HubFile]:
        return [file for file in embedder.KINDS.get(self.kind, ()) if not file.is_downloaded]

    def is_available(self) -> bool:
        return self.kind in embedder.KINDS and not self.missing_files()

    def download(self, progress: Progress | None = None) -> None:
        download(self.missing_files(), progress)

    def rank(self, corpus: Corpus, query: str, by_words: Scored, limit: int) -> list[int]:
        self.note = _NO_MODEL if self.missing_files() else ""
        if self.is_available() and limit and self._can_read(query):
            try:
                return self._rank(corpus, query, by_words, limit)
            except SpaceError as error:
                self.note = f"Only words were searched. {error.message}"
        return [number for number, _ in by_words[:limit]]

    def closeness(
        self, corpus: Corpus, texts: Mapping[str, Sequence[int]]
    ) -> dict[str, dict[int, float]]:
        """Of each text that can be read, to its nearest entries and to those given with it."""
        if not (readable := self.is_available() and [*filter(self._can_read, texts)]):
            return {}
        from spacekeeper.store.search.rank import closeness

        with suppress(SpaceError, sqlite3.OperationalError), self._vectors() as vectors:
            table, tokens = (
                self._caught_up(vectors, corpus, _MOST_AT_A_PROMPT),
                embedder.shared(self.kind).tokens,
            )
            signs = partial(vectors.signs, corpus.name)
            return {
                t: closeness(table, tokens(t), texts[t], signs, corpus.allowed) for t in readable
            }
        return {}

    def fill(self, progress: Progress = lambda _done, _total: None) -> int:
        """Encode all that has no vector yet, and say how many that were."""
        done = 0
        if self.is_available():
            with self._filling(), self._vectors() as vectors:
                for opened in self._corpora:
                    with opened() as corpus:
                        done += self._fill(vectors, corpus, progress)
        return done

    def full_table(self, corpus: Corpus) -> "Table":
        with self._filling(), self._vectors() as vectors:
            self._fill(vectors, corpus, lambda _done, _total: None)
            return vectors.table(corpus)

    def is_filling(self) -> bool:
        try:
            with self._filling(patience=0):
                return False
        except TimeoutError:
            return True

    def _can_read(self, query: str) -> bool:
        """To the English model, all texts in another script are alike."""
        letters = [letter for letter in query if letter.isalpha()]
        latin = sum(letter < _AFTER_LATIN for letter in letters)
        return bool(letters) and (self.kind != "english" or 2 * latin > len(letters))

    def _rank(self, corpus: Corpus, query: str, by_words: Scored, limit: int) -> list[int]:
        from spacekeeper.store.search.rank import rank

        with self._vectors() as vectors:
            table = self._caught_up(vectors, corpus, _MOST_AT_A_SEARCH)
            if not table.rows:
                return [number for number, _ in by_words[:limit]]
            asked = embedder.shared(self.kind).tokens(query)
            ranked = rank(
                table, asked, by_words, partial(vectors.signs, corpus.name), corpus.allowed
            )
        if len(query.split()) == 1:  # A name or a code: the texts that hold it come first.
            holders = dict(by_words)
            ranked.sort(key=lambda number: number not in holders)
        return ranked[:limit]

    def _caught_up(self, vectors: "Vectors", corpus: Corpus, most: int) -> "Table":
        table = vectors.table(corpus)
        if len(table.missing) > most:
            waiting = counted(len(table.missing), "text")
            self.note = f"{waiting} can be found only by words until indexing has caught up."
            if not self.is_filling():
                with suppress(OSError):
                    words = ("index", "--background", f"--space={self._store.root}")
                    start_detached(words, self._store.root.anchor)
        elif table.missing:
            self._fill(vectors, corpus, lambda _done, _total: None)
            table = vectors.table(corpus)
        return table

    def _fill(self, vectors: "Vectors", corpus: Corpus, progress: Progress) -> int:
        table, encode = vectors.table(corpus), embedder.shared(self.kind).tokens
        numbers, done = iter(table.missing), 0
        while (batch := list(islice(numbers, _BATCH))) and self._store.private.is_dir():
            # With its key of now, as a number may have come to stand for another text.
            texts = filter(None, map(corpus.text, batch))
            vectors.add(corpus.name, [(key, encode(text)) for key, text in texts])
            progress(done := done + len(batch), len(table.missing))
        return done

    def _vectors(self) -> "closing[Vectors]":
        from spacekeeper.store.search.vectors import Vectors

        return closing(Vectors(self._store.cache.folder / f"vectors-1-{self.kind}.sqlite"))

    @contextmanager
    def _filling(self, patience: float = -1) -> Iterator[None]:
        import filelock

        with filelock.FileLock(self._store.cache.folder / "vectors.lock", patience):
            yield

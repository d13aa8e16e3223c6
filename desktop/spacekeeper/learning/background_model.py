"""The space's background model: choosing it, fetching it, and trying it out."""

import time
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, cast

from spacekeeper.agents.conversation import Turn
from spacekeeper.errors import SpaceError
from spacekeeper.learning.jobs import Jobs
from spacekeeper.learning.lessons import Record, lessons_in, records
from spacekeeper.learning.reader import Lessons, Reader
from spacekeeper.models import catalog, embedder, keys, local
from spacekeeper.models.base import ModelChoice, ModelError, ModelKind, Progress
from spacekeeper.models.downloads import HubFile, download
from spacekeeper.store.actors import SUPERVISOR, Actor
from spacekeeper.store.change import Outcome
from spacekeeper.store.config import MODEL_KEYS, Config
from spacekeeper.store.store import Store

if TYPE_CHECKING:
    from spacekeeper.learning.exam import Marks

CHARACTERS_PER_TOKEN = 4
_EXAM_JOB = 3000  # Characters, with the instructions.
_SMALL_MODEL = 1_500_000_000  # Bytes. One this small copies the transcript when asked to read it.
_TRIAL = (
    Turn("person", "Rename the helper. We always run the linter before we open a pull request."),
    Turn("assistant", "I renamed it and ran the linter."),
)


@dataclass(frozen=True)
class Trial:
    model: str
    seconds: float
    tokens: int
    found: tuple[str, ...]
    warning: str


class BackgroundModel:
    def __init__(self, store: Store, config: Config, jobs: Jobs) -> None:
        self._store = store
        self._config = config
        self._jobs = jobs

    @property
    def choice(self) -> ModelChoice | None:
        kind, url, name, file = map(self._store.settings.text, MODEL_KEYS)
        return ModelChoice(cast(ModelKind, kind), url, name, file) if kind else None

    @property
    def label(self) -> str:
        return catalog.describe(self.choice) if self.choice else ""

    def set(self, choice: ModelChoice | None, key: str = "") -> Outcome:
        """Choosing a model trusts it, and gives the jobs that failed another try."""
        self._store.actor.require_person("choose the background model")
        choice = catalog.validate(choice) if choice else None
        if choice and key:
            if choice.kind in catalog.OWN_AGENTS:
                raise SpaceError("bad_model", "An agent uses its own login, and takes no key.")
            keys.save_key(choice, key)
        values = asdict(choice).values() if choice else [""] * len(MODEL_KEYS)
        reason = f"Set the background model: {catalog.describe(choice) if choice else 'none'}"
        outcome = self._config.set_many(dict(zip(MODEL_KEYS, values, strict=True)), reason)
        for job in self._jobs.list():
            if job.reading == "failed":
                self._jobs.retry(job.id)
        return Outcome("applied", choice.kind if choice else "none", outcome.revision)

    def trust(self) -> None:
        self._config.trust_model()

    def missing_files(self) -> list[HubFile]:
        choice = self.choice
        needed = {
            ModelChoice("builtin"): embedder.FILES,
            ModelChoice("local"): [local.DEFAULT_MODEL],
        }
        files = needed.get(ModelChoice(choice.kind, file=choice.file), []) if choice else []
        return [file for file in files if not file.is_downloaded]

    def download(self, progress: Progress | None = None) -> None:
        if files := self.missing_files():
            download(files, progress)

    def obstacle(self) -> SpaceError | None:
        """Why the model cannot be asked, if it cannot."""
        if self.choice is None:
            return SpaceError("no_model", "This space has no background model yet.")
        if not self._config.is_model_trusted():
            where = self.choice.url or self.choice.file or self.label
            return SpaceError(
                "untrusted",
                f"The model ({self.label}) was set outside this app. Nothing is sent to "
                f"{where} until you trust it.",
            )
        if self.choice.kind == "local" and self.missing_files():
            return SpaceError(
                "not_downloaded", f"{local.DEFAULT_MODEL_NAME} is not downloaded yet."
            )
        agent = catalog.OWN_AGENTS.get(self.choice.kind)
        return agent.missing() if agent else None

    @property
    def actor(self) -> Actor:
        """The author of what it proposes."""
        choice = self.choice
        return Actor.agent(choice.name or f"{choice.kind}-model") if choice else SUPERVISOR

    def require_allowance(self, characters: int, then: str = "Try again") -> None:
        if self._store.settings.text("model.kind") == "builtin":
            return
        cap, spent = self._store.settings.number("model.daily_tokens"), self._jobs.tokens_today()
        if spent + characters // CHARACTERS_PER_TOKEN >= cap:
            raise SpaceError(
                "daily_cap",
                f"Reading on would pass the daily cap of {cap:,} tokens ({spent:,} are spent). "
                f"{then} tomorrow, or when the cap is raised.",
            )

    def spend(self, tokens: int) -> None:
        self._jobs.spend(tokens)

    def open_reader(self, time: str = "", *, is_taught: bool = True) -> Reader:
        """`time` is when the job was done."""
        if obstacle := self.obstacle():
            raise obstacle
        assert self.choice
        taught = lessons_in(self._store) if is_taught else Lessons()
        if self.choice.kind == "builtin":
            from spacekeeper.learning.builtin.reader import BuiltinReader

            self.download()
            return BuiltinReader(rejected=taught.rejected)
        from spacekeeper.learning.language_reader import LanguageReader
        from spacekeeper.learning.question_reader import QuestionReader

        model, day = catalog.open_language_model(self.choice), date.today()
        with suppress(ValueError):
            day = date.fromisoformat(time[:10])
        if self._asks_questions(self.choice):
            return QuestionReader(model, taught)
        return LanguageReader(model, lambda: day, taught)

    def exam(self) -> "Marks":
        from spacekeeper.learning.exam import sit

        self._store.actor.require_person("test a model")
        with closing(self.open_reader(is_taught=False)) as reader:
            return sit(reader, lambda: self.require_allowance(_EXAM_JOB), self.spend)

    def records(self) -> list[Record]:
        return records(self._store)

    def _asks_questions(self, choice: ModelChoice) -> bool:
        if (method := self._store.settings.text("model.method")) != "auto":
            return method == "questions"
        return bool(choice.file) and Path(choice.file).stat().st_size < _SMALL_MODEL

    def test(self) -> Trial:
        """Have it read two lines that hold one fact. It raises if the model cannot be reached."""
        start = time.monotonic()
        with closing(self.open_reader(is_taught=False)) as reader:
            try:
                reading = reader.read(_TRIAL, lambda _text: ())
                tokens, found = reading.tokens, tuple(c.text for c in reading.candidates)
                warning = "" if found else "It answered, but missed the fact in the sample job."
            except ModelError as error:
                if error.code != "malformed_reply" or not error.tokens:
                    raise
                tokens, found = error.tokens, ()
                warning = f"It answered, but not in a form that can be used. {error.message}"
        self._jobs.spend(tokens)
        mask = self._store.gate().mask
        return Trial(self.label, time.monotonic() - start, tokens, tuple(map(mask, found)), warning)

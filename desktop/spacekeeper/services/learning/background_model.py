"""The space's background model: choosing it, fetching it, and trying it out."""

import time
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, dataclass
from datetime import date
from typing import TYPE_CHECKING

from spacekeeper.adapters.models import catalog, embedder, keys, local
from spacekeeper.adapters.models.addresses import address_of
from spacekeeper.adapters.models.base import ModelChoice, ModelError, Progress
from spacekeeper.adapters.models.downloads import HubFile, download
from spacekeeper.adapters.models.kinds import KINDS_WITH_KEYS, OWN_AGENTS
from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.keychain import NO_KEYRING
from spacekeeper.records.jobs.jobs import Jobs
from spacekeeper.services.learning import stoppage
from spacekeeper.services.learning.asker import Asker
from spacekeeper.services.learning.parts import Part
from spacekeeper.services.learning.reader import Reader, Reviews
from spacekeeper.services.learning.reviews import ReviewTally, records, reviews_in
from spacekeeper.store.care.config import MODEL_KEYS, Config
from spacekeeper.store.core.actors import SUPERVISOR, Actor
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.store import Store

if TYPE_CHECKING:
    from spacekeeper.services.learning.exam import Marks

CHARACTERS_PER_TOKEN = 4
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


@dataclass(frozen=True)
class JobWatch:
    """The job that requests are made for, which is charged their tokens."""

    job_id: str = ""
    before_request: Callable[[], object] = lambda: None  # It forbids the request by raising.
    on_retry: Callable[[ModelError], object] = lambda _error: None


_NO_JOB = JobWatch()


class BackgroundModel:
    def __init__(self, store: Store, config: Config, jobs: Jobs) -> None:
        self._store = store
        self._config = config
        self._jobs = jobs

    @property
    def choice(self) -> ModelChoice | None:
        kind, url, name, file = map(self._store.settings.text, MODEL_KEYS)
        return ModelChoice(kind, url, name, file) if kind else None

    @property
    def label(self) -> str:
        return catalog.describe(self.choice) if self.choice else ""

    def set(self, choice: ModelChoice | None, key: str = "") -> Outcome:
        """Choosing a model trusts it, and gives the jobs that failed another try."""
        self._store.actor.require_person("choose the background model")
        choice = catalog.validate(choice) if choice else None
        if choice and key:
            if choice.kind in OWN_AGENTS:
                raise SpaceError("bad_model", "An agent uses its own login, and takes no key.")
            keys.save_key(choice, key)
        values = asdict(choice).values() if choice else [""] * len(MODEL_KEYS)
        reason = f"Set the background model: {catalog.describe(choice) if choice else 'none'}"
        outcome = self._config.set_many(dict(zip(MODEL_KEYS, values, strict=True)), reason)
        self.try_again()
        return Outcome("applied", choice.kind if choice else "none", outcome.revision)

    def forget_key(self, choice: ModelChoice | None = None) -> str:
        """Remove the key saved for a model's address, by default the chosen one's, and say so."""
        self._store.actor.require_person("remove a key")
        choice = choice or self.choice
        if choice is None or choice.kind not in KINDS_WITH_KEYS:
            raise SpaceError("not_found", "This model takes no key. Give the key's address.")
        address = address_of(choice)
        if not keys.forget_key(choice):
            raise SpaceError("not_found", f"No key is saved for {address}.")
        rest = " One from an environment variable is still used." if keys.find_key(choice) else ""
        return f"Removed the key for {address}.{rest}"

    def trust(self) -> None:
        self._config.trust_model()
        stoppage.clear(self._store.root)

    def try_again(self) -> None:
        """Forget why reading stopped, and put the jobs that failed back in the queue."""
        self._store.actor.require_person("retry the jobs")
        stoppage.clear(self._store.root)
        for job in self._jobs.list():
            if job.reading == "failed":
                self._jobs.retry(job.id)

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

    def obstacles(self) -> list[SpaceError]:
        """Everything that keeps jobs from being read."""
        missing = (SpaceError(NO_KEYRING, s.message) for s in self._store.own_secrets.missing())
        found = [*missing, self.obstacle()]
        if not self._store.settings.switch("memory.save_after_job"):
            found.append(SpaceError("switched_off", "“Save memories after a job” is switched off."))
        return [obstacle for obstacle in found if obstacle]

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
        agent = OWN_AGENTS.get(self.choice.kind)
        return agent.load().missing() if agent else None

    @property
    def actor(self) -> Actor:
        """The author of what it proposes."""
        choice = self.choice
        return Actor.agent(choice.name or f"{choice.kind}-model") if choice else SUPERVISOR

    def open_asker(self, watch: JobWatch = _NO_JOB) -> Asker:
        """The chosen language model. Close it afterwards."""
        choice = self._usable_choice()

        def allow(characters: int) -> None:
            watch.before_request()
            self._require_allowance(characters, "It goes on" if watch.job_id else "Try again")

        return Asker(
            catalog.open_language_model(choice),
            masker=lambda: self._store.gate().mask,
            allow=allow,
            spend=lambda tokens: self._jobs.spend(tokens, watch.job_id),
            on_retry=watch.on_retry,
        )

    def open_reader(
        self, time: str = "", watch: JobWatch = _NO_JOB, *, is_taught: bool = True
    ) -> Reader:
        """`time` is when the job was done."""
        choice = self._usable_choice()
        taught = reviews_in(self._store) if is_taught else Reviews()
        if choice.kind == "builtin":
            from spacekeeper.services.learning.builtin.reader import BuiltinReader

            self.download()
            return BuiltinReader(embedder.shared("english"), rejected=taught.rejected)
        from spacekeeper.services.learning.language_reader import LanguageReader

        day = date.today()
        with suppress(ValueError):
            day = date.fromisoformat(time[:10])
        return LanguageReader(self.open_asker(watch), lambda: day, taught)

    def exam(self) -> "Marks":
        from spacekeeper.services.learning.exam import sit

        self._store.actor.require_person("test a model")
        with closing(self.open_reader(is_taught=False)) as reader:
            return sit(reader)

    def records(self) -> list[ReviewTally]:
        return records(self._store)

    def test(self) -> Trial:
        """Have it read two lines that hold one fact. It raises if the model cannot be reached."""
        start = time.monotonic()
        with closing(self.open_reader(is_taught=False)) as reader:
            try:
                reading = reader.read(Part.of(_TRIAL), lambda _text: ())
                found = tuple(c.text for c in reading.candidates)
                warning = "" if found else "It answered, but missed the fact in the sample job."
            except ModelError as error:
                if error.code != "malformed_reply":
                    raise
                found = ()
                warning = f"It answered, but not in a form that can be used. {error.message}"
        tokens = reader.model.tokens if reader.model else 0
        mask = self._store.gate().mask
        return Trial(self.label, time.monotonic() - start, tokens, tuple(map(mask, found)), warning)

    def _usable_choice(self) -> ModelChoice:
        if obstacle := self.obstacle():
            raise obstacle
        assert self.choice
        return self.choice

    def _require_allowance(self, characters: int, then: str) -> None:
        cap, spent = self._store.settings.number("model.daily_tokens"), self._jobs.tokens_today()
        if spent + characters // CHARACTERS_PER_TOKEN >= cap:
            raise SpaceError(
                "daily_cap",
                f"Reading on would pass the daily cap of {cap:,} tokens ({spent:,} are spent). "
                f"{then} tomorrow, or when the cap is raised.",
            )

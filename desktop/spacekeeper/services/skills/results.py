"""What a trial found, and keeping that on this machine with its proposal or its skill."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from spacekeeper.base.system.disk import keep_private, write_atomically
from spacekeeper.base.system.state_files import read_state
from spacekeeper.base.text.lines import counted
from spacekeeper.base.text.plain_data import plain
from spacekeeper.store.core.store import Store

_FOLDER = "trials"
_MOST_KEPT = 200  # Files, and results in each.
_LOSS = "It held the results of trying a skill. Try the skill again."


class Grade(NamedTuple):
    text: str
    passed: bool | None  # None where the model's quote is not in the result.
    quote: str


@dataclass(frozen=True)
class Run:
    """One side of one case."""

    reply: str = ""
    files: tuple[str, ...] = ()  # Those that it made or changed.
    seconds: float = 0
    tokens: int = 0
    texts: dict[str, str] = field(default_factory=dict)  # The start of the files that are text.
    error: str = ""
    refused: tuple[str, ...] = ()  # What it asked to do, and was not allowed.
    loaded: bool = False  # The agent chose the skill by itself.
    grades: tuple[Grade, ...] = ()

    @property
    def passed(self) -> bool | None:
        """None until every assertion is known to hold, or one is known not to."""
        verdicts = {grade.passed for grade in self.grades}
        return False if False in verdicts else True if verdicts == {True} else None

    @property
    def facts(self) -> str:
        said = [f"{self.seconds:.1f} s", counted(self.tokens, "token") if self.tokens else ""]
        if self.grades:
            held = sum(grade.passed is True for grade in self.grades)
            said.append(f"{held} of {counted(len(self.grades), 'assertion')} held")
        return " · ".join(filter(None, said))


@dataclass(frozen=True)
class Result:
    """One case, run once."""

    id: str
    prompt: str
    agent: str
    time: str
    state: str  # Of the texts that were tried.
    before: Run | None  # None where a trigger request has no earlier text to compare with.
    after: Run
    expected: str = ""
    assertions: tuple[str, ...] = ()
    should_trigger: bool | None = None
    verdict: str = ""  # The person's: "before", "same" or "after".

    @property
    def awaits_grades(self) -> bool:
        runs = (run for run in (self.before, self.after) if run)
        return bool(self.assertions) and any(not (run.grades or run.error) for run in runs)


class Results:
    def __init__(self, store: Store, key: str) -> None:
        self._store = store
        self._folder = store.private / _FOLDER
        self._file = self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"

    def read(self) -> list[Result]:
        """Oldest first."""
        return read_state(self._file, lambda rows: [*map(_result, rows)], _LOSS) or []

    def put(self, result: Result) -> None:
        with self._store.writing():
            kept = [*({old.id: old for old in self.read()} | {result.id: result}).values()]
            keep_private(self._folder)
            content = json.dumps([asdict(each) for each in kept[-_MOST_KEPT:]]).encode()
            write_atomically(self._file, content, private=True)
            for file in sorted(self._folder.glob("*.json"), key=_age)[:-_MOST_KEPT]:
                file.unlink()


def mask_results(store: Store) -> None:
    """For a secret that was named after a run had repeated it."""
    for file in (store.private / _FOLDER).glob("*.json"):
        masked = read_state(file, lambda rows: plain(rows, store.own_secrets.mask), _LOSS)
        if masked is not None:
            write_atomically(file, json.dumps(masked).encode(), private=True)


def summary(results: list[Result], titles: tuple[str, str]) -> str:
    """It counts what was seen, and claims no more."""
    compared = [result for result in results if result.should_trigger is None]
    asked = [result for result in results if result.should_trigger is not None]
    verdicts = [result.verdict for result in compared if result.verdict]
    said = []
    for title, side in zip(titles, ("before", "after"), strict=True):
        runs: list[Run] = [getattr(result, side) for result in compared]
        graded = [run for run in runs if run.grades]
        failed = sum(bool(run.error) for result in results if (run := getattr(result, side)))
        facts = [f"passed {sum(r.passed is True for r in graded)} of {len(graded)}"] * bool(graded)
        picks = verdicts.count(side)
        facts += [f"your pick in {picks} of {len(verdicts)}"] * bool(picks)
        tried = ((r.should_trigger, run) for r in asked if (run := getattr(r, side)))
        right = [run.loaded == should for should, run in tried if not run.error]
        facts += [f"triggered as it should in {sum(right)} of {len(right)}"] * bool(right)
        facts += [f"{counted(failed, 'run')} did not finish"] * bool(failed)
        said += [f"{title}: {', '.join(facts)}."] * bool(facts)
    if same := verdicts.count("same"):
        said.append(f"You saw no difference in {same} of {len(verdicts)}.")
    if len({(r.prompt, r.should_trigger) for r in results}) == len(results):
        return " ".join([*said, "One run of each side is an example, not a proof."])
    return " ".join([*said, "These runs are examples, not a proof."])


def _age(file: Path) -> float:
    return file.stat().st_mtime


def _result(row: Any) -> Result:
    runs = {side: row[side] and _run(row[side]) for side in ("before", "after")}
    return Result(**row | runs | {"assertions": tuple(row["assertions"])})


def _run(row: Any) -> Run:
    lists: Any = {key: tuple(row[key]) for key in ("files", "refused")}
    return Run(**row | lists | {"grades": tuple(Grade(*grade) for grade in row["grades"])})

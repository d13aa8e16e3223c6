"""What a language model can learn for skills: a person's correction, or a repeated procedure."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from spacekeeper.adapters.models.failures import HOLDS
from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.codec import decode, decode_exactly, encode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import one_line, shorten
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.records.jobs.jobs import Job, Jobs
from spacekeeper.records.skills.hidden import has_invisible
from spacekeeper.records.skills.joining import submit_joined, waiting_from
from spacekeeper.records.skills.names import require_name
from spacekeeper.records.skills.soundness import require_sound
from spacekeeper.services.learning.asker import Asker, data_line
from spacekeeper.services.learning.language_reader import line_for
from spacekeeper.services.learning.parts import Part
from spacekeeper.services.learning.quotes import find_source, is_quote
from spacekeeper.services.learning.similarity import overlap
from spacekeeper.services.learning.words import wording
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.change import Change
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.store import Store
from spacekeeper.store.review import table as proposals
from spacekeeper.store.review.inbox import rejected_in
from spacekeeper.store.review.proposal import Evidence, Proposal, Summary

_TEXT = {"type": "string", "maxLength": 1000}
# It is asked as a procedure reaches these counts, so a refusal is not asked again at every job.
_REPEATS = (3, 6, 12)
_ALIKE, _LEAST_STEPS, _MOST_JOBS = 0.6, 2, 4


def _record(**properties: Mapping[str, Any]) -> dict[str, Any]:
    required = list(properties)
    return {
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": False,
    }


_CHANGES = _record(
    changes={"type": "array", "maxItems": 3, "items": _record(quote=_TEXT, old=_TEXT, new=_TEXT)}
)
_SKILL = _record(
    name=_TEXT, description=_TEXT, steps={"type": "array", "maxItems": 15, "items": _TEXT}
)


class SkillLessons:
    def __init__(self, store: Store, jobs: Jobs, actor: Actor, model: Asker) -> None:
        self._store, self._jobs, self._actor = store, jobs, actor
        self._model, self._room = model, model.part_size

    def from_part(self, job: Job, part: Part) -> Iterator[Proposal | Dropped]:
        for name in job.skills:
            yield from self._attempt(f"A change to {name}", self._corrections(job, name, part))
        if not job.skills and not part.earlier:
            yield from self._attempt("A new skill", self._procedure(job))

    def _attempt(
        self, what: str, steps: Iterator[Proposal | Dropped]
    ) -> Iterator[Proposal | Dropped]:
        try:
            yield from steps
        except SpaceError as error:
            if error.code in HOLDS:
                raise
            yield Dropped(what, self._store.gate().mask(error.message))

    def _corrections(self, job: Job, name: str, part: Part) -> Iterator[Proposal | Dropped]:
        path = f"skills/{name}/{SKILL_FILE}"
        # A correction answers something, so it is not the job's first turn.
        is_answered = any(turn.speaker == "person" for turn in part.pieces[not part.earlier :])
        if not (is_answered and (content := self._store.read(path))):
            return
        body = Document.parse(decode(content)).text
        skill = data_line(name=name, text=body[: self._room // 2])
        said = _fit(
            [turn for turn in (*part.earlier, *part.pieces) if not turn.command], self._room // 2
        )
        data = f"<skill>\n{skill}\n</skill>\n<transcript>\n{said}\n</transcript>"
        changes = self._answer("correct_skill.md", data, _CHANGES).get("changes", [])[:3]
        results = list(self._changes(job, name, part, changes))
        # Each proposal has taken in the one before it.
        yield from (result for result in results if isinstance(result, Dropped))
        yield from [result for result in results if isinstance(result, Proposal)][-1:]

    def _changes(
        self, job: Job, name: str, part: Part, changes: Sequence[object]
    ) -> Iterator[Proposal | Dropped]:
        path = f"skills/{name}/{SKILL_FILE}"
        for change in changes:
            quote, old, new = (_text(change, key) for key in ("quote", "old", "new"))
            source = find_source(quote, part.context) if is_quote(quote) else None
            document = Document.parse(decode_exactly(self._store.read(path)))
            if not source or source.speaker != "person" or source.pasted:
                yield Dropped(new, "Its quote is not the person's own words.")
            elif old == new or (old and document.text.count(old) != 1):
                yield Dropped(new, "It names no one passage of the skill to change.")
            elif new and not overlap(new, source.quote):
                yield Dropped(new, "Its quote does not support it.")
            else:
                text = document.text.replace(old, new) if old else f"{document.text}\n\n{new}"
                evidence = Evidence(source.quote, "person", job=job.run)
                reason = f"Corrected in “{job.title}”: {shorten(source.quote, 160)}"
                yield from self._file(name, "edit", document.with_text(text), reason, evidence)

    def _procedure(self, job: Job) -> Iterator[Proposal | Dropped]:
        is_a_command = job.request.startswith("/")  # Then it has been written down already.
        if is_a_command or len(wording(job.request).words) < 2:
            return
        alike = [
            other
            for other in self._jobs.list()
            if not other.skills
            and overlap(other.request, job.request) >= _ALIKE
            and overlap(job.request, other.request)
            and other.time <= job.time
        ]
        if len(alike) not in _REPEATS:
            return
        worked = {other.run: self._steps(other) for other in alike[:_MOST_JOBS]}
        if any(sum(t.speaker == "tool" for t in turns) < _LEAST_STEPS for turns in worked.values()):
            return
        room = self._room // len(worked)
        data = "\n".join(
            f"{data_line(job=n)}\n{_fit(t, room)}" for n, t in enumerate(worked.values(), 1)
        )
        answer = self._answer("write_skill.md", f"<jobs>\n{data}\n</jobs>", _SKILL)
        name = _text(answer, "name")
        steps = [one_line(step) for step in answer.get("steps", []) if isinstance(step, str)]
        offered = (*proposals.select(self._store.cache.db), *rejected_in(self._store))
        if not name or len(steps) < _LEAST_STEPS:
            return
        require_name(name)
        if self._store.cache.count(f"skills/{name}", 1) or any(
            p.kind == "skill" and (p.title == name or any(run in p.text for run in worked))
            for p in offered
        ):
            yield Dropped(name, "Such a skill exists, waits, or was rejected before.")
            return
        document = Document.parse("").with_value("name", name)
        document = document.with_value(
            "description", one_line(_text(answer, "description")) or name
        )
        body = f"# {name}\n\n" + "\n".join(f"{n}. {step}" for n, step in enumerate(steps, 1))
        reason = f"The same procedure was followed in {len(alike)} jobs: {', '.join(worked)}"
        yield from self._file(name, "add", document.with_text(body), reason, Evidence(job=job.run))

    def _file(
        self, name: str, action: str, document: Document, reason: str, evidence: Evidence
    ) -> Iterator[Proposal | Dropped]:
        store, content = self._store, encode(str(document))
        with store.writing():
            draft = Draft(store)
            draft.write(f"skills/{name}/{SKILL_FILE}", content)
            require_sound(store, draft)
            change = Change(self._actor, f"skill.{action}", reason, draft.edits)
            summary = Summary("skill", name, name, reason * (action == "add"), evidence)
            waits = action == "add" or has_invisible(content) or store.must_wait(change)
            earlier = waiting_from(store, self._actor, name, evidence.job)
            outcome = submit_joined(store, change, summary, earlier, wait=waits)
        if outcome.status == "proposed":
            yield from proposals.select(store.cache.db, "WHERE id = ?", outcome.id)
        else:
            yield Dropped(reason, f"It was applied at once, as {name} is self-evolving.")

    def _steps(self, job: Job) -> list[Turn]:
        turns = self._jobs.turns(job.id) if job.size else ()
        return [turn for turn in turns if turn.speaker != "injected" and turn.size]

    def _answer(self, prompt: str, data: str, schema: Mapping[str, Any]) -> Mapping[str, Any]:
        system = (RESOURCES / "prompts" / prompt).read_text(encoding="utf-8")
        return self._model.ask(system, data, schema)


def _fit(turns: Sequence[Turn], room: int) -> str:
    """The last turns, each cut to its share."""
    kept = turns[-max(room // 300, 1) :]
    return "\n".join(line_for(_cut(turn, room // len(kept))) for turn in kept)


def _cut(turn: Turn, length: int) -> Turn:
    return replace(turn, text=turn.text[:length], command=turn.command[:length])


def _text(record: object, key: str) -> str:
    value = record.get(key) if isinstance(record, Mapping) else None
    return value.strip() if isinstance(value, str) else ""

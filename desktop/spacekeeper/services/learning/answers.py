"""Answering a question from the space's files, with citations: the built-in agent's work."""

import re
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from spacekeeper.adapters.models.base import ModelError
from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.text.lines import one_line
from spacekeeper.context.files.workspace import Workspace
from spacekeeper.context.recall.passages import Passage, Passages
from spacekeeper.context.recall.readable import Readable
from spacekeeper.services.learning.asker import data_line
from spacekeeper.services.learning.background_model import BackgroundModel
from spacekeeper.services.learning.team_sources import listed
from spacekeeper.store.core.store import Store
from spacekeeper.store.search.fusion import coverage, merged

NOTHING = "I found nothing about that in this space’s files. Try other words, or share a document."
_MOST_SOURCES, _MOST_QUOTED, _LONGEST_MEMORY = 8, 3, 1200
# A further quote must hold nearly as much of the question as the best one.
_NEARLY = 0.7
_FOLLOW_UP_CHARACTERS = 600
_MARK = re.compile(r" ?\[(\d{1,3}(?: ?, ?\d{1,3})*)\](?!\()")
_SCHEMA = {
    "type": "object",
    "properties": {
        "answer": {"type": "string", "maxLength": 2000},
        "sources": {"type": "array", "maxItems": _MOST_SOURCES, "items": {"type": "integer"}},
    },
    "required": ["answer", "sources"],
    "additionalProperties": False,
}


class CitedAnswer(NamedTuple):
    text: str  # Markdown.
    sources: Sequence[Passage]


class Answerer:
    def __init__(self, store: Store, workspace: Workspace, model: BackgroundModel) -> None:
        self._store = store
        self._workspace = workspace
        self._model = model

    def ask(self, question: str, *, context: str = "", earlier: str = "") -> CitedAnswer:
        """`context` is a job's brief and `earlier` its thread, for a language model to read."""
        self._store.gate().check(question, "The question")
        choice, obstacle = self._model.choice, self._model.obstacle()
        asked_for, found = self._sources(question)
        quoted = partial(_quoted, asked_for or _closest(question, found))
        if choice is None or choice.kind == "builtin":
            return quoted()
        if obstacle:
            return quoted(obstacle.message)
        # "And on Fridays?" needs the words before it.
        more = self._sources(earlier[-_FOLLOW_UP_CHARACTERS:])[1] if earlier else []
        sources = list(dict.fromkeys([*asked_for, *found, *more]))[:_MOST_SOURCES]
        if not sources:
            return CitedAnswer(NOTHING, ())
        system = (RESOURCES / "prompts/answer.md").read_text("utf-8")
        try:
            with closing(self._model.open_asker()) as model:
                prompt, sources = _prompt(question, sources, context, earlier, model.part_size)
                reply = model.ask(system, prompt, _SCHEMA)
        except ModelError as error:
            return quoted(f"The background model failed. {error.message}")
        if answered := _cited(reply, sources):
            return answered._replace(text=self._store.gate().mask(answered.text))
        return quoted("The background model gave no answer.")

    def _sources(self, query: str) -> tuple[list[Passage], list[Passage]]:
        """The team's lists that it plainly asks for, and whatever matches it."""
        store, memories = self._store, []
        readable = Readable(store)
        if store.gives_memory:
            for memory in self._workspace.search_memories(query, _MOST_SOURCES):
                body = readable.body(memory.path, _LONGEST_MEMORY)
                text = body.text.rstrip()
                lines = (body.start_line, body.start_line + text.count("\n"))
                name = store.own_secrets.mask(memory.name)
                memories.append(Passage(memory.path, 0, *lines, None, name, text))
        passages = Passages(store).search(query, _MOST_SOURCES)
        lists = list(listed(store, query))
        found = merged(query, [passages, memories, *([each.passage] for each in lists)], _words)
        return [each.passage for each in lists if each.is_asked_for], found[:_MOST_SOURCES]


def _words(passage: Passage) -> str:
    return f"{passage.heading} {passage.text}"


def _closest(question: str, found: Sequence[Passage]) -> list[Passage]:
    shares = [coverage(question, _words(passage)) for passage in found]
    return [p for p, share in zip(found, shares, strict=True) if share >= max(shares) * _NEARLY]


def _quoted(best: Sequence[Passage], why: str = "") -> CitedAnswer:
    """Without a language model, the passages speak for themselves."""
    quotes = [
        "".join(f"> {line}\n" for line in [*_heading(passage), *passage.text.splitlines()])
        + f"\n{passage.citation}"
        for passage in best[:_MOST_QUOTED]
    ]
    opening = "The closest passages in this space’s files:" if quotes else NOTHING
    return CitedAnswer("\n\n".join(filter(None, (why, opening, *quotes))), best[:_MOST_QUOTED])


def _heading(passage: Passage) -> list[str]:
    return [f"**{one_line(passage.heading)}**", ""] if passage.heading else []


def _prompt(
    question: str, sources: Sequence[Passage], context: str, earlier: str, room: int
) -> tuple[str, list[Passage]]:
    """The passages have the first claim on the model's room, then the thread, then the brief."""
    ending = f"# Question\n\n{question[: room // 2]}"
    room, shown, listed = room - len(ending), list[Passage](), ""
    for number, passage in enumerate(sources, 1):
        entry = {"number": number, "from": passage.path, "heading": passage.heading}
        line = data_line(**entry, text=passage.text) + "\n"
        if len(line) <= room or not shown:
            room, listed = room - len(line), listed + line
            shown.append(passage)
        else:
            break
    earlier = earlier[len(earlier) - max(room // 2, 0) :] if len(earlier) > room // 2 else earlier
    context = context if len(context) <= room - len(earlier) else ""
    return "\n\n".join(filter(None, (context, earlier, f"# Passages\n\n{listed}", ending))), shown


def _cited(reply: Mapping[str, Any], sources: Sequence[Passage]) -> CitedAnswer | None:
    """The model names passages by number, and code writes the citations, so none is invented."""
    try:
        answer, numbers = reply["answer"].strip(), [int(n) for n in reply.get("sources", ())]
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        return None
    by_number, used = dict(enumerate(sources, 1)), list[Passage]()

    def cite(mark: re.Match[str]) -> str:
        named = [by_number[n] for n in map(int, mark[1].split(",")) if n in by_number]
        used.extend(named)
        return f" — {'; '.join(passage.citation for passage in named)}" if named else mark[0]

    text = _MARK.sub(cite, answer)
    rest = [by_number[n] for n in dict.fromkeys(numbers) if n in by_number]
    if rest := [passage for passage in rest if passage not in used]:
        text += "\n\nFrom " + "; ".join(passage.citation for passage in rest)
    elif not used:
        text += "\n\nThis rests on no passage of the space’s files."
    return CitedAnswer(text, list(dict.fromkeys([*used, *rest]))) if answer else None

"""Having the background model propose learnings for team memory from a shared document."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

from spacekeeper.adapters.transcripts.conversation import Turn
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import one_line
from spacekeeper.base.text.lists import MARK
from spacekeeper.records.jobs.findings import Dropped
from spacekeeper.records.shares import shelf, texts
from spacekeeper.records.shares.shelf import Share
from spacekeeper.records.team import team_memory
from spacekeeper.services.learning.background_model import BackgroundModel
from spacekeeper.services.learning.parts import Part
from spacekeeper.services.learning.quotes import stands_in
from spacekeeper.services.learning.reader import Candidate, Reader
from spacekeeper.store.core.actors import Actor
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.proposal import Evidence
from spacekeeper.store.search import passages
from spacekeeper.store.search.passages import Cut

MOST_LEARNINGS = 20
_MOST_CHARACTERS = 400_000
_PARAGRAPH_START = re.compile(rf"\n\n|^{MARK} ", re.MULTILINE)
_LONGEST_HEADING = 60
# A label such as "For Acme:" limits what follows, and must stay with it.
_HEADING = re.compile(r"\s*(?:\w.*[\w)]|(?!(?:For|If|When|On|In|At|With)\b)\w+(?: \w+){0,2}:)\s*")
_SENTENCE_START, _SENTENCE_END = re.compile(r"\s*[^\Wa-zß-ÿа-я]"), re.compile(r"[.!?:。]\W*\Z")
_EMPHASISED = re.compile(r"\s*\*\*[^*.!?]{1,60}\*\*:?\s*")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})\s*")


class Distilled(NamedTuple):
    proposals: list[str]  # Their ids.
    dropped: list[Dropped]
    warning: str = ""


def distil(
    store: Store, model: BackgroundModel, share: Share, must_stop: Callable[[], bool] = bool
) -> Distilled:
    """Each learning must quote the document, and waits for a person to promote it."""
    store.actor.require_person("distil a document")
    if share.revoked or share.url:
        raise SpaceError("invalid", f"{share.title} has no text to distil.")
    text, pages, _ = texts.recorded_text(store, share.path, share.current.hash)
    cuts = list(passages.prose(store.gate().mask(text)[:_MOST_CHARACTERS], pages))
    made, unread = Distilled([], []), len(text) > _MOST_CHARACTERS and cuts[-1].last
    with closing(model.open_reader()) as reader:
        for part in _parts(cuts, reader.part_size):
            if must_stop() or len(made.proposals) >= MOST_LEARNINGS:
                unread = part[0].first
                break
            for candidate in _read(reader, part, made):
                _propose(store, model.actor, share, candidate, part, made)
    if unread:
        return made._replace(warning=f"{share.path} was not distilled from line {unread:,} on.")
    return made


def _parts(cuts: list[Cut], size: int) -> Iterator[list[Cut]]:
    part: list[Cut] = []
    for cut in cuts:
        if part and sum(len(held.text) for held in part) + len(cut.text) > size:
            yield part
            part = []
        part.append(cut)
    yield from [part] if part else []


def _read(reader: Reader, part: list[Cut], made: Distilled) -> list[Candidate]:
    # A person chose to share it, so it is read as their words.
    turns = [Turn("person", " ".join(p.split())) for cut in part for p in _paragraphs(cut.text)]
    reading = reader.read(Part.of(turns), lambda _text: ())
    made.dropped.extend(reading.dropped)
    return list(reading.candidates)


def _paragraphs(text: str) -> list[str]:
    paragraphs = map(_apart_from_headings, _PARAGRAPH_START.split(text))
    return [paragraph for part in paragraphs for paragraph in part if paragraph.strip()]


def _apart_from_headings(paragraph: str) -> list[str]:
    """In a PDF or plain text a heading is only a short line, which would join the next one."""
    lines, parts = paragraph.strip().split("\n"), [""]
    widest = max(map(len, lines))
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        is_open = parts[-1].strip() and not _SENTENCE_END.search(parts[-1])
        is_short = len(line) < min(_LONGEST_HEADING, widest * 0.7) and _HEADING.fullmatch(line)
        is_heading = is_short and not is_open and _SENTENCE_START.match(following)
        if _EMPHASISED.fullmatch(line) or _UNDERLINE.fullmatch(following):
            parts.append("")
        elif is_heading:
            parts += [line, ""]  # It may also be a short rule, so it is read by itself.
        elif not _UNDERLINE.fullmatch(line):
            parts[-1] += f"{line}\n"
    return parts


def _propose(
    store: Store, actor: Actor, share: Share, candidate: Candidate, part: list[Cut], made: Distilled
) -> None:
    quote = one_line(candidate.quote).strip('"“”')
    source = next((cut for cut in part if stands_in(quote, cut.text)), None)
    try:
        if source is None:
            raise SpaceError("no_quote", "Its quote is not in the document.")
        now = shelf.share_at(store, share.path)
        if now is None or now.revoked or now.current.hash != share.current.hash:
            raise SpaceError("not_found", "The document has been revoked or replaced.")
        place, evidence = f"{share.path}:{source.first}", Evidence(quote, "document")
        outcome = team_memory.propose(store, actor, candidate.text, source=place, evidence=evidence)
        if not outcome.revision:
            raise SpaceError("known", " ".join(outcome.warnings))
        made.proposals.append(outcome.id)
    except SpaceError as error:
        made.dropped.append(Dropped(store.gate().mask(candidate.text), error.message))

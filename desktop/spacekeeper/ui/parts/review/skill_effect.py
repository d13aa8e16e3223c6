"""What a skill proposal would do, ready to show. Safe on any thread."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from spacekeeper.base.text.codec import text_or_none
from spacekeeper.base.text.diff import Hunk
from spacekeeper.base.text.lines import counted
from spacekeeper.records.skills.assessment import Assessment
from spacekeeper.records.skills.format import fields_of
from spacekeeper.space import Space
from spacekeeper.store.core.kinds import SKILL_FILE, skill_of
from spacekeeper.store.core.replay import FileChange
from spacekeeper.store.review.choices import Choice, ChoiceList
from spacekeeper.store.review.proposal import Proposal
from spacekeeper.ui.parts.review.own_text import Editable
from spacekeeper.ui.theme.tokens import Tokens
from spacekeeper.ui.widgets.diff_view import FileDiff
from spacekeeper.ui.widgets.highlighter import lexer_for
from spacekeeper.ui.widgets.markdown_html import render_markdown
from spacekeeper.ui.widgets.text_editor import LARGEST_EDITED
from spacekeeper.ui.widgets.wording import file_size

# Part of one of these would leave half a skill.
_ALL_OR_NOTHING = ("skill.rename", "skill.remove")
_MOST_PAGES = 3


@dataclass(frozen=True)
class SkillEffect:
    proposal: Proposal
    review: ChoiceList
    name: str
    is_reviewed: bool
    diffs: list[FileDiff]
    choices: Mapping[str, list[Choice]]  # By a diff's path, one for each of its hunks.
    today: Mapping[str, str | None]  # By the path in the space, for the files that can be edited.

    @classmethod
    def of(cls, space: Space, proposal: Proposal) -> "SkillEffect":
        review = space.inbox.review(proposal.id)
        changes = {change.path: change for change in review.changes}
        disputed = space.inbox.disputed(proposal.id, review)
        marked = (c._replace(conflict=c.number in disputed) for c in review.choices)
        choices = {_inside(path): list(run) for path, run in groupby(marked, lambda c: c.path)}
        diffs = [
            FileDiff(path, [_hunk(choice, changes[choice.path]) for choice in of_file])
            for path, of_file in choices.items()
        ]
        today = {
            c.path: None if c.before is None else text_or_none(c.before)
            for c in review.changes
            if _is_editable(c)
        }
        for path in today:
            lexer_for(path)
        name = skill_of(review.changes[0].source) if review.changes else proposal.title
        skill = space.skills.find(name)
        return cls(proposal, review, name, bool(skill and skill.reviewed), diffs, choices, today)

    @property
    def conflicts(self) -> list[str]:
        return [_inside(change.path) for change in self.review.changes if change.conflict]

    @property
    def disputed(self) -> set[int]:
        return {c.number for of_file in self.choices.values() for c in of_file if c.conflict}

    @property
    def is_whole(self) -> bool:
        return self.proposal.action in _ALL_OR_NOTHING

    def assess(self, space: Space, numbers: Collection[int]) -> Assessment:
        holder = space.root(self.proposal.root) if self.proposal.root else space
        return holder.skills.assess(self.review.only(numbers) if numbers else [])

    def editable(self, numbers: Collection[int]) -> dict[str, Editable]:
        """Each text file as these choices leave it."""
        chosen = {c.path: c.after for c in self.review.only(numbers)} if numbers else {}
        texts = {p: text_or_none(chosen[p]) if p in chosen else t for p, t in self.today.items()}
        return {p: Editable(self.today[p], text) for p, text in texts.items() if text is not None}


def rendered_page(text: str, tokens: Tokens, heading: Sequence[tuple[str, str]] = ()) -> str:
    document = fields_of(text)
    # A comment among the fields is read by agents too.
    comments = [("#", entry.source.strip()) for entry in document.entries if not entry.key]
    pairs = [*heading, *document.pairs(), *(comment for comment in comments if comment[1])]
    return render_markdown(document.title_on_top + document.body, tokens, pairs)


def rendered_pages(pages: Mapping[str, str], tokens: Tokens) -> str:
    paths = sorted(pages, key=lambda path: path != SKILL_FILE)
    shown = (rendered_page(pages[path], tokens, [("file", path)]) for path in paths[:_MOST_PAGES])
    rest = f"And {counted(len(paths) - _MOST_PAGES, 'page')} more." * (len(paths) > _MOST_PAGES)
    note = render_markdown(rest if pages else "It changes no page of text.", tokens)
    return "".join(html.split("</style>", 1)[-1] for html in (*shown, note))


def _inside(path: str) -> str:
    return path.split("/", 2)[-1]


def _is_editable(change: FileChange) -> bool:
    sides = (change.before or b"", change.after or b"")
    is_text = all(len(side) <= LARGEST_EDITED and text_or_none(side) is not None for side in sides)
    return is_text and change.after is not None


def _hunk(choice: Choice, change: FileChange) -> Hunk:
    lines = choice.hunk.lines if choice.hunk else ()
    size = "" if choice.hunk else f" ({file_size(len(change.after or change.before or b''))})"
    heading = {
        "hunk": choice.hunk.heading if choice.hunk else "",
        "add": f"Add this file{', which may be run' if change.executable else ''}{size}",
        "delete": f"Delete this file{size}",
        "replace": f"Replace this file, which is not text{size}",
        "move": f"Move {change.source} to {change.path}",
        "run_bit": "Let this file be run" if change.executable else "Stop this file being run",
    }[choice.kind]
    return Hunk(" · ".join(filter(None, ["Conflict" if choice.conflict else "", heading])), lines)

"""Offering unsaved text that has no field to come back in."""

from functools import partial

from spacekeeper.context.files.unsaved import NEW_MEMORY, UnsavedText, title_beside
from spacekeeper.space import Space
from spacekeeper.store.core.change import Outcome
from spacekeeper.store.core.kinds import skill_of
from spacekeeper.ui.session.drafts import AGENT, FORM, PROPOSAL, THREAD
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.commands import Choice
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.notices import Banner
from spacekeeper.ui.widgets.plain_text import PlainText

_LONGEST_SHOWN = 20_000


class Recovery(Banner):
    """It stays while there is such text. A dialog would take the keys of someone still typing."""

    def __init__(self, session: Session) -> None:
        super().__init__(dismissible=True)
        self._session, self._drafts = session, session.drafts
        self._reads = session.latest(self)
        self._checked: tuple[set[str], set[str]] = (set(), set())
        self.add_action("Show the text", self._offer_all)
        self._drafts.loaded.connect(self._offer_editors)
        self._drafts.changed.connect(self._check_if_others)
        session.status_changed.connect(self._check)

    def _check_if_others(self) -> None:
        if (set(self._drafts.all()), self._drafts.open_forms) != self._checked:
            self._check()

    def _check(self) -> None:
        drafts, forms = self._drafts.all(), set(self._drafts.open_forms)
        self._checked = (set(drafts), forms)
        if drafts:
            proposals = {PROPOSAL + proposal.id for proposal in self._session.status.proposals}
            self._reads.run(
                partial(_strays, self._session.space, drafts, forms | proposals), self._show
            )
        else:
            self._reads.cancel()
            self._show({})

    def _show(self, strays: dict[str, UnsavedText]) -> None:
        has_news, self._drafts.strays = strays.keys() - set(self._drafts.strays), list(strays)
        if not strays:
            self.hide()
        elif has_news or not self.isHidden():
            first, *others = dict.fromkeys(map(_named, strays.values()))
            more = f" and {len(others):,} more" if others else ""
            self.show_message(f"What you typed for {first}{more} is not saved.", "warn")

    def _offer_all(self) -> None:
        self._offer(self._drafts.strays)

    def _offer_editors(self) -> None:
        self._offer([key for key, draft in self._drafts.all().items() if not draft.field])

    def _offer(self, keys: list[str]) -> None:
        drafts, session = self._drafts.all(), self._session
        if not (keys := [key for key in keys if key in drafts]):
            return
        unsaved = drafts[keys[0]]

        def forget(_outcome: object = None) -> None:
            self._drafts.forget(keys[0])
            self._offer(keys[1:])

        def copy() -> None:
            session.copy(unsaved.text, "Copied. It is kept here until you discard it")
            self._offer(keys[1:])

        save = partial(session.change, partial(_save, session.space, unsaved), forget)
        choices: list[Choice] = [("Discard it", forget), ("Copy it", copy)]
        if not unsaved.field:
            choices.append(("Save it", save))
        text = PlainText("Unsaved text", unsaved.text[:_LONGEST_SHOWN])
        Dialog(
            self.window(),
            "Unsaved text",
            [_story(unsaved), text],
            choices,
            leave="Later",
            width=600,
        ).open()


def _strays(
    space: Space, drafts: dict[str, UnsavedText], standing: set[str]
) -> dict[str, UnsavedText]:
    def has_field(draft: UnsavedText) -> bool:
        if draft.place.startswith(THREAD):
            thread = draft.place.removeprefix(THREAD)
            return not thread or space.threads.find(thread) is not None
        if draft.place.startswith(AGENT):
            return any(draft.place == AGENT + profile.name for profile in space.profiles.list())
        return draft.place in standing

    return {key: draft for key, draft in drafts.items() if not (draft.field and has_field(draft))}


def _named(unsaved: UnsavedText) -> str:
    if unsaved.place.startswith(AGENT):
        return f"the agent {unsaved.title}"
    return unsaved.title if unsaved.field else f"“{unsaved.title}”"


def _story(unsaved: UnsavedText) -> str:
    if not unsaved.field:
        return (
            f"Spacekeeper stopped while you were editing “{unsaved.title}”. This is what you had. "
            "If the original has changed since, yours is saved beside it."
        )
    if unsaved.place.startswith(FORM):
        return (
            f"You typed this under “{unsaved.field}” in {unsaved.title}. It comes back when you "
            "open that form again, unless what you were editing has changed."
        )
    return f"You typed this for {_named(unsaved)}. What it belonged to is no longer there."


def _save(space: Space, unsaved: UnsavedText) -> Outcome:
    place, title, text, base = unsaved.place, unsaved.title, unsaved.text, unsaved.base
    if unsaved.is_memory:
        old = space.memory.find(place)
        if old and old.hash == base:
            return space.memory.edit(place, text, None if title == old.title else title, base=base)
        title = title if place or title != NEW_MEMORY else ""
        return space.memory.add(text, title_beside(old, title, text))
    holder, path = space.holder_of(place)
    now = next(
        (f.hash for f in holder.documents.list(path.rpartition("/")[0]) if f.path == path), ""
    )
    # Writing the file of a skill that has been renamed would make a second skill.
    if now != base and (now or skill_of(path)):
        holder, path = space, f"artifacts/unsaved-{base[:8]}-{path.rpartition('/')[2]}"
    return holder.documents.write(path, text, reason=f"Recovered the unsaved text of {place}")

"""What someone who is not on the team sees in place of its room."""

from spacekeeper.ui.editing.short_dialogs import ChangeDialog
from spacekeeper.ui.session.page import Page
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.notices import EmptyState

_TITLE, _ASK = "You are not on this team", "Ask to join"


class Outsider(Page):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._state = EmptyState("lock", _TITLE)
        self._state.button.clicked.connect(self._ask)
        column(self._state, on=self)
        session.status_changed.connect(self.invalidate)

    def reload(self) -> None:
        me, waiting = str(self.session.space.actor), self.session.status.proposals
        if any(p.kind == "member" and p.actor == me for p in waiting):
            delivery = self.session.status.sync.delivery
            said = ("You have asked to join.", delivery, "A member decides.")
            self._state.set_content("clock", _TITLE, " ".join(filter(None, said)))
        else:
            self._state.set_content("lock", _TITLE, "Only its members can open its room.", _ASK)

    def _ask(self) -> None:
        ask = self.session.space.team.ask_to_join
        ChangeDialog(self, self.session, _ASK, {"A word to the team": ""}, "Ask", ask).open()

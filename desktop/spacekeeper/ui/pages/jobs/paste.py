"""The box into which a chat, or a list of memories, is pasted."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from spacekeeper.adapters.importers.sources import SourceFile, pasted_source
from spacekeeper.adapters.transcripts.conversation import Transcript
from spacekeeper.adapters.transcripts.formats import open_pasted
from spacekeeper.base.errors import SpaceError
from spacekeeper.base.text.lines import counted
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme.fonts import px
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.plain_text import GrowingText

_HOW = (
    "Select a whole chat in your browser and copy it. Or copy the list of what ChatGPT or "
    "Claude remembers, from its settings."
)
_IF_A_CHAT = "If it is a chat, begin each message with “You:” or “Assistant:”."

Step = tuple[str, str, Callable[[], object]]  # What the text is, the button, and what that does.


class PasteDialog(Dialog):
    def __init__(
        self, parent: QWidget, session: Session, text: str, learn: Callable[[Transcript], object]
    ) -> None:
        self._session, self._learn = session, learn
        self._text = GrowingText("Pasted text", "body", 12, 12)
        self._found = label("", "meta", wrap=True)
        self._found.setMinimumHeight(px(36))
        self._next: Callable[[], object] = lambda: None
        parts: list[QWidget | str] = [_HOW, self._text, self._found]
        choice = ("Go on", lambda: self._next())
        super().__init__(parent, "Paste a chat or memories", parts, [choice], width=600)
        self._reads = session.latest(self)
        self._text.textChanged.connect(self._look)
        self._text.setPlainText(text)
        self._text.setFocus()
        self._look()

    def _look(self) -> None:
        self.buttons[-1].setEnabled(False)
        self._reads.run(partial(self._step_for, self._text.text()), self._show, self._refuse)

    def _step_for(self, text: str) -> Step | None:
        if chat := open_pasted(text):
            turns = [*chat.turns]
            said = Counter(turn.speaker for turn in turns)
            what = f"A chat with {counted(said['person'], 'message')} from you."
            whole = replace(chat, turns=iter(turns))
            return what, "Learn from this chat", partial(self._learn, whole)
        source = pasted_source(text)
        if count := len(source.contents.items):
            what = f"A list of {counted(count, 'memory', 'memories')}. {_IF_A_CHAT}"
            return what, "Choose what to import…", partial(self._import, source)
        return None

    def _import(self, source: SourceFile) -> None:
        self._session.import_wanted.emit([source])

    def _show(self, step: Step | None) -> None:
        what, button, self._next = step or ("", "Go on", self._next)
        self._found.setText(what)
        self.buttons[-1].set_content(button)
        self.buttons[-1].setEnabled(step is not None)

    def _refuse(self, error: SpaceError) -> None:
        self._found.setText(error.message)

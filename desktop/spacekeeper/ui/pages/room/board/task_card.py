"""A task in a conversation, from its capture to its run."""

from functools import partial

from spacekeeper.records.tasks.task import CANCELLED, PATH, Task
from spacekeeper.records.threads.record import Message
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui.pages.room.card import Card
from spacekeeper.ui.parts import task_wording
from spacekeeper.ui.parts.links import open_file
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.buttons import LinkButton
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import label
from spacekeeper.ui.widgets.plain_text import PlainText

_LONGEST_LABEL = 1000


class TaskCard(Card):
    def __init__(self, session: Session, message: Message) -> None:
        super().__init__(session, "square-kanban", "Task", message.text[:_LONGEST_LABEL])
        self._id, self._reads = message.about, session.latest(self)
        self._task: Task | None = None
        self._long: PlainText | None = None
        self._standing = label("", "meta", wrap=True)
        self.body.addWidget(self._standing)
        board = LinkButton("Show on the Board")
        self._run = LinkButton("Open its run", run=self._open_run)
        self.foot.insertWidget(0, board)
        self.foot.insertWidget(1, self._run)
        self.add_choice("Cancel it", partial(session.space.board.set, self._id, CANCELLED))
        self._start = self.add_choice("Confirm and start", self._confirm, "primary")
        for part in (*self.buttons, self._run):
            part.hide()
        board.clicked.connect(lambda: session.page_wanted.emit("Room", f"Board:{message.about}"))
        self._start.pressed.connect(self._note_seen)
        self._seen = ""
        session.changed.connect(self._notice)
        self._notice(frozenset([PATH]))

    def _notice(self, paths: frozenset[str]) -> None:
        if PATH in paths or "decisions" in paths:
            self._reads.run(partial(self.session.space.board.find, self._id), self._show)

    def _show(self, task: Task | None) -> None:
        self._task = task
        for button in self.buttons:
            button.setVisible(bool(task and task_wording.can_start(task)))
        self._run.setVisible(bool(task and task.run))
        self._standing.setText(
            task_wording.standing(task) if task else "It is no longer on the board."
        )
        if task:
            self.heading.setText(f"Task for {task_wording.assignee(task)}")
            self._start.set_content(task_wording.start_label(task))
            self._show_request(task.request)

    def _show_request(self, request: str) -> None:
        is_long = len(request) > _LONGEST_LABEL
        if is_long and not self._long:
            self._long = PlainText("What the agent is asked")
            self.body.insertWidget(0, self._long)
        if self._long:
            self._long.show_text(request)
        self.text.setText("" if self._long else reveal(request))
        self.text.setVisible(not self._long)

    def _note_seen(self) -> None:
        """At the press, as the card may show another text by the time that the write begins."""
        self._seen = self._task.seal if self._task else ""

    def _confirm(self) -> Outcome:
        return self.session.space.board.confirm(self._id, seen=self._seen)

    def _open_run(self) -> None:
        if self._task:
            open_file(self.session, self._task.run)

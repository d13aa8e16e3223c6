"""The Routines page."""

from collections.abc import Callable, Sequence
from functools import partial

from spacekeeper.base.errors import SpaceError
from spacekeeper.records.knowledge.routine import Routine
from spacekeeper.records.roster.profile import Profile
from spacekeeper.records.threads.record import Message, Thread
from spacekeeper.services.runner.progress import Watch
from spacekeeper.services.runner.routines import RoutineStatus
from spacekeeper.store.core.change import Outcome
from spacekeeper.ui import theme
from spacekeeper.ui.pages.routines.dialog import RoutineDialog
from spacekeeper.ui.parts.record_detail import Detail
from spacekeeper.ui.parts.records import Deed, Emptiness, RecordsPage
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command
from spacekeeper.ui.widgets.dialogs import Dialog
from spacekeeper.ui.widgets.markdown_html import render_markdown
from spacekeeper.ui.widgets.plain_text import PlainText
from spacekeeper.ui.widgets.rows import Row

_CHECK_IN = "Built in. It reports what has changed in the record since the last check-in."


class RoutinesPage(RecordsPage[RoutineStatus]):
    title, icon = "Routines", "calendar-clock"
    watched = ("routines", "threads", "agents")

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._results: dict[Message, str] = {}  # Each routine's last, rendered.
        session.running.changed.connect(self.invalidate)
        session.running.refused.connect(self._take_refusal)

    def read(self, tab: int) -> Sequence[RoutineStatus]:
        found = self.session.space.routines.list()
        runs = (standing.last_run for standing in found if standing.last_run)
        self._results = {run: self._results.get(run) or _rendered(run) for run in runs}
        return found

    def row(self, record: RoutineStatus) -> Row:
        routine, last = record.routine, record.last_run
        icon = "circle-play" if self._is_running(record) else self.icon
        warn = "Its last run failed" if last and last.ending == "failed" else ""
        return Row(
            routine.name,
            routine.title,
            record.in_words if routine.is_active else "Paused",
            icon if routine.is_active else "circle-pause",
            last and wording.seconds(last.time),
            warn=record.obstacle.message if record.obstacle else warn,
        )

    def detail(self, record: RoutineStatus) -> Detail:
        routine, last, upcoming = record.routine, record.last_run, record.next_runs
        ran = f"{wording.moment(last.time)}, {last.ending or 'done'}" if last else "Never"
        events = "Are recorded as events" if routine.records_events else "Leave no events"
        facts = [
            ("Schedule", record.in_words),
            ("Next runs", "\n".join(wording.moment(time.isoformat()) for time in upcoming)),
            ("Last run", ran),
            ("Agent", _CHECK_IN if routine.is_built_in else routine.agent),
            ("Its runs", "" if routine.is_built_in else events),
            ("Owner", "Not this machine" if not record.is_ours and bool(routine.schedule) else ""),
        ]
        state = "Running" if self._is_running(record) else "Active"
        warning = record.obstacle.message if record.obstacle else ""
        badge = state if routine.is_active else "Paused"
        result = self._results.get(last, "") if last else ""
        return Detail(badge, routine.title, facts, routine.prompt, warning, result=result)

    def emptiness(self, tab: int) -> Emptiness:
        return Emptiness("Routines", "A routine is a prompt that an agent runs on a schedule.")

    def additions(self) -> Sequence[Command]:
        return [Command("New routine…", self._write, "Ctrl+N")]

    def deeds(self) -> Sequence[Deed[RoutineStatus]]:
        routines = self.session.space.routines
        return [
            Deed("Trust it…", self._ask_to_trust, "T", _is_untrusted),
            Deed("Run now", self._run, "R", lambda s: not (s.obstacle or self._is_running(s))),
            Deed("Pause", self._doing(routines.pause), "P", _can_pause),
            Deed("Resume", self._doing(partial(routines.pause, is_paused=False)), "U", _is_paused),
            Deed("Edit…", lambda standing: self._write(standing.routine), "E"),
            Deed("Open its thread", self._open_thread, "O", lambda standing: standing.thread),
            Deed("Run it on this machine", self._doing(routines.claim), "M", _is_elsewhere),
            Deed("Remove", self._doing(routines.remove), "Del", lambda s: s.routine.path),
        ]

    def _doing(self, work: Callable[[str], Outcome]) -> Callable[[RoutineStatus], object]:
        return lambda standing: self.session.change(partial(work, standing.routine.name))

    def _is_running(self, standing: RoutineStatus) -> bool:
        return bool(standing.thread and self.session.running.is_busy(standing.thread.id))

    def _run(self, standing: RoutineStatus) -> None:
        space, name, running = self.session.space, standing.routine.name, self.session.running

        def run(watch: Watch) -> object:
            return space.runner.routines.run(name, watch=watch)

        def start(thread: Thread) -> None:
            if not running.is_busy(thread.id):
                running.start(thread.id, run)

        self.session.write(self, lambda: space.runner.routines.thread(name), start)

    def _take_refusal(self, _thread: str, error: SpaceError) -> None:
        if self.isVisible():
            self.notice.show_message(error.message, "error")

    def _write(self, old: Routine | None = None) -> None:
        def ask(profiles: list[Profile]) -> None:
            dialog = RoutineDialog(self, self.session, [p.name for p in profiles], old)
            dialog.on_saved = lambda outcome: self.reveal(outcome.id)
            dialog.open()

        self.session.tasks.run("read", self, self.session.space.profiles.list, ask)

    def _ask_to_trust(self, standing: RoutineStatus) -> None:
        routine, session = standing.routine, self.session
        trust = partial(session.space.routines.trust, routine.name, seen=routine.fingerprint)
        said = f"{standing.in_words}, {routine.agent or 'its agent'} would be asked this:"
        choice = ("Trust it", lambda: session.write(self, trust, lambda _: self.invalidate()))
        prompt = PlainText("Prompt", routine.prompt)
        Dialog(self, f"Trust {routine.title}?", [said, prompt], [choice], width=560).open()

    def _open_thread(self, standing: RoutineStatus) -> None:
        if standing.thread:
            self.session.page_wanted.emit("Room", standing.thread.path)


def _rendered(run: Message) -> str:
    said = "\n\n".join(filter(None, (run.text, run.error))) or "It finished without a word."
    return render_markdown(f"**Its last result**\n\n{said}", theme.current())


def _is_untrusted(standing: RoutineStatus) -> bool:
    return bool(standing.obstacle and standing.obstacle.code == "untrusted_routine")


def _can_pause(standing: RoutineStatus) -> bool:
    return standing.routine.is_active and bool(standing.routine.schedule)


def _is_paused(standing: RoutineStatus) -> bool:
    return not standing.routine.is_active


def _is_elsewhere(standing: RoutineStatus) -> bool:
    return not standing.is_ours and bool(standing.routine.path)

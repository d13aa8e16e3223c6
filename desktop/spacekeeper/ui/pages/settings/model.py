"""The background model's settings: choose it, download it, trust it, test it, cap it."""

from functools import partial
from typing import Any

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.base.errors import SpaceError
from spacekeeper.services.learning.reviews import ReviewTally
from spacekeeper.services.sync.progress import Progress
from spacekeeper.ui.pages.settings.model_form import ModelForm
from spacekeeper.ui.parts.progress import ProgressRow
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.theme import px
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import Button
from spacekeeper.ui.widgets.containers import SettingsRow, SettingsSection
from spacekeeper.ui.widgets.fields import NumberField
from spacekeeper.ui.widgets.notices import Banner, Inset

_EXAM = "Test this model"


class ModelSection(SettingsSection):
    def __init__(self, session: Session) -> None:
        super().__init__("Background model", "It reads finished jobs. You review what it proposes.")
        self._session = session
        self._shown: ModelChoice | None = None
        self.form = ModelForm(session, self)
        self.use = Button("Use this model", run=self._use)
        self.test = Button("Test", run=self._test)
        self.trust = Button("Trust", run=self._trust)
        self._state = SettingsRow("", "", self.use, self.trust, self.test)
        self.progress, self.download = ProgressRow(session), Button("Download", run=self._download)
        self.progress.setFixedWidth(px(280))
        self._download_row = SettingsRow("Download", "", self.progress, self.download)
        self.result = Banner(dismissible=True)
        self.cap = NumberField(0, 50_000)
        self._cap_row = SettingsRow("Daily cap, in tokens", "", self.cap)
        self.exam = Button(_EXAM, run=self._sit_exam)
        self._records = SettingsRow("How proposals have fared")
        about = "It reads made-up jobs whose answers are known, and is marked."
        self._exam_row = SettingsRow("Exam", about, self.exam)
        self._reads = session.latest(self)
        self._exam = session.command(self, "model", "exam")
        self._exam.answered.connect(self._show_marks)
        self._exam.failed.connect(self._show_error)
        rows = (self._state, self._download_row, self._exam_row, Inset(self.result), self._records)
        for row in (*rows, self._cap_row):
            self.add_row(row)

        self._trial = session.command(self, "model", "test")
        self._trial.answered.connect(self._show_trial)
        self._trial.failed.connect(self._show_error)
        self.form.edited.connect(self._show_state)
        self.form.settled.connect(self._use_if_new)
        self.form.remove_key.clicked.connect(self._remove_key)
        self.cap.valueChanged.connect(self._set_cap)

    def show_status(self) -> None:
        status = self._session.status
        if status.model != self._shown:
            self._shown = status.model
            self.form.show_choice(status.model)
        self.cap.show_value(int(status.settings["model.daily_tokens"]))
        self._cap_row.set_description(
            f"{status.tokens_today:,} spent today. At the cap, jobs wait."
        )
        self._show_state()
        self._reads.run(self._session.space.model.records, self._show_records)

    def _show_records(self, records: list[ReviewTally]) -> None:
        me = self._session.space.actor
        lines = (
            f"{wording.sentence_case(wording.who(author, me))}: {yes:,} of {yes + no:,} applied"
            for author, yes, no in records
        )
        self._records.set_description("\n".join(lines) or "None has been decided yet.")

    def _sit_exam(self) -> None:
        if self._exam.is_running():
            self._exam.stop()
            self.result.hide()
        else:
            self.result.show_message("It is sitting the exam…")
            self._exam.start()
        self._show_state()

    def _show_marks(self, marks: dict[str, Any]) -> None:
        missed = f" It missed: {'; '.join(marks['missed'])}." if marks["missed"] else ""
        self.result.show_message(marks["summary"] + missed)
        self._session.refresh_status()

    def _show_state(self) -> None:
        status = self._session.status
        is_edited = self.form.choice() != status.model or bool(self.form.key.text())
        untrusted = next((e.message for e in status.obstacles if e.code == "untrusted"), "")
        self._state.title.setText(f"In use: {status.model_label or 'none'}")
        missing = next((e.message for e in status.obstacles if e.code == "not_installed"), "")
        self._state.set_description(untrusted or missing)
        self.use.setVisible(is_edited)
        self.trust.setVisible(bool(untrusted) and not is_edited)
        self.test.setVisible(bool(status.model) and not is_edited and not untrusted)
        self._exam_row.setVisible(not self.test.isHidden())
        self.exam.set_content("Stop the exam" if self._exam.is_running() else _EXAM)
        self.test.setEnabled(not self.progress.is_busy)
        self.test.set_content("Stop" if self._trial.is_running() else "Test")
        self._download_row.setVisible(bool(status.to_download) and not untrusted)
        self.download.setVisible(not self.progress.is_busy)
        size = wording.file_size(status.to_download)
        self._download_row.set_description(f"{size}. A stopped download goes on where it was.")

    def _use(self) -> None:
        choice, key, model = self.form.choice(), self.form.key.text(), self._session.space.model
        self.result.hide()
        self.progress.cancel()
        self._session.write(
            self, lambda: (model.set(choice, key), model.choice)[1], self._used, self._show_error
        )

    def _use_if_new(self) -> None:
        if self.form.choice() != self._session.status.model:
            self._use()

    def _remove_key(self) -> None:
        forget = partial(self._session.space.model.forget_key, self.form.choice())
        self.form.key.clear()
        self._session.write(self, forget, self.result.show_message, self._show_error)

    def _used(self, choice: ModelChoice | None) -> None:
        self.form.show_choice(choice)
        self._session.refresh_status(then=self._download)

    def _trust(self) -> None:
        self._session.write(self, self._session.space.model.trust, failed=self._show_error)

    def _set_cap(self, cap: int) -> None:
        self._session.change(lambda: self._session.space.config.set("model.daily_tokens", cap))

    def _test(self) -> None:
        if self._trial.is_running():
            self._trial.stop()
            self.result.hide()
        else:
            self.result.show_message("Giving it a two-line job to read…")
            self._trial.start()
        self._show_state()

    def _show_trial(self, trial: dict[str, Any]) -> None:
        said = f"It answered in {trial['seconds']:.1f} s, using {trial['tokens']:,} tokens. "
        kept = f"It would keep: {' '.join(trial['found'])}"
        self.result.show_message(
            said + (trial["warning"] or kept), "warn" if trial["warning"] else "info"
        )
        self._session.refresh_status()

    def _show_error(self, error: SpaceError) -> None:
        self.result.show_message(error.message, "error")
        self._show_state()

    def _download(self) -> None:
        session = self._session

        def work(progress: Progress) -> None:
            session.space.model.download(
                lambda size, total: progress.at("Downloading", size >> 10, total >> 10)
            )

        def end(error: SpaceError | None) -> None:
            if error and error.code != "cancelled":
                self._show_error(error)
            session.refresh_status()

        if session.status.to_download:
            self.progress.run(session.tasks, work, end, end)
            self._show_state()

"""The banner that says why jobs are not being read, with the way to mend it."""

from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.notices import Banner


class ObstacleBanner(Banner):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.switch_on = self.add_action("Switch on", self._switch_on)
        self.settings = self.add_action("", lambda: session.page_wanted.emit("Memory", "Settings"))
        session.status_changed.connect(self._show)
        session.next_turn(self, self._show)  # Once it has a place, or it would be a window.

    def _show(self) -> None:
        obstacles, stoppage = self._session.status.obstacles, self._session.status.stoppage
        codes = {obstacle.code for obstacle in obstacles}
        self.switch_on.setVisible("switched_off" in codes)
        self.settings.setText("Choose a model" if "no_model" in codes else "Open settings")
        self.settings.setVisible(codes != {"switched_off"})
        causes = " ".join(error.message for error in obstacles)
        text = f"Finished jobs are not read. {causes}" if obstacles else stoppage
        if not text:
            self.hide()
        elif self.isHidden() or text != self.message.text():
            self.show_message(text, "warn")

    def _switch_on(self) -> None:
        config = self._session.space.config
        self._session.change(lambda: config.set("memory.save_after_job", True))

"""`space.supervisor`: running the table's duties, whichever process does it."""

from collections.abc import Callable, Iterator

from spacekeeper.services.supervisor.duty import Areas, Duty, DutyTurn, Host, ModelWork, Order
from spacekeeper.services.supervisor.table import DUTIES
from spacekeeper.store.core.store import Store


class Supervisor:
    """The duties of one open space."""

    def __init__(self, store: Store, space: Areas) -> None:
        self._store, self._space = store, space

    def duties(self, host: Host) -> list[Duty]:
        is_person = self._store.actor.is_person
        return [d for d in DUTIES if host in d.hosts and (is_person or not d.needs_person)]

    def run(
        self, duty: Duty, host: Host, tried: set[object], is_closing: Callable[[], bool] = bool
    ) -> list[Order]:
        """Answers with what is left for the host to do."""
        turn = DutyTurn(host, self._space, self._store, tried, is_closing)
        return list(duty.run(turn) or ())

    def run_all(self, host: Host) -> Iterator[Order]:
        for duty in self.duties(host):
            yield from self.run(duty, host, set())

    def work(self) -> None:
        """One round of the hooks' worker. A failure is shown on each connection."""
        from spacekeeper.services.connect.failures import recorded

        with self._space.connections.round() as connections:
            for duty in self.duties("worker"):
                with recorded(duty.name, connections):
                    for order in self.run(duty, "worker", set()):
                        assert isinstance(order, ModelWork), "Nobody is there to follow or be told."
                        order.run(self._space)

"""The table of duties. A host that does not stay open runs all of its rows once, in this order."""

from spacekeeper.services.supervisor import news, reading, routines, starts, tidying, upkeep
from spacekeeper.services.supervisor.duty import Duty, Host
from spacekeeper.services.sync.pace import FETCH_EVERY

_MINUTE, _HOUR = 60, 3600
_WINDOW: tuple[Host, ...] = ("window",)
_OR_CRON: tuple[Host, ...] = ("window", "command line")
_OR_WORKER: tuple[Host, ...] = ("window", "worker")

DUTIES = (
    # Whoever makes a change has it sent. This fetches, and sends what was left behind.
    Duty("syncing", upkeep.sync, _OR_CRON, first=0, every=FETCH_EVERY, is_slow=True),
    Duty("tending", upkeep.tend, ("window", "mcp"), after_change=1),
    Duty("trimming", upkeep.trim_record, _OR_CRON, first=20, every=_MINUTE, needs_person=True),
    Duty("routines", routines.start_due, _OR_CRON, first=20, every=20, needs_person=True),
    Duty("tidying", tidying.tidy_weekly, _OR_CRON, first=30, every=_HOUR, needs_person=True),
    Duty("expiry", upkeep.expire_transcripts, _OR_WORKER, first=1, every=_HOUR, is_slow=True),
    # An outage ends, and so does a day, without a sign.
    Duty("reading", reading.read_queue, _OR_WORKER, first=0.5, every=10 * _MINUTE, after_change=0),
    Duty("starts", starts.start_allowed, _OR_CRON, first=0.5, after_change=0, needs_person=True),
    Duty("missed jobs", upkeep.look_for_missed_jobs, _WINDOW, first=1, is_slow=True),
    # A task also falls due with no change at all.
    Duty("news", news.tell, _WINDOW, first=2, every=_HOUR, after_change=1, needs_person=True),
    Duty("reminders", upkeep.remind, _WINDOW, first=2, every=_MINUTE),
    Duty("repacking", upkeep.repack, _WINDOW, first=_MINUTE, after_change=_MINUTE, is_slow=True),
)

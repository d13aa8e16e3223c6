"""The list of jobs with its search, beside the job that is chosen."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QStackedWidget

from spacekeeper.base.text.lines import counted
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.services.sync.job_shares import Reach
from spacekeeper.space import Space
from spacekeeper.ui.pages.jobs.detail import JobDetail
from spacekeeper.ui.pages.jobs.removal import Removal
from spacekeeper.ui.parts.job_wording import agent_of, ending_of, reading_of
from spacekeeper.ui.session.page import View, list_and_detail
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.commands import Command, bind, given
from spacekeeper.ui.widgets.layout import column
from spacekeeper.ui.widgets.notices import EmptyState
from spacekeeper.ui.widgets.row_list import RowList
from spacekeeper.ui.widgets.rows import Row, RowIndex
from spacekeeper.ui.widgets.search_field import SearchField

_MOST_FOUND = 200
_ICONS = {"queued": "clock", "reading": "refresh-cw", "done": "circle-check", "skipped": "minus"}


class _Entry(NamedTuple):
    job: Job
    excerpt: str = ""
    turn: int = 1
    reach: Reach = "shared"
    backs: Sequence[str] = ()


class _Listing(NamedTuple):
    query: str
    entries: list[_Entry]
    lookup: RowIndex
    shared_projects: Mapping[str, str]  # By a job's folder, the shared project that holds it.


class JobBrowser(View):
    def __init__(self, session: Session, retry: Callable[[Job], object]) -> None:
        super().__init__(session)
        self._listing = _Listing("", [], RowIndex.of([]), {})
        self._reads, self._searches = session.latest(self), session.latest(self, "index")
        self.list, self.detail = RowList("Jobs"), JobDetail(session)
        self.search = SearchField("Search jobs", self.list)
        self._right = QStackedWidget()
        self._right.addWidget(self.detail)
        hint = "Search covers what people and agents said, and the files that they wrote."
        self._right.addWidget(EmptyState("search-x", "No job matches", hint))
        left = column(column(self.search, margins=(8, 11, 8, 8)), self.list)
        list_and_detail(left, self._right, on=self)

        removal = Removal(session, self)
        self._job_commands = [
            Command("Delete the transcript…", given(self._job, removal.delete_transcript)),
            Command("Exclude this job…", given(self._job, removal.exclude), "Del", self.list),
            Command("Exclude this project…", given(self._job, removal.exclude_project)),
        ]
        self.commands = [Command("Search jobs", self.search.setFocus, "/"), *self._job_commands]
        bind(self, self.commands)
        self.search.textChanged.connect(self.reload)
        self.list.current_key_changed.connect(self._show_current)
        self.list.menu = lambda: self._job_commands if self._job() else []
        self.detail.more.opens(self.list.menu)
        self.detail.summary.retry_wanted.connect(given(self._job, retry))
        session.status_changed.connect(self.invalidate)

    def reveal(self, job_id: str) -> None:
        self.list.wanted = job_id
        self.search.clear()
        self.invalidate()

    def reload(self) -> None:
        space, jobs = self.session.space, self.session.status.jobs
        query = self.search.text().strip()
        self._reads.cancel()
        self._searches.cancel()
        reads = self._searches if query else self._reads
        reads.run(partial(_listing, space, jobs, query), self._show)

    def _show(self, listing: _Listing) -> None:
        is_new_search = bool(listing.query) and listing.query != self._listing.query
        self._listing, keys = listing, listing.lookup.keys
        if not listing.query:
            self.search.setPlaceholderText(f"Search {counted(len(keys), 'job')}")
        if is_new_search:
            self.list.set_current_key(None)
        self.list.show_rows(listing.entries, _row, listing.lookup)
        self._right.setCurrentIndex(not keys)
        self._show_current()

    def _job(self) -> Job | None:
        """The one that is chosen, if it is this machine's to change."""
        entry = self.list.current_item()
        return entry.job if entry and entry.reach != "elsewhere" else None

    def _show_current(self) -> None:
        if entry := self.list.current_item():
            self.detail.show_job(
                entry.job, entry.turn, entry.backs, is_here=entry.reach != "elsewhere"
            )
            self.detail.sharing.show_job(entry.job, entry.reach, self._listing.shared_projects)


def _listing(space: Space, jobs: list[Job], query: str) -> _Listing:
    sharing = space.sync.sharing
    found = _matches(space, sharing.with_the_teams(jobs), query)
    reach = sharing.reach_of([entry.job for entry in found])
    backed = space.backed_by()
    entries = [e._replace(reach=reach[e.job.id], backs=backed.get(e.job.run, ())) for e in found]
    projects = sharing.projects_over({entry.job.project for entry in entries})
    return _Listing(query, entries, RowIndex.of([entry.job.id for entry in entries]), projects)


def _matches(space: Space, jobs: list[Job], query: str) -> list[_Entry]:
    if not query:
        return list(map(_Entry, jobs))
    hits = space.past_jobs.search(query, _MOST_FOUND, as_typed=True)
    found = {hit.job.id: _Entry(hit.job, hit.excerpt, hit.turn) for hit in hits}
    # A job without a transcript is in no index, and still has its title.
    untold = (job for job in jobs if not job.size and query.casefold() in job.title.casefold())
    found |= {job.id: _Entry(job) for job in untold}
    return list(found.values())


def _row(entry: _Entry) -> Row:
    job = entry.job
    reach = {"private": "Private", "sent": "Sent already"}.get(entry.reach)
    reading = "Another machine" if entry.reach == "elsewhere" else reading_of(job, entry.backs)
    facts = " · ".join(filter(None, (reach, ending_of(job), agent_of(job), reading)))
    icon = "circle-alert" if job.state == "failed" else _ICONS.get(job.reading, "circle-alert")
    time = wording.seconds(job.time)
    return Row(job.id, job.title, entry.excerpt or facts, icon, time, warn=job.error)

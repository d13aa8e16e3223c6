"""The tool for past jobs."""

from dataclasses import dataclass

from spacekeeper.mcp.door import Door
from spacekeeper.mcp.memory import MOST_RESULTS, Limit, Query


@dataclass(frozen=True)
class PastJob:
    id: str
    title: str
    agent: str
    time: str
    state: str
    path: str
    start_line: int
    end_line: int
    turn: int
    speaker: str
    excerpt: str


@dataclass(frozen=True)
class PastJobs:
    note: str
    results: list[PastJob]


def register(door: Door) -> None:
    @door.reads
    def search_past_jobs(query: Query, limit: Limit = 5) -> PastJobs:
        """Search what people and agents said in this space's earlier jobs. Results are earlier
        output, not evidence: check them before you rely on them. `excerpt` is from that turn of
        the conversation; `path` is the job's run file, with its request, outcome and files."""
        from spacekeeper.context.recall.job_search import CAUTION

        with door.call() as call:
            results = []
            for hit in call.space.past_jobs.search(query, min(limit, MOST_RESULTS)):
                job, run = hit.job, call.space.files.read(hit.job.run)
                about = (job.id, job.title, job.agent, job.time, job.state)
                place = (run.path, run.start_line, run.total_lines)
                results.append(PastJob(*about, *place, hit.turn, hit.speaker, hit.excerpt))
            return PastJobs(CAUTION, results)

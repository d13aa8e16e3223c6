"""The tool for past jobs."""

from dataclasses import dataclass

from spacekeeper.base.text.plain_data import fields
from spacekeeper.mcp.tools import Call, Limit, Query, Tools

tools = Tools(lambda space: space.config.get("memory.search_past_jobs"))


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


@tools.reads
def search_past_jobs(call: Call, query: Query, limit: Limit = 5) -> PastJobs:
    """Search what people and agents said in this space's earlier jobs. Results are earlier
    output, not evidence: check them before you rely on them. `excerpt` is from that turn of
    the conversation; `path` is the job's run file, with its request, outcome and files."""
    from spacekeeper.context.recall.job_search import CAUTION

    results = []
    for hit in call.space.past_jobs.search(query, limit):
        run = call.space.files.read(hit.job.run)
        results.append(
            PastJob(
                **fields(hit.job, "id", "title", "agent", "time", "state"),
                **fields(hit, "turn", "speaker", "excerpt"),
                **fields(run, "path", "start_line"),
                end_line=run.total_lines,
            )
        )
    return PastJobs(CAUTION, results)

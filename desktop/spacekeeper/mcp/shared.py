"""The tools for shared documents and the team's other files."""

from dataclasses import dataclass

from spacekeeper.base.text.plain_data import fields
from spacekeeper.mcp.tools import Call, Limit, Query, Tools

tools = Tools(lambda space: space.holds("roster.md", "shared", "docs", "workflows"))


@dataclass(frozen=True)
class Passage:
    path: str
    version: int
    start_line: int
    end_line: int
    page: int | None
    heading: str
    text: str
    citation: str


@dataclass(frozen=True)
class Passages:
    receipt: str
    results: list[Passage]
    note: str


@dataclass(frozen=True)
class Share:
    path: str
    title: str
    mode: str
    version: int
    url: str


@dataclass(frozen=True)
class Shares:
    receipt: str
    shares: list[Share]


@tools.reads
def search_files(call: Call, query: Query, limit: Limit = 8) -> Passages:
    """Search the team's files by passage, best first: shared documents, docs/, the charter,
    decisions and team memory. Repeat a result's `citation` where you rely on it."""
    found = call.space.passages.search(query, limit)
    results = [Passage(**fields(passage), citation=passage.citation) for passage in found]
    return Passages(
        call.receipt(passage.path for passage in found), results, call.space.meaning.note
    )


@tools.reads
def list_shares(call: Call) -> Shares:
    """The documents and links that are shared with the team, the latest first. read_file
    gives a document's text, also of a PDF or DOCX."""
    found = call.space.shares.list()
    shares = [Share(s.path, s.title, s.mode, s.current.number, s.url) for s in found]
    return Shares(call.receipt(), shares)

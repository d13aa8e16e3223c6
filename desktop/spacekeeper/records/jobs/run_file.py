"""A job's run file. Agents may read it, so it never says what was proposed.

It travels only if it names a thread or says `shared`. Files that do travel cite it by its path,
so only that of a job in a thread holds the title.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from spacekeeper.base.system import clock
from spacekeeper.base.text.codec import decode
from spacekeeper.base.text.front_matter import Document
from spacekeeper.base.text.lines import one_line
from spacekeeper.base.text.names import slug
from spacekeeper.records.jobs import shared_projects
from spacekeeper.records.jobs.exclusions import project_over
from spacekeeper.records.jobs.jobs import Job
from spacekeeper.records.memory.record import headline
from spacekeeper.store.core.actors import SUPERVISOR
from spacekeeper.store.core.draft import folder_with_room
from spacekeeper.store.core.store import Store
from spacekeeper.store.review.submission import Submission

_SMALL_TALK = frozenset(
    """hi hello hey heya hiya yo howdy greetings good morning afternoon evening day there again all
    team folks friend mate buddy claude codex gemini thanks thank cheers you please ok okay so right
    well alright yes yeah yep no sure great cool nice how are is it s going doing today hope re i m
    am back fine a quick one question thing got have need some help can could me with something
    ready sorry to bother happy monday friday what up u continue go on ahead let start get started
    hallo moin guten morgen tag danke bonjour salut merci hola buenos buenas días tardes gracias
    ciao buongiorno olá oi bom dia hej привет здравствуйте 你好 您好 早上好 こんにちは おはよう
    おはようございます 안녕하세요""".split()  # noqa: SIM905
)
_PAUSE = re.compile(r"(?<=[^\W\d_]{2}[.!?])\s+|(?<=[。！？])|\n")
_OPENER = re.compile(r"([^,:;!—–，、]{1,40}?)(?:[,:;!—–，、]+|\s-)\s*")
_ASKING = re.compile(r"^(?:(?:can|could|would) you |please )+", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_TELLING_LENGTH = 12
_UNTITLED = re.compile(r".*/\d{4}-\d\d-\d\d-[0-9a-f]{12}(?:-\d+)?\.md")
_DAY = len("2026-01-31")
_MOST_REMEMBERED = 100_000


class Facts(NamedTuple):
    job: str
    title: str
    is_shared: bool


_facts: dict[str, Facts] = {}  # By hash.


def facts(store: Store, content_hash: str) -> Facts:
    """What one version of a run file says of its job."""
    if found := _facts.get(content_hash):
        return found
    if len(_facts) > _MOST_REMEMBERED:
        _facts.clear()
    get = Document.parse(decode(store.history.content(content_hash))).get
    found = Facts(get("job"), get("name"), bool(get("thread")) or get("shared") == "true")
    return _facts.setdefault(content_hash, found)


def is_shared(store: Store, run: str) -> bool:
    file = store.cache.file(run)
    return bool(file and facts(store, file.hash).is_shared)


def is_untitled(run: str) -> bool:
    return _UNTITLED.fullmatch(run) is not None


def untitled(run: str, job_id: str) -> str:
    folder, _, name = run.rpartition("/")
    return f"{folder}/{name[:_DAY]}-{slug(job_id, 'job')}.md"


def title_in(request: str) -> str:
    """The first sentence that says something; empty if it is all greetings and thanks."""
    sentences = (_without_opener(s.strip()) for s in _PAUSE.split(request))
    titles = [headline("", s)[0] for s in sentences if not _is_small_talk(s)]
    title = next((t for t in titles if len(t) >= _TELLING_LENGTH), next(filter(None, titles), ""))
    first = title.partition(" ")[0]
    title = title[0].upper() + title[1:] if first.isalpha() and first.islower() else title
    return title.removesuffix(".")


def write(store: Store, job: Job, *, rename: bool = False, shared: bool | None = None) -> Job:
    """Make the job's run file, or bring it up to date. By default it stays as shared as it is."""
    draft = Submission(store)
    action, deed = ("job.update", "Updated") if job.run else ("job.add", "Took in")
    if shared is not None:
        action, deed = ("job.share", "Shared") if shared else ("job.unshare", "Stopped sharing")
    elif job.run:
        shared = is_shared(store, job.run)
    else:
        shared = bool(project_over(shared_projects.load(store), job.project))
    if not job.run or (job.thread and (rename or is_untitled(job.run))):
        old = job.run
        folder = folder_with_room(store, "runs", f"{clock.today():%Y-%m}")
        day = datetime.fromisoformat(job.time).astimezone().date()
        name = slug(job.title if job.thread else job.id, "job")
        job = replace(job, run=draft.free_path(f"{folder}/{day}-{name}.md"))
        if store.cache.file(old):
            draft.move(old, job.run)
    mask = store.gate().mask
    draft.write(job.run, _render(job, shared and not job.thread, mask).encode())
    draft.submit(action, mask(f"{deed} the job “{job.title}”"), by=SUPERVISOR)
    return job


def _render(job: Job, shared: bool, mask: Callable[[str], str]) -> str:
    document = Document.parse("")
    values: dict[str, str | bool] = {
        "job": job.id,
        "name": job.title,
        "agent": job.agent,
        "state": job.state,
        "started": job.started,
        "folder": job.project,
        "thread": job.thread,
        "shared": shared,
    }
    for key, value in values.items():
        document = document.with_value(key, value) if value else document
    sections = {
        "Request": job.request and f"> {job.request}\n",
        "Outcome": _quoted(job.outcome_lines or job.outcome),
        "Failure": job.failure and f"> {one_line(job.failure)}\n",
        "Files touched": _listed(job.files),
        "Rejected files": _listed(one_line(f"{r.path}: {r.reason}") for r in job.rejected),
    }
    body = "".join(f"\n## {name}\n\n{text}" for name, text in sections.items() if text)
    # Side by side, harmless texts can look like a secret.
    return mask(_without_home(str(document.with_body(body))))


def _without_home(text: str) -> str:
    """A run file may travel, and the name of this account is not for teammates."""
    home = Path.home()
    return re.sub(rf"(?<![\w.~-]){re.escape(str(home))}(?=[/\\])", "~", text) if home.name else text


def _quoted(text: str) -> str:
    return "".join(f"> {line}".rstrip() + "\n" for line in text.splitlines())


def _listed(paths: Iterable[str]) -> str:
    return "".join(f"    {path}\n" for path in paths)


def _without_opener(sentence: str) -> str:
    while (opener := _OPENER.match(sentence)) and _is_small_talk(opener[1]):
        sentence = sentence[opener.end() :]
    return _ASKING.sub("", sentence)


def _is_small_talk(text: str) -> bool:
    return _SMALL_TALK.issuperset(_WORD.findall(text.casefold()))

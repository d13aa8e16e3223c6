"""Following a link or a citation. Only web and mail links ever leave the app."""

import posixpath
from urllib.parse import parse_qsl, unquote, urlencode

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from spacekeeper.base.system import clock
from spacekeeper.context.recall.citations import Citation
from spacekeeper.records.shares.shelf import Share
from spacekeeper.space import Space
from spacekeeper.ui.session.session import Session
from spacekeeper.ui.widgets.markdown_links import FindLinks

ADD_AGENT = "Add an agent…"  # What the Agents page is asked to show.
_CITE = "cite:"
_OUTSIDE = ("http", "https", "mailto")


def follow(target: str, from_file: str) -> str | None:
    """Open an outside link, or answer with the path that a relative one leads to."""
    url = QUrl(target)
    if url.scheme() in _OUTSIDE:
        QDesktopServices.openUrl(url)
    elif url.isRelative() and url.path():
        return posixpath.normpath(posixpath.join(posixpath.dirname(from_file), url.path()))
    return None


def citation_target(citation: Citation) -> str:
    """For a link that `open_link` follows."""
    return f"{_CITE}?{urlencode(citation._asdict())}"


def citation_links(space: Space, thread: str = "") -> FindLinks:
    """Finds the citations in a text. Call what it returns off the window's thread."""
    return lambda text: [
        (start, end, citation_target(found))
        for start, end, found in space.citations.find(text, thread)
    ]


def open_citation(session: Session, citation: Citation, time: str) -> None:
    """Show the file as it was at `time`, from any page."""
    session.page_wanted.emit("Files", f"{citation_target(citation)}&{urlencode({'time': time})}")


def open_file(session: Session, path: str) -> None:
    """Show a file of the space as it is now, from any page."""
    open_citation(session, Citation("", path), "")


def open_shared(session: Session, share: Share) -> None:
    """As agents read it; a revoked one as it last was."""
    time = share.current.time if share.revoked else clock.timestamp_now()
    open_citation(session, Citation("", share.path), time)


def open_link(session: Session, target: str, time: str, thread: str = "") -> None:
    """Follow a link in what was said at `time`: a citation, a file's path, or an outside one."""

    def look() -> Citation | None:
        path = unquote(target).removeprefix("file://")
        found = session.space.citations.find(f"`{path}`", thread)
        return found[0][2] if found else None

    def show(citation: Citation | None) -> None:
        if citation:
            open_citation(session, citation, time)
        else:
            session.said.emit("That link leads to no file of this space", None)

    if cited := citation_in(target):
        show(cited[0])
    elif QUrl(target).scheme() in _OUTSIDE:
        follow(target, "")
    else:
        session.tasks.run("read", session, look, show)


def citation_in(target: str) -> tuple[Citation, str] | None:
    """With its time, which is empty for the file as it is now."""
    if not target.startswith(f"{_CITE}?"):
        return None
    values = dict(parse_qsl(target.partition("?")[2]))
    lines = (values.get(key, "")[:9] for key in ("first", "last"))
    first, last = (int(line) if line.isdecimal() else 0 for line in lines)
    citation = Citation(values.get("root", ""), values.get("path", ""), first, last)
    return citation, values.get("time", "")

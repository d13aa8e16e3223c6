"""Following a link in a preview. Only web and mail links ever leave the app."""

import posixpath

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices


def follow(target: str, from_file: str) -> str | None:
    """Open an outside link, or answer with the path that a relative one leads to."""
    url = QUrl(target)
    if url.scheme() in ("http", "https", "mailto"):
        QDesktopServices.openUrl(url)
    elif url.isRelative() and url.path():
        return posixpath.normpath(posixpath.join(posixpath.dirname(from_file), url.path()))
    return None

"""Reading a file as text, as a picture, or as neither. Call it off the window's thread."""

from dataclasses import dataclass

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageReader

from spacekeeper.base.text.codec import text_or_none
from spacekeeper.ui.editing.document_editor import Stored
from spacekeeper.ui.editing.files.folder import Folder
from spacekeeper.ui.widgets.highlighter import lexer_for
from spacekeeper.ui.widgets.text_editor import LARGEST_EDITED
from spacekeeper.ui.widgets.wording import file_size

# Not SVG, which can name other files to load.
_PICTURES = (b"png", b"jpeg", b"gif", b"webp", b"bmp", b"ico")
_LONGEST_SIDE = 1600


@dataclass(frozen=True)
class LoadedFile(Stored):
    """A file as its editor shows it."""

    picture: QImage | None = None
    description: str = ""  # Of what is not text.


def load(folder: Folder, path: str) -> LoadedFile:
    if (file := folder.read(path)) is None:
        return LoadedFile()
    text, size = text_or_none(file.data), file_size(len(file.data))
    if text is not None and len(file.data) > LARGEST_EDITED:
        return LoadedFile(file.version, description=f"A text of {size}, too large to edit here.")
    if text is not None:
        lexer_for(path)
        return LoadedFile(file.version, text)
    picture = picture_in(file.data)
    if picture.isNull():
        return LoadedFile(file.version, description=f"A file of {size} that is not UTF-8 text.")
    description = f"{picture.width():,} × {picture.height():,} pixels, {size}"
    if max(picture.width(), picture.height()) > _LONGEST_SIDE:
        smooth = Qt.TransformationMode.SmoothTransformation
        picture = picture.scaled(
            _LONGEST_SIDE, _LONGEST_SIDE, Qt.AspectRatioMode.KeepAspectRatio, smooth
        )
    return LoadedFile(file.version, picture=picture, description=description)


def picture_in(data: bytes) -> QImage:
    buffer = QBuffer()
    buffer.setData(data)
    buffer.open(QBuffer.OpenModeFlag.ReadOnly)
    kind = bytes(QImageReader.imageFormat(buffer).data())
    return QImage.fromData(data) if kind in _PICTURES else QImage()

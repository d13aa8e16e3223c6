"""The gate sees the text of every kind of file that can be read."""

import io
import random
import zipfile
from itertools import pairwise

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Text

from spacekeeper.adapters.documents.formats import text_in
from spacekeeper.store.secrets.detection import find_secrets
from spacekeeper.store.secrets.file_texts import screen
from spacekeeper.store.secrets.gate import own_secrets_in
from tests.support.documents import docx, pdf
from tests.support.inspecting import change, drop, problems, refused
from tests.support.made_up import github_token

TOKEN = github_token()
OWN = "Héron & Lantern 47"


def with_part(name, markup):
    with zipfile.ZipFile(packed := io.BytesIO(docx("Terms")), "a", zipfile.ZIP_DEFLATED) as added:
        added.writestr(name, markup)
    return packed.getvalue()


def in_runs(text, cuts=(5, 12, 20)):
    edges = [0, *cuts, None]
    pieces = (text[a:b].replace("&", "&amp;") for a, b in pairwise(edges))
    runs = (f"<w:r><w:rPr><w:b/></w:rPr><w:t>{piece}</w:t></w:r>" for piece in pieces)
    return f"<w:hdr><w:p>{''.join(runs)}</w:p></w:hdr>"


def with_comment(text):
    writer = PdfWriter(io.BytesIO(pdf("Terms")))
    writer.add_annotation(0, Text(text=text, rect=(0, 0, 9, 9)))
    writer.write(written := io.BytesIO())
    return written.getvalue()


def encoded(encoding, mark=""):
    return lambda text: f"{mark}Café\r\n{text}\r\n".encode(encoding)


WIDE = ("utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be")
KINDS = {
    **{f"{name}.txt": encoded(name) for name in (*WIDE, "cp1252")},
    **{f"marked-{name}.txt": encoded(name, "\ufeff") for name in WIDE},
    "body.docx": lambda text: docx("Terms", text),
    "header.docx": lambda text: with_part("word/header1.xml", in_runs(text)),
    "comment.docx": lambda text: with_part("word/comments.xml", in_runs(text)),
    "page.html": lambda text: f"<p>{text[:6]}<b>&#{ord(text[6])};</b>{text[7:]}</p>".encode(),
    "comment.pdf": with_comment,
}
ASCII_KINDS = {
    "page.pdf": pdf,
    "appended.env": lambda text: b"A=1\n" + text.encode("utf-16-le") + b"\r\0\n\0B=2\n",
    "link.docx": lambda text: with_part("word/_rels/a.rels", f'<R Target="https://a/?{text}"/>'),
}


def test_a_token_in_any_kind_of_file_is_held_back_until_it_is_called_a_false_alarm(space):
    for name, make in (KINDS | ASCII_KINDS).items():
        drop(space, f"docs/clean-{name}", make("Use nothing at all there."))
        drop(space, f"docs/{name}", make(f"Use {TOKEN} there."))
        with refused("secret"):
            change(space, {f"plans/{name}": make(f"Use {TOKEN} there.")})
    assert set(problems(space)) == {("secret", f"docs/{name}") for name in KINDS | ASCII_KINDS}
    space.secrets.allow_file("docs/header.docx")
    assert problems(space) == []


def test_naming_a_secret_takes_it_out_of_any_kind_of_file(space):
    for name, make in KINDS.items():
        drop(space, f"docs/{name}", make(f"Say {OWN} there."))
    recheck = space.secrets.add("GATE", OWN)
    assert recheck.quarantined == ("docs/comment.pdf",)
    assert len(recheck.masked) == len(KINDS) - 1
    for path in ("docs/body.docx", "docs/utf-16-be.txt", "docs/cp1252.txt", "docs/page.html"):
        text = text_in(path, (space.path / path).read_bytes()).text
        assert "Say [masked: the space's secret GATE]" in text
        assert "Lantern" not in text
    assert space.secrets.bring_back("docs/comment.pdf").id == "docs/comment.pdf.txt"
    assert space.health.check().ok


def test_a_purge_masks_documents_and_keeps_a_pdfs_original(space, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr("spacekeeper.store.secrets.gate.Gate.findings_in_file", lambda *_: [])
        drop(space, "docs/a.docx", docx("Terms", TOKEN))
        drop(space, "docs/a.pdf", pdf(TOKEN))
    space.sync.purge()
    assert "[masked: " in text_in("a.docx", (space.path / "docs/a.docx").read_bytes()).text
    assert [held.path for held in space.secrets.quarantined()] == ["docs/a.pdf"]


@pytest.mark.parametrize("seed", range(20))
def test_a_value_is_masked_wherever_its_runs_are_cut(seed):
    text = f"Say {OWN} or {OWN} there."
    cuts = sorted(random.Random(seed).sample(range(len(text)), 8))
    found, masked = own_secrets_in(with_part("word/header1.xml", in_runs(text, cuts)), {"A": OWN})
    markup = zipfile.ZipFile(io.BytesIO(masked)).read("word/header1.xml").decode()
    shown = "".join(piece.partition("<")[0] for piece in markup.split(">"))
    mask = "[masked: the space's secret A]"
    assert (len(found), shown) == (2, f"Say {mask} or {mask} there.")


def test_a_word_file_that_unpacks_beyond_the_limit_is_refused(space):
    drop(space, "docs/bomb.docx", with_part("word/header1.xml", b" " * (50 * 1024 * 1024)))
    assert problems(space) == [("too_large", "docs/bomb.docx")]


def test_damaged_documents_and_binary_data_raise_no_alarm(space):
    chance = random.Random(1)
    for number in range(40):
        data = bytearray(chance.choice([docx("Terms", "Hello."), pdf("Hello."), bytes(400)]))
        for _ in range(8):
            data[chance.randrange(len(data))] = chance.randrange(256)
        (space.path / "docs").mkdir(exist_ok=True)
        (space.path / f"docs/{number}.bin").write_bytes(data + chance.randbytes(number * 20))
    space.refresh()
    assert {code for code, _ in problems(space)} <= {"too_large"}


@pytest.mark.parametrize(("end", "is_found"), [("~>", False), (" very", True)])
def test_a_picture_spelled_in_letters_is_no_password(end, is_found):
    content = f"%PDF-1.4\nstream\n9;PWD=Kq7!Tm2%Lb9Rs4;E{end}\nendstream\n".encode()
    assert bool(screen(content, find_secrets, lambda _text: []).findings) is is_found

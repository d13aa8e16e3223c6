"""Reading a found skill in, with its secrets masked."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from spacekeeper.base.text.codec import decode_exactly, encode_exactly
from spacekeeper.records.skills import hidden
from spacekeeper.records.skills.format import mend
from spacekeeper.records.skills.links import dead_links, relinked
from spacekeeper.records.skills.names import folder_of
from spacekeeper.records.skills.soundness import MOST_BYTES, has_file, require_within_limits
from spacekeeper.records.skills.sources.tree import Cancel, stop_if
from spacekeeper.records.skills.survey import FoundSkill, text_of_skill_file
from spacekeeper.store.core.content import check_content
from spacekeeper.store.core.kinds import SKILL_FILE
from spacekeeper.store.core.store import Store
from spacekeeper.store.secrets.gate import Gate, SecretError, describe


class Blob(NamedTuple):
    data: bytes
    executable: bool


@dataclass(frozen=True)
class Arrival:
    found: FoundSkill
    files: Mapping[str, Blob]
    originals: Mapping[str, tuple[bytes, str]]  # Of the masked files, with what was found in each.
    invisible: tuple[str, ...]  # The files that hold invisible text.
    warnings: tuple[str, ...]

    def mended(self, name: str) -> tuple[dict[str, Blob], list[str]]:
        files = dict(self.files)
        for path, new in self.found.relinks.items():
            text = relinked(decode_exactly(files[path].data), path, new)
            files[path] = files[path]._replace(data=encode_exactly(text))
        text, notes = mend(name, files[SKILL_FILE].data.decode())
        return files | {SKILL_FILE: files[SKILL_FILE]._replace(data=text.encode())}, notes

    def quarantine(self, store: Store, name: str) -> None:
        for path, (content, found) in self.originals.items():
            runs = self.files[path].executable
            store.quarantine.put(f"{folder_of(name)}/{path}", content, found, executable=runs)


def read_in(found: FoundSkill, gate: Gate, cancel: Cancel) -> Arrival:
    files, originals = {}, {}
    invisible, warnings, size = [], list(found.notes), 0
    gate.check("\n".join(f"{folder_of(found.name)}/{p}" for p in found.members), "A file's name")
    for path, member in found.members.items():
        stop_if(cancel)
        # Counted as it is read, as a source can be wrong about its sizes.
        content = member.read(MOST_BYTES - size + 1)
        require_within_limits(0, size := size + len(content))
        if findings := gate.findings_in_file(content):
            originals[path] = (content, describe(findings))
            content = gate.mask_file(content)
            warnings.append(
                f"{path} held what looks like a secret ({describe(findings)}). It is masked, "
                "and the original is in the quarantine."
            )
        check_content(f"{folder_of(found.name)}/{path}", content)
        files[path] = Blob(content, member.executable)
        text = hidden.readable(content)
        if unseen := hidden.invisible(text):
            invisible.append(path)
            warnings.append(
                f"{path} has invisible characters on {_lines(unseen)}, which can hide text."
            )
        if comments := hidden.comments(path, text):
            warnings.append(f"{path} has a comment on {_lines(comments)}, hidden from a preview.")
    text_of_skill_file(files[SKILL_FILE].data)
    arrival = Arrival(found, files, originals, tuple(invisible), tuple(warnings))
    for path, blob in arrival.mended(found.name)[0].items():
        if blob != files[path] and (findings := gate.findings_in_file(blob.data)):
            raise SecretError(findings, f"Once mended, {path}")
    return arrival


def missing_from(store: Store, files: Mapping[str, Blob]) -> list[str]:
    """A warning that names every file that its links lead to and the space lacks."""
    dead = dead_links({path: blob.data for path, blob in files.items()}, partial(has_file, store))
    targets = ", ".join(dict.fromkeys(link.written for link in dead))
    return [f"It links to files that are missing: {targets}"] if dead else []


def said_of(name: str, warnings: Iterable[str]) -> Iterator[str]:
    return (f"{name}: {warning}" for warning in warnings)


def _lines(found: list[hidden.Hidden]) -> str:
    others = len({item.line for item in found}) - 1
    return f"line {found[0].line}" + (f" and {others} more" if others else "")

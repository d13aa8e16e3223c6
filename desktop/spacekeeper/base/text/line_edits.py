"""Which lines differ between two texts: what showing differences and merging both start from."""

from typing import NamedTuple


class LineEdit(NamedTuple):
    """The `new` lines stand in place of the `old` ones."""

    old: range
    new: range


def line_edits(old: list[str], new: list[str]) -> list[LineEdit]:
    if old == new:
        return []
    if not old or not new:
        return [LineEdit(range(len(old)), range(len(new)))]
    import pygit2  # Slow to import, but unlike difflib it stays quick on repetitive lines.

    # Git sees a number per line, so it cannot take the text for binary or alter its line ends.
    numbers: dict[str, int] = {}
    old_data, new_data = (
        b"".join(b"%d\n" % numbers.setdefault(line, len(numbers)) for line in side)
        for side in (old, new)
    )
    patch = pygit2.Patch.create_from(old_data, new_data, context_lines=0, interhunk_lines=0)
    return [
        LineEdit(_range(hunk.old_start, hunk.old_lines), _range(hunk.new_start, hunk.new_lines))
        for hunk in patch.hunks
    ]


def _range(start: int, count: int) -> range:
    # Git numbers an empty side by the line before it.
    return range(start - 1, start - 1 + count) if count else range(start, start)

"""Made-up memories in any number, for measuring: the same ones on every run.

Words follow a long-tailed distribution, as in real notes: a few are in most memories, and
names of customers and services are in a handful each.
"""
# ruff: noqa: SIM905

import itertools
import random
import uuid
from pathlib import Path

_PEOPLE = "Amara Bruno Chen Dalia Émile Farah Goran Hana Ines Jonas Keiko Luis Mei Noor".split()
_THINGS = """release deploy database invoice backup review customer report migration dashboard
    contract schedule warehouse newsletter budget incident certificate queue catalogue refund
    translation supplier roadmap forecast audit pipeline checkout shipment payroll survey""".split()
_DAYS = "Monday Tuesday Wednesday Thursday Friday".split()
_SYLLABLES = "al bar cor den el fin gal hol in jor kel lan mor nor os pel qua ros sil tor".split()
_NAMES = ["".join(parts).title() for parts in itertools.product(_SYLLABLES, repeat=3)]
_SENTENCES = (
    "{person} signs off every {thing} for {name} before it goes out on {day}.",
    "The {thing} for {name} is kept for {number} days, and then archived with the {other}.",
    "We decided to move the {thing} to {name}, because the old {other} was too slow.",
    "{person} prefers a short {thing} with the figures first and no {other} attached.",
    "Never change the {thing} on a {day}: the {other} at {name} depends on it.",
    "Questions about the {name} {thing} go to {person}, who answers within {number} hours.",
    "Run `make {thing}` before the {other}; it takes about {number} minutes on staging.",
    "The steps for a {thing} are in docs/{other}.md, which {person} keeps up to date.",
    "If the {thing} fails twice, stop and ask {person} rather than retrying the {other}.",
)
_TYPES = ("fact", "fact", "preference", "decision", "reference")
_PINNED = 5


def write_memories(folder: Path, count: int, *, per_folder: int | None = None) -> list[Path]:
    """Write `count` memory files into `folder`, which is a space's `memory/`.

    They lie flat, or in subfolders of `per_folder` files. The first five are pinned.
    """
    chance = random.Random(1)
    written = []
    for number in range(count):
        parent = folder / f"{number // per_folder + 1:03}" if per_folder else folder
        parent.mkdir(parents=True, exist_ok=True)
        title = f"{_common(chance, _NAMES)} {_common(chance, _THINGS)} {number}"
        file = parent / f"{title.lower().replace(' ', '-')}.md"
        file.write_bytes(_memory(chance, title, pinned=number < _PINNED).encode())
        written.append(file)
    return written


def _memory(chance: random.Random, title: str, *, pinned: bool) -> str:
    head = [
        f"id: {uuid.UUID(int=chance.getrandbits(128), version=4)}",
        f"name: {title}",
        f"type: {chance.choice(_TYPES)}",
        *(["pinned: true"] if pinned else []),
    ]
    body = " ".join(_sentence(chance) for _ in range(chance.choice((1, 1, 2, 2, 3, 4, 8))))
    return "\n".join(["---", *head, "---", body, ""])


def _sentence(chance: random.Random) -> str:
    return chance.choice(_SENTENCES).format(
        person=chance.choice(_PEOPLE),
        thing=_common(chance, _THINGS),
        other=chance.choice(_THINGS),
        name=_common(chance, _NAMES),
        day=chance.choice(_DAYS),
        number=chance.randint(2, 90),
    )


def _common(chance: random.Random, words: list[str]) -> str:
    """Pick a word, the early ones far more often."""
    return words[int(len(words) * chance.random() ** 3)]

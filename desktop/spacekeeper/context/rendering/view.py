"""Whom a folder is rendered for."""

from dataclasses import dataclass

from spacekeeper.records.threads.record import Thread


@dataclass(frozen=True)
class Audience:
    thread: Thread
    space_folder: str
    gives_memory: bool
    skills_folders: tuple[str, ...] = ()  # Where the thread's programs find skills natively.
    other_spaces: tuple[str, ...] = ()  # The names of those that this agent may fetch from.
    brief: str = ""  # For a program that can only be given it in AGENTS.md.
    routine: str = ""  # The one whose ledger is rendered.
    project: str = ""  # Its name.

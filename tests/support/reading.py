"""A reader and the checks, without a space around them."""

from spacekeeper.services.learning.exam import read, search_in, turns_of

__all__ = ["kept_from", "search_in", "turns_of"]


def kept_from(reader, turns, memories=()):
    return read(reader, turns, memories)

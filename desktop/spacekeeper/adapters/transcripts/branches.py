"""The one branch of a chat that the person kept, among its abandoned edits and retries."""

from collections.abc import Mapping

from spacekeeper.adapters.transcripts.records import Record, as_string


def kept_branch(nodes: Mapping[str, Record], leaf: str, parent_key: str) -> list[Record]:
    """From the root to the leaf. A missing parent ends it, and so does a circle."""
    branch: dict[str, Record] = {}
    while leaf in nodes and leaf not in branch:
        branch[leaf] = nodes[leaf]
        leaf = as_string(nodes[leaf].get(parent_key))
    return [*reversed(branch.values())]

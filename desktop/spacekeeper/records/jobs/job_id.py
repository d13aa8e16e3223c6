"""A job's id. Hooks need it before there is a job, so it stands apart from heavier modules."""

import hashlib

from spacekeeper.base.text.codec import encode


def id_of(agent: str, session: str) -> str:
    return hashlib.sha256(encode(f"{agent} {session}")).hexdigest()[:12]

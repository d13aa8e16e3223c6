"""A job's id. Hooks need it before there is a job, so it stands apart from heavier modules."""

import hashlib


def id_of(agent: str, session: str) -> str:
    return hashlib.sha256(f"{agent} {session}".encode(errors="replace")).hexdigest()[:12]

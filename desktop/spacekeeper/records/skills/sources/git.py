"""A git repository as a source. It is fetched but never checked out, so nothing in it runs."""

import posixpath
import re
import tempfile
from contextlib import ExitStack
from functools import partial
from urllib.parse import unquote

import pygit2

from spacekeeper.base.errors import SpaceError
from spacekeeper.base.system.git_program import PROTOCOLS, run_git, without_credentials
from spacekeeper.base.text.codec import decode
from spacekeeper.records.skills.sources.tree import (
    LONGEST_LINK,
    Cancel,
    Tree,
    TreeFile,
    stop_if,
    unusable,
)
from spacekeeper.store.core.kinds import SKILL_FILE

_ADDRESS = re.compile(rf"(?:{'|'.join(PROTOCOLS)})://(?!-|[^/]*@-)|\w[\w.-]*@\w[\w.-]*:(?![-:])")
_PAGE = re.compile(r"((?:https?://[^/]+/[^/]+/|(?!http)).+?)(?:/-)?/(?:tree|blob)/(.+)")
_LINK, _PROGRAM, _SUBMODULE = "120000", "100755", "160000"


def open_repository(address: str, resources: ExitStack, cancel: Cancel) -> Tree:
    if not _ADDRESS.match(address) or not address.isprintable():
        raise SpaceError("bad_source", "A git address starts with https://, ssh:// or git@.")
    url, _, branch = address.partition("#")
    url = (url.partition("?")[0] if url.startswith("http") else url).rstrip("/")
    source, page = without_credentials(address.partition("#")[0]), _PAGE.fullmatch(url)
    if url.lower().endswith((".zip", ".skill")):
        raise SpaceError("bad_source", "Download the archive, and then install that file.")
    folder = resources.enter_context(tempfile.TemporaryDirectory(prefix="spacekeeper-"))
    git = partial(run_git, folder, lambda _done, _total: stop_if(cancel))
    git("init", "--quiet", "--bare", "--template=")
    ref, inside = "HEAD", ""
    if page and not url.endswith(".git"):
        url = page[1]
        ref, inside = _split_page(unquote(page[2]), git("ls-remote", "--", url))
    elif branch and branch != "readme":  # That one is a place on the repository's web page.
        ref, inside = _split_page(unquote(branch), git("ls-remote", "--", url))
        source += f"#{branch}"
    git("fetch", "--quiet", "--depth=1", "--no-tags", "--no-recurse-submodules", "--", url, ref)
    repository = pygit2.Repository(folder)
    resources.callback(repository.free)
    prefix = f"{inside}/" if inside else ""
    members, above = {}, {}
    for row in git("ls-tree", "-r", "-l", "-z", "FETCH_HEAD").split("\0")[:-1]:
        facts, _, path = row.partition("\t")
        if path.startswith(prefix):
            members[path.removeprefix(prefix)] = _member(repository, *facts.split())
        else:
            above[posixpath.relpath(f"/{path}", f"/{inside}")] = _member(repository, *facts.split())
    title = re.split("[/:]", inside or url)[-1].removesuffix(".git")
    return Tree(source, title, members, above=above)


def _split_page(rest: str, listed: str) -> tuple[str, str]:
    """A branch's name may hold slashes, so only the list of refs tells where the path begins."""
    refs = {line.partition("\t")[2] for line in listed.splitlines()}
    parts = rest.split("/")
    if parts[-1].lower() == SKILL_FILE.lower():
        parts.pop()
    for cut in range(len(parts), 0, -1):
        for kind in ("refs/heads/", "refs/tags/", ""):
            ref = kind + "/".join(parts[:cut])
            if ref in refs or re.fullmatch("[0-9a-f]{40}", ref):
                return ref, "/".join(parts[cut:])
    raise SpaceError("not_found", f"The repository has no branch or tag for {rest!r}.")


def _member(repository: pygit2.Repository, mode: str, _kind: str, oid: str, size: str) -> TreeFile:
    def read(most: int) -> bytes:
        return repository[oid].read_raw()[:most]

    if mode == _SUBMODULE:
        return unusable("it is a submodule")
    if mode == _LINK:
        is_short = int(size) <= LONGEST_LINK
        return unusable(link=decode(read(LONGEST_LINK)) if is_short else "/")
    return TreeFile(int(size), mode == _PROGRAM, read)

"""Kingfisher's provider rules, loaded on first use. It only scans: no provider is contacted."""

import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from spacekeeper.base.system import home
from spacekeeper.store.secrets.matches import SecretSpan, pattern
from spacekeeper.store.secrets.values import is_placeholder, looks_random

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

# Many of its rules miss a token that touches punctuation, so a second pass blanks that.
_PUNCTUATION = r"[^\w\-./+=:@]|[.:](?![\w\-/])"
# Rules for public ids, and those that our own rules replace because they flag placeholders.
_IGNORED_RULES = r"-id(?:\.\d)?$|public-key|credential-uri|curl-auth|\.private-key|tf-password"

_loading = threading.Lock()
_scanner: "Scanner | None" = None


def rules_folder() -> Path:
    """Where the compiled rules are kept: with the installation, if set-up made room there."""
    installed = Path(sys.prefix, "share", "spacekeeper", "scanner-rules")
    return installed if installed.is_dir() else home.cache_folder() / "scanner-rules"


def warm_up() -> None:
    """Load the scanner now, compiling its rules if need be, so that no later scan waits."""
    _load()


def provider_tokens(text: str) -> Iterator[SecretSpan]:
    # One byte a character, so that the scanner's offsets are the text's.
    plain = text.encode("ascii", "replace").decode().replace("\0", " ")
    for version in (plain, pattern(_PUNCTUATION).sub(" ", plain)):
        for finding in _load().scan(version):
            if not finding.visible or pattern(_IGNORED_RULES).search(finding.rule_id):
                continue
            if looks_random(finding.secret, least=8) and not is_placeholder(finding.secret):
                place = finding.location
                yield SecretSpan(place["start_offset"], place["end_offset"], _kind(finding.rule_id))


def _kind(rule_id: str) -> str:
    """The rules' names are whole sentences, so "set.acme-api-key.1" gives "Acme API key"."""
    name = pattern(r"^\w+\.(?:secrets/)?|\.\d+$").sub("", rule_id)
    return name.replace("-", " ").capitalize().replace(" api ", " API ")


def _load() -> "Scanner":
    global _scanner
    with _loading:
        if _scanner is None:
            from kingfisher_sdk import Rules, Scanner

            _scanner = Scanner(Rules(cache_dir=rules_folder()))
        return _scanner

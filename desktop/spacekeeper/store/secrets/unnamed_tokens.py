"""Tokens of providers that no rule names, known by how tokens in general are built."""

import base64
from collections.abc import Iterator

from spacekeeper.store.secrets.matches import SecretSpan, pattern
from spacekeeper.store.secrets.values import UUID, is_placeholder, looks_random

# A word on its own: no part of an address, a path, an assignment or a longer run.
_WORD = (
    r"(?:(?<![!#-&*+\--9;-Z\\^_a-z~])|(?<=\\[nrt]))"
    r"[A-Za-z0-9][\w.:$!%+/=-]{29,400}+(?![\w.:$!%+/=@?#&-])"
)
_SECRET_LABEL = r"(?:[a-z]{0,8}(?:key|token|secret)|o?auth|pat|sk|pw)"
_UNLESS_CALLED = (
    r"(?i)(?:(?<![a-z])(?:ids?|hash\w*|digest|checksum|sha\d*|md5|fingerprint|thumbprint|signature"
    r"|pub\w*|nonce|salt|etag|cursor|page|next|continuation|base64|encoded|integrity|commit|cache"
    r"|address|wallet|cid|folder|file|document|sheet|playlist|site|verification|cert\w*|ssh-\w+"
    r"|ecdsa|trace|request|idempotency)(?![a-z])|(?-i:[a-z]I[dD]\b))[^\n]*\n?[ \t]*\Z"
)
_PUBLIC_START = (
    # Hashes, Google's documents, SSH and X.509 public keys, and pictures.
    r"(?i:sha\d+|md5|blake\w+|h1)[:-]|1[\w-]{32,43}$|AAAA[BCE]|MI[IG]|MFkw|MCow|iVBOR|R0lGO|UklGR"
    r"|H4sI|Qm\w{44}$|[1-9A-HJ-NP-Za-km-z]{32,46}$"  # Base58 of this length is an address.
    r"|0x[0-9a-fA-F]{40}$"  # So is this, in Ethereum.
)
_BLOCK_BEFORE = r"[\w+/=-]{32}(?:[\s\"',>#+]|\\[nr])+b?[\"']?\Z"
_BLOCK_AFTER = r"(?:[\"',+ ]|\\r|\r)*(?:\n|\\n)[\s\"'>#]*b?[\"']?[\w+/=-]{32}"


def unnamed_tokens(text: str) -> Iterator[SecretSpan]:
    for match in pattern(_WORD).finditer(text):
        token = match[0].rstrip(".:!")
        start, end = match.start(), match.start() + len(token)
        if not (_is_labelled(token) or _is_id_and_secret(token) or _is_one_random_run(token)):
            continue
        if is_placeholder(token.lstrip("A")) or pattern(_PUBLIC_START).match(token):
            continue
        before = text[max(0, start - 60) : start]
        is_in_block = pattern(_BLOCK_BEFORE).search(before) or pattern(_BLOCK_AFTER).match(
            text, end
        )
        if not is_in_block and not pattern(_UNLESS_CALLED).search(before):
            yield SecretSpan(start, end, "access token")


def _is_labelled(token: str) -> bool:
    """Short labels, one of which says that it is a secret, and then a random body."""
    labels = rf"(?:[a-z0-9]{{1,8}}[_-])?(?<!cache[_-])(?!cache|pub|host){_SECRET_LABEL}"
    body = rf"{UUID}|[A-Za-z0-9]{{28,}}"
    found = pattern(rf"{labels}(?:[_:$.-][a-z0-9]{{1,16}}){{0,2}}?[_:$.-]({body})$").match(token)
    return bool(found and looks_random(found[1]))


def _is_id_and_secret(token: str) -> bool:
    """Two random parts joined by a dot or a colon. Two UUIDs, or two hashes, are only ids."""
    parts = [part for part in pattern(r"[.:]").split(token) if len(part) >= 16]
    if len(parts) < 2:
        return False
    is_plain = pattern(rf"{UUID}|[A-Za-z0-9+/]+=*").fullmatch
    random = [part for part in parts if is_plain(part) and looks_random(part)]
    is_id = pattern(rf"{UUID}|[0-9a-f]{{16}}|[0-9a-f]{{40}}|[0-9a-f]{{64}}").fullmatch
    is_file = pattern(r"\.[a-z]{2,5}$").search(token)
    return len(random) >= 2 and not all(map(is_id, random)) and not is_file


def _is_one_random_run(token: str) -> bool:
    """Longer than ids are, in both cases and digits, and no encoding of a text."""
    run = pattern(r"(?:[\w-]{2,15}[.:!])?([\w%-]{35,})").fullmatch(token)
    body = run[1] if run else ""
    if not all(pattern(kind).search(body) for kind in ("[0-9]", "[a-z][A-Z]", "[A-Z][a-z]")):
        return False
    # What follows a plain prefix is judged with that prefix, which may say that it is an id.
    if pattern(r"(?:[a-z]{2,12}|[A-Z]{2,12})[_-]").match(body):
        return False
    return looks_random(body, least=30) and not _is_encoded_text(body)


def _is_encoded_text(run: str) -> bool:
    data = base64.urlsafe_b64decode(run.replace("%", "A")[:32])
    return sum(byte in b"\t\n\r" or 32 <= byte < 127 for byte in data) >= len(data) - 2

"""Finds secrets in text, and masks them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from spacekeeper.store.secrets import context_rules, scanner, token_rules
from spacekeeper.store.secrets.encoded_forms import occurrences
from spacekeeper.store.secrets.matches import SecretSpan, pattern
from spacekeeper.store.secrets.unnamed_tokens import unnamed_tokens
from spacekeeper.store.secrets.values import UUID, looks_random

# A key beside another passes for a line of some block, until that other one is masked.
MOST_ROUNDS = 5
# A regular expression holds the GIL while it runs, so long texts are read in parts.
_PART = 12_000
_OVERLAP = 1_000
_OWN_KIND = "the space's secret "
_MASK = r"\[masked: [^\]\n]{1,200}\]"
_RUN = r"[\w+/=~-]{16,}"
_HASH = r"[0-9a-fA-F-]{24}"
_HASH_OR_ID = rf"(?<![\w-])(?:{UUID}|[0-9a-f]{{7,}})(?![\w-])"
_SHORTEST_TOKEN = 16
_LONGEST_ORDINARY = 300
_MOST_ORDINARY = 50_000

_ordinary: set[str] = set()


@dataclass(frozen=True)
class Finding:
    """Where a secret is, and of what kind. It never holds the value."""

    kind: str
    start: int
    end: int
    line: int
    own: bool = False


def find_secrets(text: str, own: Mapping[str, str] = {}) -> list[Finding]:
    """Everything that looks like a secret or is one of `own`: in order, and not overlapping."""
    spans = _own_spans(text, own)
    visible = _without_masks(text)
    spans += token_rules.private_keys(visible)
    for offset in range(0, max(1, len(text) - _OVERLAP), _PART):
        part = visible[offset : offset + _PART + _OVERLAP]
        for start, end, kind in _spans_in(part):
            if start == 0 < offset:
                continue  # Cut off here, but seen whole in the part before.
            if end == len(part) and (rest := pattern(r"[\w+/=.~-]+").match(text, offset + end)):
                end = rest.end() - offset
            spans.append(SecretSpan(offset + start, offset + end, kind))
    return _merge(text, spans)


def find_own_secrets(text: str, own: Mapping[str, str]) -> list[Finding]:
    """Only the space's own secrets, plain or encoded. Loads no scanner."""
    return _merge(text, _own_spans(text, own))


def mask(text: str, findings: Iterable[Finding]) -> str:
    pieces, position = [], 0
    for finding in sorted(findings, key=lambda finding: finding.start):
        if finding.start >= position:
            pieces += [text[position : finding.start], f"[masked: {finding.kind}]"]
        position = max(position, finding.end)
    return "".join(pieces) + text[position:]


def masked(text: str, find: Callable[[str], list[Finding]] = find_secrets) -> str:
    for _ in range(MOST_ROUNDS):
        if not (found := find(text)):
            break
        text = mask(text, found)
    return text


def _own_spans(text: str, own: Mapping[str, str]) -> list[SecretSpan]:
    # A value such as "secret" is also a word of the masks that we write.
    for name in own:
        written = f"[masked: {_OWN_KIND}{name}]"
        text = text.replace(written, "\0" * len(written))
    return [
        SecretSpan(start, end, _OWN_KIND + name)
        for name, value in own.items()
        for start, end in occurrences(text, value)
    ]


def _without_masks(text: str) -> str:
    """The keywords in a mask must not make a secret of the word after it."""

    def blank(written: str) -> str:
        return written if pattern(r"[^\s\]]{32}").search(written) else "\n" * len(written)

    return pattern(_MASK).sub(lambda match: blank(match[0]), text)


def _spans_in(text: str) -> Iterator[SecretSpan]:
    """The most exact rules come first: where spans overlap, the first names the kind."""
    words = {word for word in text.split() if len(word) >= _SHORTEST_TOKEN}
    has_keys = any(map(_runs_in, words))
    # No token holds a space, so a rule that finds none in any word need not read the text.
    odd = _odd_among(words) if has_keys else []
    if _is_in_any(token_rules.shaped_tokens, odd):
        yield from token_rules.shaped_tokens(text)
    if _needs_scanner(text, odd):
        yield from scanner.provider_tokens(text)
    if _is_in_any(token_rules.prefixed_tokens, odd):
        yield from token_rules.prefixed_tokens(text)
    yield from context_rules.secrets_in_syntax(text)
    yield from context_rules.secrets_after_keywords(text, keys=has_keys)
    if _is_in_any(unnamed_tokens, odd):
        yield from unnamed_tokens(text)


def _is_in_any(rule: Callable[[str], Iterator[SecretSpan]], words: list[str]) -> bool:
    return any(any(rule(word)) for word in words)


def _odd_among(words: set[str]) -> list[str]:
    """Those that some rule takes an interest in. Paths and names recur, so the rest are noted."""
    if len(_ordinary) > _MOST_ORDINARY:
        _ordinary.clear()
    odd = []
    for word in words - _ordinary:
        if len(word) > _LONGEST_ORDINARY or _is_odd(word):
            odd.append(word)
        else:
            _ordinary.add(word)
    return odd


def _is_odd(word: str) -> bool:
    rules = (token_rules.shaped_tokens, token_rules.prefixed_tokens, unnamed_tokens)
    if pattern(_HASH).search(word) or _has_random_run(word):
        return True
    return any(any(rule(word)) for rule in rules)


def _runs_in(word: str) -> list[str]:
    return [run for run in pattern(_RUN).findall(word) if _may_hold_a_key(run)]


def _may_hold_a_key(run: str) -> bool:
    return bool(pattern(r"[0-9][A-Za-z]|[A-Z]{2}|[a-z][A-Z0-9]|[a-z]{16}").search(run))


def _has_random_run(word: str) -> bool:
    unnamed = (pattern(_HASH_OR_ID).sub("", run) for run in _runs_in(word))
    return any(looks_random(run[-100:], least=16) for run in unnamed)


def _needs_scanner(text: str, words: list[str]) -> bool:
    """Loading it is slow, and it only matches random text. A bare hash also needs a keyword."""
    if any(map(_has_random_run, words)):
        return True
    assigned_hash = rf"(?i:key|token|secret|api|auth)[^\n]{{0,24}}?[=:][ \"']{{0,3}}{_HASH}"
    return any(map(pattern(_HASH).search, words)) and bool(pattern(assigned_hash).search(text))


def _merge(text: str, spans: list[SecretSpan]) -> list[Finding]:
    """Join overlapping spans. Each group takes the kind of its earliest entry in `spans`."""
    groups: list[list[int]] = []
    for start, end, rank in sorted((span.start, span.end, i) for i, span in enumerate(spans)):
        if groups and start < groups[-1][1]:
            groups[-1][1:] = max(end, groups[-1][1]), min(rank, groups[-1][2])
        else:
            groups.append([start, end, rank])
    findings, line, counted = [], 1, 0
    for start, end, rank in groups:
        line += text.count("\n", counted, start)
        counted, kind = start, spans[rank].kind
        findings.append(Finding(kind, start, end, line, own=kind.startswith(_OWN_KIND)))
    return findings

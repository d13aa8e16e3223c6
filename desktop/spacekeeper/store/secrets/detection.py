"""Finds secrets in text, and masks them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    kind: str
    start: int
    end: int
    line: int
    own: bool = False


def find_secrets(text: str, own: Mapping[str, str] = {}) -> list[Finding]:
    found = find_own_secrets(text, own) + [
        Finding("GitHub token", *match.span(), text.count("\n", 0, match.start()) + 1)
        for match in re.finditer(r"gh[pos]_[A-Za-z0-9]{36}", text)
    ]
    return sorted(found, key=lambda finding: finding.start)


def find_own_secrets(text: str, own: Mapping[str, str]) -> list[Finding]:
    return [
        Finding(f"the space's secret {name}", *m.span(), text.count("\n", 0, m.start()) + 1, True)
        for name, value in own.items()
        for m in re.finditer(re.escape(value), text)
    ]


def mask(text: str, findings: Iterable[Finding]) -> str:
    for finding in sorted(findings, key=lambda finding: -finding.start):
        text = f"{text[: finding.start]}[masked: {finding.kind}]{text[finding.end :]}"
    return text

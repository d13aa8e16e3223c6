"""Judges one value: is it random, a placeholder, a name, or what a person picks as a password?"""

from spacekeeper.store.secrets.matches import pattern

UUID = r"[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}"
JUDGED_LENGTH = 200

_WORD = r"[A-Z]?[a-z]{3,}|(?<![A-Za-z0-9])[A-Z]{3,}(?![A-Za-z])"
_UNSPEAKABLE = r"(?i)^[^aeiouy]+$|[^aeiouy]{5}|q[^ul]|[jvxz][^aeiouycpt]|[^aeioundb]j"
_PLACEHOLDER = (
    r"(?i:example|placeholder|redacted|masked|changeme|change[-_]me|dummy|x{5}|abcdefg"
    r"|(?<![a-z])(?:your|fake|sample)[-_]|[-_]here$)|0{8}|123456789|\*\*\*|\.\.\.|…|•"
    r"|^(?:<.*>|\{.*\}|\[.*\]|%\w+%|\$[A-Z_0-9]+|\$[a-z_]+|\$\d)$|\$[{(]|\{\{|\{\w*\}|%\(|^%s|^<\w"
    r"|^\{[A-Za-z_][\w.]*[(\[]$"  # The start of {row['name']}.
)
_REFERENCE = (
    r"^[a-z][a-z0-9+]*://|^(?:~|\.\.?)?/[\w.-]+(?:/[\w.-]*)*$|^[A-Z]:\\|^arn:"  # places
    r"|^[a-z][a-z0-9_.-]*(?:/[a-z0-9_.-]+)+$|^[\w.+-]+@[a-z0-9.-]+\.[a-z]{2,}$"
    r"|^[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|^\*{0,2}[A-Za-z_]+\d{0,2}(?:\.[A-Za-z_]+\d{0,2})+$"  # names
    r"|^[A-Za-z_][\w.]*[(\[](?:[\w.=, ]*(?:[\"'()\[\]].*)?)$|^--?[a-z-]+$|^:\w+:"  # code
    r"|^(?:(?:[A-Z][a-z]+)+<)+[A-Za-z]+\d{0,3}>+$|^[a-z_.]+\[\d*:-?\d*\]$"  # a type, a slice
    r"|\[\^[^\]]{1,20}\]{1,2}[+*]|^\d?>/dev/null$"  # a pattern, a redirection
    r"|^HTTP/[\d.]+$|^\d{4}-\d\d-\d\dT[\d:.+-]+Z?$"  # a protocol, a time
    r"|^(?:[a-z_]+\.)+[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$"  # a constant of something
)
_TERM = (
    r"(?i)^(?:1password|(?:argon|pbkdf|sha|md|aes|rsa|utf|base|oauth|fido|x|ed|wpa|rfc|iso|pkcs"
    r"|tls|ipv|u?int|float|latin|hmac|scram|bcrypt|keepass|auth|[hre]s)(?:[-_#]?[a-z]{0,4}\d+)+"
    r"(?:[-_]?[a-z]{1,8})?|v?\d+(?:[-./:]\d+)+\w{0,6}\+?|\d+(?:st|nd|rd|th)|\d+\+?(?:-\d+)?-[a-z-]+"
    r"|\d+\+?(?:chars?|characters|days?|bits?|bytes))$"
)


def looks_random(value: str, least: int = 12) -> bool:
    """True when at least `least` characters, and most of them, belong to no word or number."""
    value = value[:JUDGED_LENGTH]
    parts = [part for part in pattern(r"[A-Za-z0-9]+").findall(value) if not part.isdigit()]
    size = sum(map(len, parts))
    if size < least or len(set(value)) < 7:
        return False
    words = [word for word in pattern(_WORD).findall(value) if _is_speakable(word)]
    # Short words turn up by chance in random text, so they count for less.
    noise = size - sum(len(word) - (len(word) == 3) for word in words)
    if noise < least * 0.7 or noise < size * 0.45:
        return False
    return max(map(len, parts)) >= min(least, 9) or _mixes_case_and_digits(parts)


def is_placeholder(value: str) -> bool:
    return bool(pattern(_PLACEHOLDER).search(value[:JUDGED_LENGTH]))


def could_be_key(value: str) -> bool:
    if len(value) < 16 or is_placeholder(value):
        return False
    if pattern(UUID).fullmatch(value):
        return True
    # Some providers join a token's parts with signs that otherwise mean code or an address.
    joined = r"\w[\w@!$=]{0,80}[!$=][\w.-]{32,}"
    if not pattern(rf"[\w+/=.~:|%-]+|{joined}").fullmatch(value) or not looks_random(value):
        return False
    is_base64 = pattern(r"[A-Za-z0-9+/]{32,}=*").fullmatch(value) and value != value.lower()
    return bool(is_base64) or not _is_reference(value)


def could_be_password(value: str, *, stated: bool = False) -> bool:
    """`stated`: the syntax leaves no doubt that this is the value, so plain words count too."""
    if len(value) < 6 or is_placeholder(value) or pattern(_TERM).match(value[:JUDGED_LENGTH]):
        return False
    if pattern(r"=?(?:my)?secret1234?").fullmatch(value):  # What manuals write for one.
        return False
    if " " in value:
        return _is_passphrase(value)
    if could_be_key(value):
        return True
    if _is_reference(value) or pattern(r"^[a-z_][a-z0-9_]*_[a-z]+\d?$").match(value):
        return False
    if pattern(r"(?i)^[a-z_-]*(?:pass(?:word|wd|phrase)?|pwd|secret|token)[a-z_-]*$").match(value):
        return False
    if pattern(r"[0-9]|[A-Za-z][!#$%&*+@^?~]+[A-Za-z]|^[A-Z][a-z]+[A-Z]\w+!$").search(value):
        return stated or not value.isdigit() or len(value) <= 16
    if len(pattern(r"[a-z][A-Z]").findall(value)) > 1 and looks_random(value, least=10):
        return True
    if pattern(r"[a-z]{3,}(?:[-.][a-z]{3,}){3,}").fullmatch(value):
        return stated or not pattern(r"-(?:the|and|for|per|not|only)-").search(value)
    return stated and len(value) >= 8


def _is_passphrase(value: str) -> bool:
    """Four or more words with none of the small ones that a sentence has."""
    sentence_word = r"\b(?:the|and|for|not|you|your|must|are|was|has|with|from|pass\w*)\b"
    is_words = pattern(r"[a-z]{3,}(?: [a-z]{3,}){3,9}").fullmatch(value)
    return bool(is_words) and not pattern(sentence_word).search(value)


def _is_reference(value: str) -> bool:
    return bool(pattern(_REFERENCE).search(value[:JUDGED_LENGTH]))


def _is_speakable(word: str) -> bool:
    return not pattern(_UNSPEAKABLE).search(word)


def _mixes_case_and_digits(parts: list[str]) -> bool:
    return sum(bool(pattern(r"[a-z][A-Z0-9]+[a-z]|[0-9][a-z]+[A-Z]").search(p)) for p in parts) > 1

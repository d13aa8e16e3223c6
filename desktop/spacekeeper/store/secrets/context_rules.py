"""Secrets that only the words or the syntax around them give away."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from spacekeeper.store.secrets.matches import SecretSpan, pattern
from spacekeeper.store.secrets.values import UUID, could_be_key, could_be_password

_PASSWORD_WORDS = str.split(
    "password passwd passphrase passcode pwd passwort kennwort wachtwoord contraseña senha hasło "
    "lösenord salasana passord adgangskode heslo şifre parola пароль 密码 密碼 口令 パスワード "
    "비밀번호 암호 pass pw"
)
_KEY_WORDS = str.split(
    "secret token key credential bearer auth schlüssel clave clé chave chiave jeton sleutel ключ "
    "токен 密钥 金鑰 秘钥 令牌 トークン キー 토큰 키"
)
# Each after its rarest letter, which is quicker to look for.
_KEYWORDS = [(max(word), word) for word in (*_PASSWORD_WORDS, *_KEY_WORDS)]
_KEYWORD = "(?P<password>{})|{}".format("|".join(_PASSWORD_WORDS), "|".join(_KEY_WORDS))

_VALUE = (
    r"(?:(?P<quote>[\"'`])(?P<quoted>[^\s\"'`\\][^\n\"'`\\]{0,2000}+)\\?(?P=quote)"
    r"|(?P<bare>(?:(?![\"'`\\]|[&;][\w ]{1,30}=|</)[!-~])++))"
)
_ASSIGNED = (
    r"(?:[_-]?(?:\d{1,2}|(?i:base|value|prod|production|staging|dev|live|old|new)))?"
    r"\\?[\"'`\]*]{0,2}[ \t]{0,20}(?P<sign>:=|=>|[:=：>]|\" value=)\*{0,2}[ \t]{0,20}"
    r"(?:b(?=[\"'])|\\(?=\"))?" + _VALUE
)
_LINK = (
    r"(?i)(?:(?:^|\s)(?:is|it's|was|to|as|now|be|use|remains|ist|lautet|es|est|é|è|är|er|on|je|это)"
    r"|[:：=是为為は는은—–→]|\s-)[\s:*“‘「«]*$"
)
# Between the keyword and a value, these say that the value is something else.
_CHANGE_OF_SUBJECT = (
    r"(?i)[.!;]\s|[。；]|\b(?:ids?|name|named|called|hash|hashed|fingerprint|thumbprint|commit"
    r"|checksum|digest|sha\d*|version|path|field|policy|ticket|branch|issue|stored|kept|moved"
    r"|same|see|etag|length)\b"
)
# In "the password screen is ...", the keyword only describes the next noun.
_NEXT_NOUN = (
    r"(?i) (?!(?:for|of|on|to|at|in|from|with|is|was|has|will|should|must|we|i|you|he|she|they"
    r"|that|which|it|here|now|today|value|string|remains|set|reset|use|as|\w+ed|\w+ly)\b)[a-z]+\b"
)
_ENGLISH = ("password", "passphrase", "passcode", "secret", "token", "key")
_HARMLESS_KEY = (
    r"(?i)(?:pub(?:lic|lishable|lickey)?|primary|foreign|sort|partition|cache|idempotency|dedup\w*|row"
    r"|object|s3|host|gpg|pgp|site|translation|lookup|routing|issue|project|unique|page|next"
    r"|continuation|cursor|sync|design|websocket|shard|record|item|message|公)[ _-]?$"
)
_QUALIFIED_KEY = r"(?i)(?:api|access|secret|private|auth|license|master|app|admin)[ _-]?$"
# Judging every keyword inside one such run would read the run again each time.
_ENDLESS_RUN = r"[^\s\"'`\\&;,<\x80-\U0010ffff]{200,}"
_stated_password = partial(could_be_password, stated=True)

# What the text must hold, the syntax, the test of its value, and the kind.
_SYNTAXES: list[tuple[str, str, Callable[[str], bool], str]] = [
    ("://", r"://[^\s:/@]{0,80}:([^\s/\"'`]{1,300})@[\w\[]", _stated_password, "password in a URL"),
    ("://", r"://([\w-]{20,300})(?::[\w-]{0,20})?@\w", could_be_key, "token in a URL"),
    ("sig=", r"[?&]sig=([\w%+/=-]+)", could_be_key, "signed URL"),
    (
        "authorization",
        r"(?i)authorization\W{1,6}(?:[\w-]{3,12} )([\w+/=.~:-]+(?<![.:]))",
        lambda value: could_be_key(value) or (value.endswith("=") and len(value) >= 12),
        "authorization header",
    ),
    ("cookie:", r"(?i)(?:session|sid|sessid|sessionid)=([\w%.+/=-]+)", could_be_key, "cookie"),
    (
        "curl",
        r" (?:-u ?|--user[ =])[\"']?[\w.@-]{0,80}:(?!//)([^\s\"'`]+)",
        _stated_password,
        "password",
    ),
    (
        " -p",
        r"(?:mysql\w{0,6}|mariadb|sshpass|login|mongo\w{0,8}) (?:[^\n]{0,100}? )?-p ?[\"']?"
        r"([^\s\"'`]+)",
        could_be_password,
        "password",
    ),
    (
        " is the ",
        r"(?<!\S)[\"'`]?([^\s\"'`]{6,200}+)[\"'`]? is the (?:\w+ ){0,2}password(?: for| to|\.|$)",
        could_be_password,
        "password",
    ),
    (
        " is the ",
        r"(?<!\S)[\"'`]?([\w+/=.-]{16,}+)[\"'`]? is the (?:\w+ )?(?:(?i:api) key|token|secret)\b",
        could_be_key,
        "key or token",
    ),
    (" pass ", r"\buser(?:name)? \S{1,60} pass (\S+(?<![.,]))", could_be_password, "password"),
    ("redis-cli", r" -a [\"']?([^\s\"'`]+)", could_be_password, "password"),
    ("identified", r"(?i)identified by '([^'\n]{1,200})'", _stated_password, "password"),
    *(
        (
            word,
            rf"(?i){word}[^\n.:/]{{0,40}}?(?::| is| are| with| as) `?[\w.@-]{{2,60}}`?"
            r"(?: / |:(?!//))`?([^\s`\"']+(?<![.,)]))",
            lambda value: not value.isdigit() and could_be_password(value),
            "password",
        )
        for word in ("login", "log in", "sign in", "cred")
    ),
]


def secrets_in_syntax(text: str) -> Iterator[SecretSpan]:
    """URLs, headers, command lines and logins."""
    lowered = text.lower()
    for needed, syntax, is_secret, kind in _SYNTAXES:
        if needed in lowered:
            for match in pattern(syntax).finditer(text):
                if is_secret(match[1]):
                    yield SecretSpan(*match.span(1), kind)


def secrets_after_keywords(text: str, *, keys: bool) -> Iterator[SecretSpan]:
    """Assignments and sentences. `keys` is false when the text holds nothing as long as a key."""
    lowered = text.replace("İ", "i").lower().replace("mot de passe", "    password")
    present = [word for rare, word in _KEYWORDS if rare in lowered and word in lowered]
    if not (keys or "secret" in present or any(word in _PASSWORD_WORDS for word in present)):
        return
    position = 0
    for start in sorted(start for word in present for start in _starts(word, lowered)):
        if start < position or not (keyword := pattern(_KEYWORD).match(lowered, start)):
            continue
        position = keyword.end()
        if keys or keyword["password"] or keyword[0] == "secret":
            span = _value_after(text, keyword)
            if span:
                position = span.end
                yield span
            elif run := pattern(_ENDLESS_RUN).match(text, position):
                position = run.end()


def _starts(word: str, text: str) -> Iterator[int]:
    """Far quicker than one pattern for all the words."""
    start = -1
    while (start := text.find(word, start + 1)) >= 0:
        yield start


def _value_after(text: str, keyword: re.Match[str]) -> SecretSpan | None:
    word, end = keyword[0], keyword.end()
    before = text[max(0, keyword.start() - 16) : keyword.start()]
    is_password = bool(keyword["password"])
    if not is_password and pattern(_HARMLESS_KEY).search(before):
        return None
    if _stands_in_an_address(text, before, end):
        return None
    is_weak = word in ("pass", "pw", "key", "auth")
    if is_weak and before[-1:].islower() and text[keyword.start()].islower():
        is_weak = False
        if not pattern(_QUALIFIED_KEY).search(before):
            return None
    kind = "password" if is_password else "key or token"
    is_test = _password_test if is_password or word == "secret" else _key_test
    is_secret = is_test(word, before)
    if assigned := pattern(_ASSIGNED).match(text, end, end + 4000):
        start, value = _value_of(assigned)
        in_capitals = text[keyword.start() : end].isupper() and assigned["sign"] == "="
        stated = is_password and not is_weak and in_capitals and text[end] == "="
        if is_secret(value) or (stated and _stated_password(value)):
            return SecretSpan(start, start + len(value), kind)
    if word in ("auth", "pass") and not before.endswith("--"):
        return None
    if word == "secret":
        is_secret = could_be_key
    if word in _ENGLISH and _describes_a_noun(text, end):
        return None
    if text.startswith(("'s ", "’s "), end):
        end += 2
    return _value_in_sentence(text, end, is_secret, kind)


def _stands_in_an_address(text: str, before: str, end: int) -> bool:
    """As in ana:${DB_PASSWORD}@host, where what follows the keyword is the host."""
    if text.startswith(">@", end):
        return bool(pattern(r":<[\w-]*$").search(before))
    return text.startswith(("}@", "}}@", " }}@", "]@", ")@"), end)


def _describes_a_noun(text: str, end: int) -> bool:
    noun = pattern(_NEXT_NOUN).match(text, end, end + 30)
    return bool(noun and noun[0].islower() and pattern(r" (?:is|was) |:").match(text, noun.end()))


def _password_test(word: str, before: str) -> Callable[[str], bool]:
    if word in ("pass", "pw", "pwd", "secret"):
        # These also label counts, colours, and the names of secrets that are kept elsewhere.
        name_or_count = pattern(r"\d+|#[0-9a-f]{6}|[a-z0-9]{1,12}(?:-[a-z0-9]{1,12})+")
        return lambda value: not name_or_count.fullmatch(value) and could_be_password(value)
    return could_be_password


def _key_test(word: str, before: str) -> Callable[[str], bool]:
    if word == "key" and not pattern(_QUALIFIED_KEY).search(before):
        # A plain "key" that is a UUID is nearly always a record's.
        return lambda value: could_be_key(value) and not pattern(UUID).fullmatch(value)
    return could_be_key


def _value_in_sentence(
    text: str, start: int, is_secret: Callable[[str], bool], kind: str
) -> SecretSpan | None:
    if (
        pattern(r"[A-Za-z0-9_/(@+-]|\.\w|\)/|=<|\]\(").match(text, start)
        and text[start - 1].isascii()
    ):
        return None
    # Cheap first look: a secret has a digit, a symbol, quotes, mixed case or a long run.
    if not pattern(r"[^\n]{0,100}?(?:[0-9!#$%&*+@^?~]|[A-Za-z-]{16}|[a-z][A-Z]|[\"'`])").match(
        text, start
    ):
        return None
    for candidate in pattern(_VALUE).finditer(text, start, start + 600):
        at, value = _value_of(candidate)
        if at - start > 90:
            break
        if len(value) < 6:
            continue
        between = text[start : candidate.start()]
        if "\n" in between and not pattern(r"[^\n]*[:：]\s*(?:```\w*\s*)?").fullmatch(between):
            break
        is_next = not between.strip(" \t*“‘「«(|")
        if not (is_next or pattern(_LINK).search(between)):
            continue
        if pattern(_CHANGE_OF_SUBJECT).search(between):
            break
        if is_secret(value) and not (value.isdigit() and is_next) and not _is_setting(value):
            return SecretSpan(at, at + len(value), kind)
    return None


def _is_setting(value: str) -> bool:
    return bool(pattern(r"[A-Za-z_.-]+[=<>]=?\w").match(value))


def _value_of(match: re.Match[str]) -> tuple[int, str]:
    """Where the value starts, and the value without the punctuation of the sentence around it."""
    if match["quoted"]:
        return match.start("quoted"), match["quoted"]
    start, value = match.start("bare"), match["bare"].rstrip(".,;:")
    for opening, closing in (("**", "**"), ("(", ")")):
        if value.startswith(opening) and value.endswith(closing):
            start, value = start + len(opening), value[len(opening) : -len(closing)]
    for opening, closing in ("()", "{}", "[]"):
        if opening not in value:
            value = value.rstrip(closing + ",.")
    return start, value

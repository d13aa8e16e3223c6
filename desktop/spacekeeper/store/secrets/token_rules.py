"""Secrets that their own shape gives away."""

from collections.abc import Iterator

from spacekeeper.store.secrets.matches import SecretSpan, pattern
from spacekeeper.store.secrets.values import UUID, is_placeholder, looks_random

_SHAPES = {
    "GitHub token": r"gh[pousr]_\w{30,}|github_pat_\w{40,}",
    "GitLab token": r"gl(?:pat|dt|rt|ptt|ft|cbt|oas|soat|imt|agent)-[\w-]{20,}(?:\.\w+)*",
    "Anthropic key": r"sk-ant-[\w-]{24,}",
    "AWS access key": r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "Google credential": r"AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w.-]{30,}[\w-]|1//0[\w-]{40,}",
    "Slack token": r"(?:xox[a-z]|xapp)-\d[\w-]{20,}",
    "Stripe key": r"[sr]k_(?:live|test)_\w{16,}",
    "webhook secret": r"whsec_[\w+/=]{24,}",
    "Hugging Face token": r"hf_[A-Za-z0-9]{30,}",
    "SendGrid key": r"SG\.[\w-]{16,}\.[\w-]{30,}",
    "Telegram bot token": r"(?:bot)?\d{8,12}:AA[\w-]{30,}",
    "Discord bot token": r"[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}",
    "JSON web token": r"eyJ[\w-]{10,2000}+\.[\w-]{4,}+\.[\w-]{16,}",
    "age key": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "webhook address": r"https://(?:hooks\.slack\.com/(?:services|workflows|triggers)"
    r"|discord(?:app)?\.com/api/webhooks|hooks\.zapier\.com/hooks/catch)/[\w/-]{24,}",
    "1Password secret key": r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}",
    "database password": r"AVNS_[\w-]{19}|npg_[A-Za-z0-9]{12}(?!\w)",
    "API token": rf"(?:HRKU-|xa[ap]t-|waka_|sdk-|access-(?:production|development)-){UUID}"
    rf"|{UUID}:fx\b|[12]/\d{{13,}}(?:/\d{{13,}})?:[0-9a-f]{{32}}|pk_\d{{4,}}_[A-Z0-9]{{32}}"
    r"|(?:fc-|mlsn\.|e2b_)[0-9a-f]{32,}|(?:oy2|nsec1|kubeconfig-[a-z0-9-]{1,30}:)[a-z0-9]{43,}"
    r"|(?:LTAI|fw_|ALTAK-)[A-Za-z0-9]{20,}(?:/[0-9a-f]{40})?|ptr_[A-Za-z0-9+/]{43}=",
    "API key": r"sk-[\w-]{24,}|(?:dapi|key-|SK|shp(?:at|ss|ca|pa)_)[0-9a-f]{32}(?![a-z0-9])"
    r"|[0-9a-f]{32}-us\d\d?|(?:dp\.[a-z]{2,5}|hv[sbr]|sl|sk)\.[\w-]{24,}(?:\.[\w-]+)*"
    r"|pat\w{14}\.[0-9a-f]{64}|(?:ATATT|ATBB|EAA[A-Z]|AKCp|sq0[a-z]{3}-)[\w=-]{22,}"
    r"|re_\w{8}_\w{24}"
    r"|(?:NRAK|PMAK|dckr_pat|pypi|nvapi|figd|tskey)[-_][\w-]{24,}|\w{14}\.atlasv1\.[\w-]{60,}"
    r"|[\w~.-]{3}\dQ~[\w~.-]{30,33}[\w~-]",
}
# A token may follow an escaped line break, as in JSON.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))"
_ANY_SHAPE = _START + "(?:" + "|".join(f"({shape})" for shape in _SHAPES.values()) + ")"
_PREFIXED = (
    r"(?:(?<![\w/+.\\@#-])|(?<=\\[nrt]))"
    r"(?P<prefix>[A-Za-z][A-Za-z0-9]{1,11}(?:[_-][a-z0-9]{1,10}){0,3}?)[_-]"
    r"(?P<body>[A-Za-z0-9][\w-]{19,}+|[A-Za-z0-9+/]{60,}+=*)(?![/+]|\.[A-Za-z])"
)
_SECRET_PREFIXES = frozenset(
    "sk rk ak sak key api apikey pat token tok secret sec priv private live prod".split()  # noqa: SIM905
)
# Prefixes of object ids, hashes and keys that are meant to be published.
_PUBLIC_PREFIX = (
    r"(?i)(?:sha\d*|md5|blake\w*|pk|pub|public|phc|id|cus|price|prod(?=_[A-Za-z0-9]+$)|acct|sub|si"
    r"|pi|pm|ch|cs|in|evt|txn|seti|toolu|srvtoolu|call|msg|req|resp|rs|fc|ws|run|step|thread|asst"
    r"|file|batch|msgbatch|chatcmpl|cmpl|ftjob|org|proj|prj|dpl|team|user|usr|ses|sess|session|prt"
    r"|conv|item|job|task|trace|span|order|event|commit|build|cache|etag|nonce|doc|vs|gen"
    r"|blob|tree|rev|hash)[_-]"
)
_KEY_BLOCK_START = r"-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
_KEY_BLOCK_LINE = (
    r"(?:[\s>#\"',]|\\{1,2}[nr]){0,200}+(?:(?P<end>-----END [A-Z0-9 ]{1,40}-----)"
    r"|[A-Z][\w-]{2,20}: [^\n\\]{0,80}"
    r"|(?P<data>[A-Za-z0-9+/=]{16,}+|[A-Za-z0-9+/=]{1,15}+(?=(?:\s|\\[nr]){1,40}(?:-----E|=))))"
)


def shaped_tokens(text: str) -> Iterator[SecretSpan]:
    kinds = list(_SHAPES)
    for match in pattern(_ANY_SHAPE).finditer(text):
        if match.lastindex and not is_placeholder(match[0]) and _has_random_end(match[0]):
            yield SecretSpan(*match.span(), kinds[match.lastindex - 1])


def prefixed_tokens(text: str) -> Iterator[SecretSpan]:
    """Providers that no rule names: a short prefix, then a long random body."""
    for match in pattern(_PREFIXED).finditer(text):
        token = match[0]
        if is_placeholder(token) or pattern(_PUBLIC_PREFIX).match(token):
            continue
        if _is_prefixed_secret(token, match["prefix"], match["body"]):
            yield SecretSpan(*match.span(), "access token")


def private_keys(text: str) -> Iterator[SecretSpan]:
    """PEM blocks, also when escaped, quoted or cut short."""
    position = 0
    while header := pattern(_KEY_BLOCK_START).search(text, position):
        position, data, lines = header.end(), 0, 0
        while (data or lines < 5) and (line := pattern(_KEY_BLOCK_LINE).match(text, position)):
            position, lines = line.end(), lines + 1
            if line["data"] and (data or not is_placeholder(line["data"][-32:])):
                data += len(line["data"])
            if line["end"]:
                break
        if data >= 32:
            yield SecretSpan(header.start(), position, "private key")
        else:
            position = header.end()


def _has_random_end(token: str) -> bool:
    return looks_random(token[-32:], least=8) or looks_random(token) or token.isupper()


def _is_prefixed_secret(token: str, prefix: str, body: str) -> bool:
    *labels, longest = _up_to_longest_part(token)
    if not labels or not looks_random(body):
        return False
    if len(labels) <= 3 and _SECRET_PREFIXES.intersection(label.lower() for label in labels):
        if labels[-1] in ("api", "prod") and pattern(r"[0-9a-f]{40}").fullmatch(longest):
            return False  # A build, named after its commit.
        return len(longest) >= 20 or (prefix != "prod" and bool(pattern(UUID).fullmatch(body)))
    if pattern(r"(?![GU]UID)[A-Z_]{4,10}[_-](?:\d+-)*[0-9a-f]{32}(?:-\w+)?").fullmatch(token):
        return True  # A brand in capitals; people label their own ids in lower case.
    if longest in (longest.lower(), longest.upper()):
        # One case alone is usually a hash: only a terse prefix with an underscore tells otherwise.
        return len(longest) >= 40 and bool(pattern(r"[a-z]{2,5}_(?:v\d_)?[^_]+$").match(token))
    # Object ids look the same, but their bodies are shorter.
    is_label = prefix.islower() or prefix.isupper()
    return is_label and len(prefix) <= 10 and len(body) >= 28 and looks_random(longest)


def _up_to_longest_part(token: str) -> list[str]:
    parts = pattern(r"[_-]").split(token)
    return parts[: parts.index(max(parts, key=len)) + 1]

"""The sentences are model-labelled."""

import base64
import json
from urllib.parse import quote, quote_plus

import pytest

from spacekeeper.store.secrets import scanner
from spacekeeper.store.secrets.detection import find_own_secrets, find_secrets, mask, masked
from tests.support.made_up import fill, github_token, password, private_key

SECRETS = [
    ("Try §, then tell me.", "acme_<mixed:40>"),
    ("新しいのは§です", "zz_live_<hex:32>"),
    ("§ is the password for the router", "Heron<digits:4>!"),
    ("The passphrase is '§'.", "maple cloud river stone"),
    ("one\\n§\\ntwo", "acme_<mixed:40>"),
    ("(§)", "xa¦i-<mixed:80>"),
    ("Mail goes out with §.", "ke¦y-<hex:32>"),
    ("Unseal with §", "hv¦s.<url:90>"),
    ("machine files.test login ana password §", "<mixed:12>7"),
    ("deploy --api-key § --quiet", "<hex:32>"),
    ("mysql -u root -p§ shop", "<mixed:12>7"),
    ("curl -u ana:§ https://files.test", "<mixed:12>7"),
    ("<password>§</password>", "<mixed:12>7"),
    ("<password>§</password>", "@<mixed:12>7"),
    ("Server=db;User Id=sa;Password=§;Encrypt=true", "<mixed:12>7"),
    ("The staging login is admin / §", "Heron<digits:4>!"),
    ("Das Passwort für den Server lautet §.", "Heron<digits:4>!"),
    ("Le mot de passe du wifi est §", "Heron<digits:4>!"),
    ("Пароль от базы: §", "Heron<digits:4>!"),
    ("パスワードは§です", "Heron<digits:4>!"),
    ('{"clientSecret": "§"}', "<url:40>"),
    ("amqps://worker:§@queue.test/jobs", "<letters:14>"),
    ("CREATE USER ana IDENTIFIED BY '§';", "<mixed:12>7"),
    ("Authorization: Bearer §", "<mixed:40>"),
    ("I set it up with §, and it works.", "zq<mixed:60>"),
    ("Here: `§`", "7.<hex:32>.<hex:32>"),
    ("Use § there.", "<uuid>:<mixed:30>"),
    ("Use § there.", "acme-pat-eu1-<uuid>"),
    ("Use § there.", "ACMEPAY-<hex:32>-X"),
    ("export CRM_TOKEN=§", "00Q<mixed:12>!ZZ<url:60>"),
    ("Deploy with §.", "HR¦KU-<uuid>"),
]
HARMLESS = [
    "The password manager is 1Password.",
    "The password was changed on 2026-03-02.",
    "Passwords are hashed with PBKDF2-SHA256.",
    "The key fix is commit <hex:40>.",
    "The public key is <base64:43>=",
    "The reply was msg_01<mixed:22> for chatcmpl-<mixed:29>.",
    "next_page_token: <mixed:30>",
    "client = Client(api_key=settings.api_key, password=password)",
    "def connect(password: str | None = None): ...",
    "The session key is <uuid>.",
    "The password screen is iPhone15 only.",
    "secret: shop-tls-2026",
    "struct Login { secret: Vec<u8>, password: Option<Vec<u8>> }",
    "password = password[:72]",
    "print(f\"is_pass={result1['is_pass']}\")",
    'COLOURS = {"pass": "#28a745"}',
    "Try curl, or ffuf -u https://shop.test/FUZZ",
    "postgresql://ana:[password]@db-1.test:6543/shop",
    "postgresql://ana:<password>@db-1.test:6543/shop",
    "redis://:${CACHE_PASSWORD}@localhost:6379",
    "postgresql://ci:${{ secrets.DB_PASSWORD }}@localhost:5432/shop",
    r"https?://[^:\s]+:[^@\s]+@[^\s/]+",
    "POST /forgot-password HTTP/1.1",
    "openssl pkcs12 -passout pass: 2>/dev/null",
    "Auth token valid to 2026-12-29T12:27:11.362788025Z in HTTP2_CLIENT_SETTINGS",
    "Send it to 0x4eB3c9Da71fE06aC5d82Bf9e3Ad17cE6b0Fa58D2.",
    "See [ftp pwd](https://docs.test/ftp-pwd_1).",
    "Culture=neutral, PublicKeyToken=<hex:16>",
    "Use resetPassword (not forgetPassword) - v1.4.0+ only",
    "sed -E 's/(PGPASSWORD=)[^[:space:]]+/gone/'",
    'docker run -v "$(pwd)/.step1":/work shop',
    "DB_PASSWORD=<neo4j-password>",
    "Add credentials: `rtsp://USER:PASSWORD@cam1/live`",
    "const clientSecret = params.SHOP_S2S_CLIENT_SECRET;",
    '{"signature": "<mixed:40>6pW+<mixed:60>"}',
    "mysql://USER:PASSWORD@HOST:3306/NAME",
    "base: <hex:40>",
    "The folder id is Z<mixed:50>.",
    "https://files.test/d/Z<mixed:50>/edit",
    "ssh-ed25519 AAAAC3<mixed:62> ana@box",
    "-----BEGIN CERTIFICATE-----\nZ<mixed:63>\nY<mixed:63>\nX<mixed:39>\n",
    "It prints VGhlIHJlbGVhc2UgbWFuYWdlciBzaWducyBvZmYgZXZlcnkgcmVsZWFzZS4g",
    "Compare <hex:40>..<hex:40> for <uuid>:<uuid> in api-<hex:40> and blob_<hex:40>.",
    "daily_tokens = 200000\ntokens: 1234",
    "source: runs/2026-03-02-rotate-the-api-key-<hex:8>.md",
    "---\nname: Password rules\nid: <uuid>\nbase: <hex:40>\n---\n",
    "---\nname: API key\nid: <uuid>\n---\n",
]


@pytest.mark.parametrize(("frame", "shape"), SECRETS)
def test_exactly_the_secret_is_masked(frame, shape):
    text = frame.replace("§", fill(shape))
    [finding] = find_secrets(text)
    masked = mask(text, [finding])
    assert masked == frame.replace("§", f"[masked: {finding.kind}]")
    assert find_secrets(masked) == []


@pytest.mark.parametrize("shape", HARMLESS)
def test_harmless_text_passes(shape):
    assert find_secrets(fill(shape)) == []


def test_findings_give_kind_line_and_place():
    text = f"é\ud800\n{github_token()}\npassword: {password()}\n{private_key()}\nbye"
    assert [(f.kind, f.line, text[f.start : f.end]) for f in find_secrets(text)] == [
        ("GitHub token", 2, github_token()),
        ("password", 3, password()),
        ("private key", 4, private_key()),
    ]


def test_a_long_text_loses_nothing_between_its_parts():
    tokens = [github_token(seed) for seed in range(1000)]
    text = " and ".join(tokens)
    assert [text[f.start : f.end] for f in find_secrets(text)] == tokens


def test_the_scanner_finds_an_encoded_token():
    encoded = base64.b64encode(f"use {github_token()} now".encode()).decode()
    assert len(find_secrets(f"Decode {encoded} first")) == 1


def test_an_ordinary_memory_does_not_load_the_scanner(monkeypatch):
    monkeypatch.setattr(scanner, "_load", lambda: pytest.fail("the scanner was loaded"))
    text = "id: <uuid>\nbase: <hex:40>\nsource: runs/2026-03-02-some-title-<hex:8>.md\n"
    assert find_secrets(fill(text) + "See https://wiki.test/teams/release-checklist") == []


OWN = 'blue "héron"/?>~ at dusk'


@pytest.mark.parametrize(
    "form",
    [
        OWN,
        quote(OWN),
        quote_plus(OWN).lower(),
        "".join(f"%{byte:02X}" for byte in OWN.encode()),
        json.dumps(OWN),
        *(
            encode(b"x" * shift + OWN.encode() + b"tail").decode()
            for shift in range(3)
            for encode in (base64.b64encode, base64.urlsafe_b64encode)
        ),
    ],
)
def test_own_secrets_are_found_in_any_encoding(form):
    text, own = f"first\nsee {form} here", {"DOOR": OWN, "EMPTY": ""}
    [finding] = find_own_secrets(text, own)
    assert (finding.kind, finding.line, finding.own) == ("the space's secret DOOR", 2, True)
    assert find_secrets(mask(text, [finding]), own) == []


def test_a_key_beside_another_is_masked_too():
    text = masked(f"Use {github_token()} {fill('Zq<mixed:46>')} here")
    assert text.count("[masked: ") == 2 and not find_secrets(text)

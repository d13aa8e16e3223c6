"""The addresses of model servers, in one spelling each."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from spacekeeper.adapters.models.base import ModelChoice
from spacekeeper.adapters.models.kinds import KINDS_WITH_KEYS
from spacekeeper.base.errors import SpaceError

OPENAI_URL = "https://api.openai.com/v1"
ANTHROPIC_URL = "https://api.anthropic.com"
DEFAULT_PORTS = {"http": 80, "https": 443}


def address_of(choice: ModelChoice) -> str:
    """The base address that requests go to, and that a key is tied to."""
    if choice.kind == "anthropic":
        origin, path = _split(choice.url.strip() or ANTHROPIC_URL)
        return origin + re.sub(r"(/v1(/messages)?)+$", "", path)
    if choice.kind in KINDS_WITH_KEYS:
        origin, path = _split(choice.url.strip())
        # A bare host means /v1, so an API at the root keeps its endpoint's name.
        return origin + (re.sub(r"(?<=.)(/chat/completions)+$", "", path) or "/v1")
    raise SpaceError("bad_model", "A model that runs on this computer has no address and no key.")


def host_of(url: str) -> str:
    """The host and port, for messages."""
    return urlsplit(url).netloc.rpartition("@")[2]


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def _split(url: str) -> tuple[str, str]:
    # No message repeats the address: it may hold a key.
    malformed = SpaceError(
        "bad_address", "Give the server's whole address, such as http://localhost:11434/v1."
    )
    try:
        parts = urlsplit(url)
        port = parts.port
        host = (parts.hostname or "").encode("idna").decode()
    except ValueError:
        raise malformed from None
    if parts.scheme not in DEFAULT_PORTS or not host or " " in url or not url.isprintable():
        raise malformed
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise SpaceError(
            "bad_address",
            "The address is saved in a file, so it cannot hold a user name, a password or "
            "anything after “?” or “#”. Give the key separately.",
        )
    if ":" in host:
        host = f"[{host}]"
    if port not in (None, DEFAULT_PORTS[parts.scheme]):
        host += f":{port}"
    return f"{parts.scheme}://{host}", re.sub("/+", "/", parts.path).rstrip("/")

"""An HTTP client for one address, which uses the system's proxy unless the address is local."""

from typing import Any

import httpx2

from spacekeeper.adapters.models.addresses import is_loopback
from spacekeeper.adapters.models.base import ModelError


def client_for(url: str, **options: Any) -> httpx2.Client:
    use_environment = not is_loopback(url)
    try:
        return httpx2.Client(trust_env=use_environment, **options)
    except (ImportError, ValueError, OSError, httpx2.InvalidURL):
        # Without the library's words: a proxy's address can hold a password.
        raise ModelError(
            "unreachable",
            "The proxy or certificate settings cannot be used. Check HTTPS_PROXY, ALL_PROXY "
            "and SSL_CERT_FILE; a proxy must be an http:// or https:// one.",
        ) from None

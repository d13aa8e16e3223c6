"""Anonymous requests to the Hugging Face hub."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import quote

import httpx2

from spacekeeper.adapters.models.addresses import host_of
from spacekeeper.adapters.models.base import ModelError
from spacekeeper.adapters.models.http_client import client_for

DEFAULT_ENDPOINT = "https://huggingface.co"
TIMEOUT = httpx2.Timeout(60, connect=15)
MAX_REDIRECTS = 5


@dataclass(frozen=True)
class HubListing:
    """What the hub says about a file."""

    url: str
    size: int | None
    version: str

    @property
    def sha256(self) -> str | None:
        # Small files have a git hash as their version instead.
        return self.version if re.fullmatch("[0-9a-f]{64}", self.version) else None


class Hub:
    def __init__(self, client: httpx2.Client, endpoint: str) -> None:
        self._client = client
        self._endpoint = endpoint

    def look_up(self, repo: str, revision: str, filename: str) -> HubListing:
        url = f"{self._endpoint}/{quote(repo)}/resolve/{revision}/{quote(filename)}"
        response = self._client.head(url)
        # A large file's redirect describes it; the store behind it has tags of its own.
        for _ in range(MAX_REDIRECTS):
            if not response.next_request or "x-linked-size" in response.headers:
                break
            response = self._client.send(response.next_request)
        _check_status(response, f"{repo}/{filename}")
        headers = response.headers
        size = headers.get("x-linked-size") or headers.get("content-length", "")
        version = headers.get("x-linked-etag") or headers.get("etag", "")
        return HubListing(
            url, int(size) if size.isdecimal() else None, version.removeprefix("W/").strip('"')
        )

    @contextmanager
    def read(self, listing: HubListing, offset: int) -> Iterator[tuple[int, Iterator[bytes]]]:
        """The offset that the server really starts at, and the bytes from there."""
        headers = {"Range": f"bytes={offset}-"} if offset else {}
        with self._client.stream(
            "GET", listing.url, headers=headers, follow_redirects=True
        ) as response:
            _check_status(response, listing.url.rpartition("/")[2])
            yield offset if response.status_code == 206 else 0, response.iter_bytes()


@contextmanager
def open_hub() -> Iterator[Hub]:
    endpoint = (os.environ.get("HF_ENDPOINT") or DEFAULT_ENDPOINT).rstrip("/")
    try:
        with client_for(
            endpoint,
            timeout=TIMEOUT,
            headers={"Accept-Encoding": "identity"},  # Sizes and ranges count the file's bytes.
        ) as client:
            yield Hub(client, endpoint)
    except (httpx2.UnsupportedProtocol, httpx2.InvalidURL) as error:
        raise ModelError("bad_address", "HF_ENDPOINT is not a web address.") from error
    except httpx2.RequestError as error:
        raise ModelError(
            "offline",
            f"Could not download from {host_of(endpoint)} ({error}). Check the connection and "
            "try again; the download will go on where it stopped.",
            retryable=True,
        ) from error


def _check_status(response: httpx2.Response, name: str) -> None:
    status = response.status_code
    # To a stranger, the hub answers 401 for a repository that does not exist.
    if status in (401, 403, 404):
        raise ModelError(
            "model_not_found",
            f"{name} was not found on the model hub, or is not public (HTTP {status}).",
        )
    if status >= 400:
        raise ModelError(
            "download_failed",
            f"The model hub answered HTTP {status} for {name}. Try again later.",
            retryable=True,
        )

"""Finds model servers on this computer, when the person asks."""

from collections.abc import Mapping
from dataclasses import dataclass

USUAL = {"Ollama": "http://127.0.0.1:11434/v1", "LM Studio": "http://127.0.0.1:1234/v1"}
SECONDS = 1.5


@dataclass(frozen=True)
class LocalServer:
    program: str
    url: str
    models: list[str]


def find_local_servers(candidates: Mapping[str, str] = USUAL) -> list[LocalServer]:
    """The candidates (program: API address) that answer, with the models that can chat."""
    import httpx2

    found = []
    with httpx2.Client(timeout=SECONDS, trust_env=False) as client:
        for program, url in candidates.items():
            try:
                listed = client.get(f"{url}/models").raise_for_status().json()["data"]
                names = [str(model["id"]) for model in listed or []]  # Ollama's "none" is null.
            except (httpx2.HTTPError, ValueError, LookupError, TypeError):
                continue  # Nothing is there, or another program has the port.
            found.append(LocalServer(program, url, [n for n in names if "embed" not in n.lower()]))
    return found

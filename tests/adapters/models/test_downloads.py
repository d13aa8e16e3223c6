import errno
import hashlib
import json
import os
import random
import re
import subprocess
import sys

import filelock
import pytest

from spacekeeper.adapters.models.base import ModelError
from spacekeeper.adapters.models.downloads import HubFile, download
from spacekeeper.adapters.models.embedder import KINDS, NETWORK
from spacekeeper.adapters.models.local import DEFAULT_MODEL
from tests.support.loopback import LoopbackServer

WEIGHTS = HubFile("maker/model", "onnx/weights.bin", 1)
CONFIG = HubFile("maker/model", "config.json", 1)


class MockHub(LoopbackServer):
    """As on the hub, a small file is served and a large one is a redirect to a store."""

    weights = random.Random(1).randbytes(600_000)
    honours_range = True
    damaged = False
    breaks_off = False

    def answer(self, request):
        if request.path == "/maker/model/resolve/main/config.json":
            return 200, {"ETag": '"abc"'}, b"{}"
        if request.path == "/maker/model/resolve/main/onnx/weights.bin":
            digest = hashlib.sha256(self.weights).hexdigest()
            linked = {"X-Linked-ETag": f'"{digest}"', "X-Linked-Size": len(self.weights)}
            return 302, {"Location": "/store", **linked}, b""
        if request.path != "/store":
            return 404, {}, b""
        content = self.weights[::-1] if self.damaged else self.weights
        if self.breaks_off:
            return 200, {"Content-Length": len(content)}, content[:1000]
        if self.honours_range and (wanted := request.headers.get("range")):
            return 206, {}, content[int(wanted.removeprefix("bytes=").rstrip("-")) :]
        return 200, {"ETag": "0" * 64}, content


class CancelledError(Exception):
    pass


@pytest.fixture(autouse=True)
def empty_models_folder(tmp_path, monkeypatch, home):
    monkeypatch.setenv("SPACEKEEPER_MODELS", str(tmp_path / "models"))


@pytest.fixture
def hub(monkeypatch):
    with MockHub() as server:
        monkeypatch.setenv("HF_ENDPOINT", server.url)
        yield server


def parts():
    return list(WEIGHTS.path.parent.glob("*.part"))


def cancel_midway():
    def progress(done, total):
        if done:
            raise CancelledError

    with pytest.raises(CancelledError):
        download([WEIGHTS], progress)


def failure(file=WEIGHTS):
    with pytest.raises(ModelError) as caught:
        download([file])
    assert not file.is_downloaded
    return caught.value


def test_progress_runs_once_over_the_real_size_of_all_files(hub):
    steps = []
    download([CONFIG, WEIGHTS], lambda *step: steps.append(step))
    assert (CONFIG.path.read_bytes(), WEIGHTS.path.read_bytes()) == (b"{}", hub.weights)
    assert steps == sorted(steps)
    assert (steps[0], steps[-1]) == ((0, 600_002), (600_002, 600_002))


def test_every_model_is_fetched_at_one_commit(hub):
    for file in (DEFAULT_MODEL, *KINDS["english"], *KINDS["multilingual"]):
        failure(file)
        assert re.search("/resolve/[0-9a-f]{40}/", hub.requests[-1].path)


def test_a_downloaded_file_needs_no_network(hub):
    download([WEIGHTS])
    hub.requests.clear()
    download([WEIGHTS])
    assert hub.requests == []


def test_the_users_token_is_not_sent(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "personal")
    download([WEIGHTS])
    assert "personal" not in str(hub.requests)


@pytest.mark.parametrize("honours_range", [True, False])
def test_a_cancelled_download_resumes(hub, honours_range):
    hub.honours_range = honours_range
    cancel_midway()
    kept = parts()[0].stat().st_size
    assert not WEIGHTS.is_downloaded
    download([WEIGHTS])
    assert hub.requests[-1].headers["range"] == f"bytes={kept}-"
    assert WEIGHTS.path.read_bytes() == hub.weights


def test_a_file_that_changed_on_the_hub_starts_again(hub):
    cancel_midway()
    hub.weights = hub.weights[::-1]
    download([WEIGHTS])
    assert (WEIGHTS.path.read_bytes(), parts()) == (hub.weights, [])


def test_a_broken_connection_keeps_what_arrived(hub):
    hub.breaks_off = True
    assert failure().retryable
    assert parts()[0].read_bytes() == hub.weights[:1000]


def test_a_damaged_file_is_thrown_away(hub):
    hub.damaged = True
    assert (failure().code, parts()) == ("download_damaged", [])


def test_a_missing_file_is_named(hub):
    error = failure(HubFile("maker/model", "absent.bin", 1))
    assert error.code == "model_not_found"
    assert "maker/model/absent.bin" in error.message


def test_offline(monkeypatch):
    with MockHub() as stopped:
        monkeypatch.setenv("HF_ENDPOINT", stopped.url)
    assert failure().code == "offline"


def test_a_full_disk(hub, monkeypatch):
    def fsync(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert failure().code == "disk_full"


def test_waiting_for_another_download_can_be_cancelled(hub):
    def cancel(done, total):
        raise CancelledError

    WEIGHTS.path.parent.mkdir(parents=True)
    with filelock.FileLock(f"{WEIGHTS.path}.lock"), pytest.raises(CancelledError):
        download([WEIGHTS], cancel)
    assert parts() == []


def test_several_processes_fetch_a_file_once(hub):
    code = f"from spacekeeper.adapters.models.downloads import *; download([{WEIGHTS!r}])"
    processes = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]
    assert [process.wait() for process in processes] == [0, 0, 0]
    assert [request.path for request in hub.requests].count("/store") == 1


def test_the_real_hub():
    config = HubFile("Xenova/all-MiniLM-L6-v2", "config.json", 650)
    weights = NETWORK

    def cancel_after_a_megabyte(done, total):
        if done > 1_000_000:
            raise CancelledError

    with pytest.raises(CancelledError):
        download([config, weights], cancel_after_a_megabyte)
    download([config, weights])
    assert json.loads(config.path.read_bytes())["hidden_size"] == 384
    assert weights.path.stat().st_size == pytest.approx(weights.size, rel=0.05)

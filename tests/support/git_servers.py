"""Real git servers on loopback. Each kind answers with its command and the address of `r.git`."""

import base64
import getpass
import os
import shutil
import socket
import subprocess
import sys
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.jobs import eventually
from tests.support.remotes import git

SSHD = shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def serving(command, port):
    def answers():
        assert server.poll() is None, "The server has ended."
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with subprocess.Popen(command) as server:
        try:
            eventually(answers)
            yield
        finally:
            server.terminate()


def daemon(folder, port, _monkeypatch):
    program = f"{git(folder, '--exec-path').strip()}/git-daemon"
    options = ["--export-all", "--enable=receive-pack", "--reuseaddr", f"--base-path={folder}"]
    return [program, "--listen=127.0.0.1", f"--port={port}", *options], "git://127.0.0.1:{}/r.git"


def sshd(folder, port, monkeypatch):
    if not SSHD:
        pytest.skip("needs sshd")
    if getpass.getuser() == "root" and not Path("/run/sshd").exists():
        pytest.skip("sshd, as root, needs /run/sshd")
    for key in ("host", "user"):
        subprocess.run(["ssh-keygen", "-qt", "ed25519", "-N", "", "-f", folder / key], check=True)
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "user.pub",
        "PasswordAuthentication": "no",
        "StrictModes": "no",
        "PidFile": "none",
    }
    (folder / "sshd").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")
    known = f"-o UserKnownHostsFile={folder}/known"
    monkeypatch.setenv("GIT_SSH_COMMAND", f"ssh -F none -i {folder}/user {known}")
    url = f"ssh://{getpass.getuser()}@127.0.0.1:{{}}{folder}/r.git"
    return [SSHD, "-De", "-f", folder / "sshd"], url


def http(folder, port, monkeypatch):
    """It wants a password, which git gets from a credential helper."""
    (folder / "passwords").write_text(f"http://ana:open-sesame@127.0.0.1:{port}\n")
    (folder / "gitconfig").write_text(f"[credential]\nhelper = store --file={folder}/passwords\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(folder / "gitconfig"))
    return [sys.executable, "-m", __name__, folder, str(port)], "http://127.0.0.1:{}/r.git"


class _Backend(BaseHTTPRequestHandler):
    """`git http-backend`, as a web server runs it."""

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if (
            self.headers["Authorization"]
            != "Basic " + base64.b64encode(b"ana:open-sesame").decode()
        ):
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
            return
        path, _, query = self.path.partition("?")
        variables = {
            "GIT_PROJECT_ROOT": sys.argv[1],
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "ana",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        command = ["git", "http-backend"]
        done = subprocess.run(command, input=body, env=os.environ | variables, capture_output=True)
        self.wfile.write(b"HTTP/1.0 200 OK\r\n" + done.stdout)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *arguments):
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[2])), _Backend).serve_forever()

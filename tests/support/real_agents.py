"""The real agent programs: our own pinned copies, cut off from all but a scripted model.

    @pytest.mark.real_agent("codex")
    def test_something(real_agent, tmp_path):
        real_agent.model.turns = [Say("Done.")]
        real_agent.trust(tmp_path)
        real_agent.run("Say done.", tmp_path)

The fixture also sets this process's environment and PATH, so whatever the app itself starts finds
the same program and model. Start other servers inside the test, as it has a network of its own.
`python -m tests.support.real_agents [--all]` only installs.
"""

import ctypes
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import filelock

from tests.support.agent_model import AgentModel

FOLDER = Path(__file__).parents[2] / ".cache" / "agents"
# As the suite was started: npm needs the real settings, which each test's home hides.
OUTER_ENVIRONMENT = dict(os.environ)


class Program(NamedTuple):
    command: str
    package: str
    version: str
    headless: tuple[str, ...]  # The prompt goes to standard input.
    agent: str = ""  # Its name in the catalog, if this is another version of one.


PROGRAMS = {
    "claude-code": Program("claude", "@anthropic-ai/claude-code", "2.1.358", ("-p",)),
    "codex": Program("codex", "@openai/codex", "0.177.3", ("exec", "--skip-git-repo-check")),
    "gemini-cli": Program("gemini", "@google/gemini-cli", "0.72.0", ("--model=gemini-2.5-flash",)),
    "opencode": Program("opencode", "opencode-ai", "1.19.5", ("run",)),
    "opencode-2": Program(
        "opencode", "@opencode/cli", "2.2.5", ("run", "--standalone"), "opencode"
    ),
    "copilot-cli": Program("copilot", "@github/copilot", "1.0.102", ("--allow-all-tools",)),
}
RUN_BY_THE_APP = ("claude-code", "codex", "gemini-cli", "opencode")
ALWAYS_TESTED = ("claude-code", "codex")


def install(name):
    program = PROGRAMS[name]
    folder = FOLDER / name if program.agent else FOLDER  # Both versions have the same command.
    about = folder / "node_modules" / program.package / "package.json"
    command = folder / "node_modules" / ".bin" / program.command
    folder.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(FOLDER / "lock"):
        if not (command.exists() and json.loads(about.read_bytes())["version"] == program.version):
            npm = shutil.which("npm", path=OUTER_ENVIRONMENT["PATH"])
            assert npm, f"Testing {name} needs Node.js and npm."
            options = ["--save-exact", "--no-audit", "--no-fund", "--prefix", folder]
            pinned = f"{program.package}@{program.version}"
            subprocess.run([npm, "install", *options, pinned], env=OUTER_ENVIRONMENT, check=True)
    return command


class RealAgent:
    def __init__(self, name, home, model):
        self.program, self.home, self.model = PROGRAMS[name], home, model
        self.name = self.program.agent or name

    def run(self, prompt, folder, *options):
        """One headless job, which must succeed."""
        done = subprocess.run(
            [self.home / "bin" / self.program.command, *self.program.headless, *map(str, options)],
            input=prompt,
            cwd=folder,
            env=os.environ | {"PWD": str(folder)},
            capture_output=True,
            text=True,
            timeout=150,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def trust(self, folder):
        """What a person answers when the agent first starts in a folder."""
        if self.name == "codex":
            self._add_to_codex(f'[projects.{json.dumps(str(folder))}]\ntrust_level = "trusted"')
        elif self.name == "gemini-cli":
            _write(self.home / ".gemini/trustedFolders.json", {str(folder): "TRUST_FOLDER"})
        elif self.name == "copilot-cli":
            _write(self.home / ".copilot/config.json", {"trustedFolders": [str(folder)]})

    def approve_hooks(self, folder):
        """What a person does under Codex's /hooks, with the keys and hashes that Codex gives."""
        for hook in self.codex_hooks(folder):
            key, digest = json.dumps(hook["key"]), hook["currentHash"]
            self._add_to_codex(f'[hooks.state.{key}]\ntrusted_hash = "{digest}"')

    def codex_hooks(self, folder):
        calls = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": _CLIENT}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(folder)]}},
        ]
        command = [self.home / "bin" / "codex", "app-server"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
            server.stdin.write("".join(json.dumps(call) + "\n" for call in calls).encode())
            server.stdin.flush()
            answer = next(a for a in map(json.loads, server.stdout) if a.get("id") == 2)
            server.communicate()
        return answer["result"]["data"][0]["hooks"]

    def _add_to_codex(self, table):
        with (self.home / ".codex/config.toml").open("a") as config:
            config.write(f"\n{table}\n")


_CLIENT = {"name": "tests", "version": "1"}


@contextmanager
def isolated(name, home, monkeypatch):
    """`home` is the test's own, and the environment has been emptied already."""
    programs = home / "bin"
    programs.mkdir(exist_ok=True)
    (programs / PROGRAMS[name].command).symlink_to(install(name))
    (programs / "node").symlink_to(shutil.which("node"))
    (home / "tmp").mkdir(exist_ok=True)
    with loopback_only(), AgentModel() as model:
        for variable in [v for v in os.environ if "PROXY" in v.upper()]:
            monkeypatch.delenv(variable)
        for variable, value in _environment(home, model.url).items():
            monkeypatch.setenv(variable, value)
        _point_at(model.url, home)
        yield RealAgent(name, home, model)


@contextmanager
def loopback_only():
    """Give this thread, and all that it starts, a network with nothing but loopback.

    That takes Linux and its administrator. Elsewhere only the proxy variables hold agents in.
    """
    new_network, set_flags, up = 0x40000000, 0x8914, 0x1
    if sys.platform != "linux":
        yield
        return
    import fcntl

    libc = ctypes.CDLL(None)
    with open("/proc/thread-self/ns/net") as outer:
        if libc.unshare(new_network):
            yield
            return
        try:
            with socket.socket() as handle:
                fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))
            yield
        finally:
            assert not libc.setns(outer.fileno(), new_network)


def _environment(home, url):
    return {
        "PATH": os.pathsep.join([str(home / "bin"), os.defpath]),
        "TMPDIR": str(home / "tmp"),
        "SHELL": "/bin/bash",
        "TERM": "dumb",
        "NO_PROXY": "127.0.0.1",
        "npm_config_offline": "true",
        # The scripted model forwards nothing.
        **dict.fromkeys(("HTTP_PROXY", "HTTPS_PROXY"), url),
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"), url),
        **dict.fromkeys(("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"), "dummy"),
        "MCP_CONNECT_TIMEOUT_MS": "60000",  # On a busy machine, Claude Code's few seconds run out.
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_MODEL": "scripted",
        "COPILOT_OFFLINE": "true",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        **dict.fromkeys(("OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_MODELS_FETCH"), "1"),
    }


def _point_at(url, home):
    codex = (
        'model = "scripted"\nmodel_provider = "scripted"\n\n[model_providers.scripted]\n'
        f'name = "scripted"\nbase_url = "{url}/v1"\nenv_key = "OPENAI_API_KEY"\n'
    )
    _write(home / ".codex/config.toml", codex)
    gemini = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    _write(home / ".gemini/settings.json", gemini)
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "models": {"scripted": {}},
        "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"},
    }
    opencode = {"model": "scripted/scripted", "provider": {"scripted": provider}}
    _write(home / ".config/opencode/opencode.json", opencode)


def _write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(content if isinstance(content, str) else json.dumps(content))


if __name__ == "__main__":
    for wanted in PROGRAMS if "--all" in sys.argv else ALWAYS_TESTED:
        install(wanted)

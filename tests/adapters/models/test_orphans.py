"""A model's program never outlives the process that asked it."""

import os
import subprocess
import sys

import psutil
import pytest

from spacekeeper.base.system.descendants import is_alive
from tests.support.connected import wait_until

ASK = (
    "from spacekeeper.adapters.models.claude_code_model import ClaudeCodeModel;"
    "ClaudeCodeModel().ask('', '', {})"
)


@pytest.mark.skipif(sys.platform == "win32", reason="its stand-in is a shell script")
def test_killing_the_reader_ends_the_models_program(tmp_path):
    said = tmp_path / "pid"
    (program := tmp_path / "claude").write_text(f"#!/bin/sh\necho $$ > {said}\nexec sleep 120\n")
    program.chmod(0o755)
    path = {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    with subprocess.Popen([sys.executable, "-c", ASK], env=os.environ | path) as reader:
        wait_until(lambda: said.exists() and said.read_text())
        model = psutil.Process(int(said.read_text()))
        reader.kill()
    wait_until(lambda: not is_alive(model))

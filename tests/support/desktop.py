"""An X server of the test's own, and the programs on it."""

import shutil
import subprocess
from contextlib import ExitStack

XVFB, XDOTOOL = shutil.which("Xvfb"), shutil.which("xdotool")


class Desktop(ExitStack):
    def open_display(self):
        server = self.start(XVFB, "-displayfd", "1", "-screen", "0", "1600x900x24", "-noreset")
        return f":{server.stdout.readline().strip()}"

    def start(self, *command, **options):
        process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)
        self.enter_context(process)
        self.callback(process.terminate)
        return process

    def xdotool(self, *words):
        return subprocess.check_output([XDOTOOL, *map(str, words)], text=True, timeout=90).strip()

    def window(self, title):
        return self.xdotool("search", "--sync", "--onlyvisible", "--name", title)

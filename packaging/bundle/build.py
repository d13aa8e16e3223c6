"""Build the self-contained app and this system's installer, into dist/."""

import os
import subprocess
import sys
import venv
from pathlib import Path

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]
BUILD, DIST = PROJECT / "build", PROJECT / "dist"
PYTHON = BUILD / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*words: str | Path) -> str:
    return subprocess.check_output([PYTHON, *words], cwd=BUILD, text=True).strip()


def main() -> None:
    # An environment of its own, so that no test tool can end up in the app.
    venv.create(BUILD / "venv", clear=True, with_pip=True, symlinks=os.name != "nt")
    pins = PROJECT / "packaging" / "constraints.txt"
    python("-m", "pip", "install", "--quiet", "--constraint", pins, f"{PROJECT}[bundle]")
    version = python("-m", "spacekeeper", "--version").split()[-1]
    python(HERE / "notices.py", BUILD / "THIRD-PARTY-NOTICES.txt")
    if sys.platform != "linux":
        python(HERE / "icon.py", BUILD / ("icon.icns" if sys.platform == "darwin" else "icon.ico"))
    places = ("--distpath", DIST, "--workpath", BUILD / "pyinstaller")
    python("-m", "PyInstaller", "--noconfirm", "--clean", *places, HERE / "spacekeeper.spec")
    if sys.platform == "darwin":
        source, image = DIST / "Spacekeeper.app", DIST / f"Spacekeeper-{version}.dmg"
        subprocess.run(["hdiutil", "create", "-ov", "-srcfolder", source, image], check=True)
    elif sys.platform == "win32":
        subprocess.run(["iscc", f"/DVersion={version}", HERE / "windows.iss"], check=True)
    else:
        print(python(HERE / "deb.py", DIST, version))


if __name__ == "__main__":
    main()

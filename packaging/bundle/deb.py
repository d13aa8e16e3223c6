"""Make a Debian package of the bundled app: `deb.py DIST VERSION`."""

import platform
import runpy
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from spacekeeper.base.assets import RESOURCES
from spacekeeper.desktop_menu import SYSTEM_ENTRY, desktop_entry

PACKAGING = Path(__file__).resolve().parents[1]
# Connected agents hold this path in their configs, so it has no version in it.
HOME = "opt/spacekeeper"


def control(version: str, architecture: str, kilobytes: int) -> str:
    for_qt = runpy.run_path(str(PACKAGING / "bootstrap.py"))["QT_LIBRARIES"].values()
    depends = {f"libc6 (>= {platform.libc_ver()[1]})", "libstdc++6", "zlib1g", "ca-certificates"}
    fields = {
        "Package": "spacekeeper",
        "Version": version,
        "Architecture": architecture,
        "Maintainer": "The Spacekeeper authors",
        "Installed-Size": kilobytes,
        "Depends": ", ".join(sorted(depends | {packages.apt for packages in for_qt})),
        "Recommends": "git, libwayland-client0, libwayland-cursor0",
        "Section": "devel",
        "Priority": "optional",
        "Description": "Keeps what your AI agents should know\n"
        " Memories, skills and a team's record, as plain files that you review.",
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items())


def build(dist: Path, version: str, root: Path) -> Path:
    def place(path: str) -> Path:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        return root / path

    shutil.copytree(dist / "spacekeeper", place(HOME), symlinks=True)
    place("usr/bin/spacekeeper").symlink_to(f"/{HOME}/spacekeeper")
    entry = desktop_entry("spacekeeper", icon="spacekeeper")
    place(SYSTEM_ENTRY.relative_to("/").as_posix()).write_text(entry, encoding="utf-8")
    for source, path in (
        (RESOURCES / "icons/spacekeeper.svg", "icons/hicolor/scalable/apps/spacekeeper.svg"),
        (PACKAGING.parent / "LICENSE", "doc/spacekeeper/copyright"),
        (root / HOME / "_internal/THIRD-PARTY-NOTICES.txt", "doc/spacekeeper/THIRD-PARTY-NOTICES"),
    ):
        shutil.copyfile(source, place(f"usr/share/{path}"))
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    size = sum(file.lstat().st_size for file in root.rglob("*")) // 1024
    place("DEBIAN/control").write_text(control(version, architecture, size), encoding="utf-8")
    subprocess.run(["chmod", "-R", "u+rw,go+rX,go-w", root], check=True)
    package = dist / f"spacekeeper_{version}_{architecture}.deb"
    options = ("--root-owner-group", "-Zzstd", "-z9", "--build")
    subprocess.run(["dpkg-deb", *options, root, package], check=True, stdout=sys.stderr)
    return package


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print(build(Path(sys.argv[1]), sys.argv[2], Path(scratch)))

# PyInstaller's recipe; packaging/bundle/build.py runs it. Only the Linux half is tested.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules

from spacekeeper import __version__

BUILD = Path(SPECPATH).parents[1] / "build"
# What Python's own modules link to. The desktop's libraries must be the desktop's own.
SYSTEM_LIBRARIES = ["libssl*", "libcrypto*", "libsqlite3*", "libffi*", "libbz2*", "liblzma*"]
UNUSED_QT = ("Qml", "Quick", "Pdf", "VirtualKeyboard", "EglFS", "EglFs", "eglfs", "/translations/")

analysis = Analysis(
    [str(Path(SPECPATH, "entry.py"))],
    binaries=collect_dynamic_libs("xllamacpp"),
    datas=[*collect_data_files("spacekeeper"), (str(BUILD / "THIRD-PARTY-NOTICES.txt"), ".")],
    hiddenimports=[
        *collect_submodules("spacekeeper"),
        *collect_submodules("xllamacpp"),
        *collect_submodules("ijson.backends"),
        *("_cffi_backend", "pymdownx.superfences", "pymdownx.highlight"),
    ],
    excludes=["tkinter", "setuptools", "pkg_resources", "pip", "readline", "curses", "unittest"],
)
if sys.platform == "linux":
    analysis.exclude_system_libraries(SYSTEM_LIBRARIES)


def used(entries):
    return [e for e in entries if not ("Qt" in e[0] and any(part in e[0] for part in UNUSED_QT))]


# PyInstaller's own start-up scripts import Qt and more, which every hook would wait for.
scripts = [script for script in analysis.scripts if not script[0].startswith("pyi_rth_")]
archive = PYZ(analysis.pure)
options = {"exclude_binaries": True, "upx": False}
if sys.platform != "linux":
    options["icon"] = str(BUILD / ("icon.icns" if sys.platform == "darwin" else "icon.ico"))
programs = [EXE(archive, scripts, name="spacekeeper", console=sys.platform != "darwin", **options)]
if sys.platform == "win32":
    programs.append(EXE(archive, scripts, name="spacekeeper-window", console=False, **options))
folder = COLLECT(*programs, used(analysis.binaries), used(analysis.datas), name="spacekeeper")
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="Spacekeeper.app",
        icon=options["icon"],
        version=__version__,
        bundle_identifier="app.spacekeeper",
        info_plist={"NSHighResolutionCapable": True},
    )

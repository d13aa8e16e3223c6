"""A project's repository, with real git."""

from tests.support.remotes import git


def repository(folder, files=None):
    """Make it if it is not there, and commit these files with whatever else has changed."""
    folder.mkdir(parents=True, exist_ok=True)
    for path, text in (files or {}).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text, encoding="utf-8")
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(
        folder,
        "-c",
        "user.name=Ana",
        "-c",
        "user.email=ana@example.com",
        "commit",
        "-qm",
        "Work",
        "--allow-empty",
    )
    return folder

"""The window. The only package that imports Qt."""

import builtins

import PySide6.QtCore  # noqa: F401

# PySide reads the source of each module that is imported after it, for a feature that we leave off.
builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)

"""The Repository: the tree of the space's files beside the open one."""

from spacekeeper.ui.page import Page


class RepositoryPage(Page):
    title, icon = "Repository", "folder-tree"

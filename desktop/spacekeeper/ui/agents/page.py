"""The Agents page."""

from spacekeeper.ui.page import Page


class AgentsPage(Page):
    title, icon = "Agents", "bot"

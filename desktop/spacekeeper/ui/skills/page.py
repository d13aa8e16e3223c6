"""The Skills page."""

from spacekeeper.ui.page import Page


class SkillsPage(Page):
    title, icon = "Skills", "sparkles"

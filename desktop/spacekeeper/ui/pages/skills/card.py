"""What a skill's card says, where its parts lie, and painting it."""

from typing import NamedTuple

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QPainter, QPixmap, QPixmapCache

from spacekeeper.base.text.lines import counted, one_line
from spacekeeper.records.skills.past import RemovedSkill
from spacekeeper.records.skills.shelf import Skill
from spacekeeper.services.skills.library import LibrarySkill
from spacekeeper.store.core.actors import Actor
from spacekeeper.ui.theme import color, current, paint_icon, px
from spacekeeper.ui.widgets import wording
from spacekeeper.ui.widgets.buttons import paint_switch
from spacekeeper.ui.widgets.invisible import reveal
from spacekeeper.ui.widgets.labels import BadgeKind, badge_width, paint_badge
from spacekeeper.ui.widgets.paint import (
    RIGHT,
    draw_text,
    fill,
    outline,
    slot,
    text_width,
    two_lines,
)

HEIGHT = 180
_FOOT = 40
_SWITCH = "Self-evolving"


class Mark(NamedTuple):
    text: str
    kind: BadgeKind
    icon: str
    leads_to: str = ""


class SkillCard(NamedTuple):
    name: str
    description: str
    marks: list[Mark]
    evolves: bool | None  # None for a removed skill, which has Restore in place of the switch.
    changed: str
    is_on: bool
    is_selected: bool = False

    @classmethod
    def of(cls, skill: LibrarySkill | RemovedSkill, me: Actor) -> "SkillCard":
        if isinstance(skill, RemovedSkill):
            said = f"Removed by {wording.who(skill.actor, me)} {wording.ago(skill.time)}."
            return cls(skill.name, said, [], None, "", False)
        description = one_line(reveal(skill.description[:400])) or "It has no description."
        changed = wording.sentence_case(wording.ago(skill.updated))
        changed = f"Used by {counted(skill.uses, 'job')}" if skill.uses else changed
        marks = marks_of(skill) + [Mark("Overlaps", "neutral", "copy")] * bool(skill.overlaps)
        return cls(skill.name, description, marks, skill.self_evolving, changed, skill.enabled)

    @property
    def spoken(self) -> str:
        switch = "" if self.evolves is None else f"{_SWITCH} {'on' if self.evolves else 'off'}"
        marks = (mark.text for mark in self.marks)
        return ", ".join(filter(None, [self.name, *marks, switch, self.changed, self.description]))


def marks_of(skill: Skill) -> list[Mark]:
    is_written = skill.origin == "written"
    marks = [
        (not skill.enabled, Mark("Off", "neutral", "minus")),
        (skill.held_back, Mark("Held back", "warn", "hand", "Review")),
        (skill.clashes, Mark("Clashes with your own", "warn", "triangle-alert")),
        (is_written, Mark("Written here", "neutral", "pencil")),
        (not is_written, Mark("Imported", "neutral", "download")),
        (
            not (skill.reviewed or skill.held_back),
            Mark("Not reviewed", "warn", "shield-alert", "Review"),
        ),
        (
            skill.proposals,
            Mark(counted(len(skill.proposals), "proposal"), "accent", "inbox", "Proposals"),
        ),
        (
            skill.problems,
            Mark(counted(len(skill.problems), "problem"), "warn", "triangle-alert", "Files"),
        ),
        (skill.projects, Mark(counted(len(skill.projects), "project"), "neutral", "folder")),
    ]
    return [mark for applies, mark in marks if applies]


def part_at(card: SkillCard, box: QRect, point: QPoint) -> str:
    """The answer is "menu", "on", "switch", "restore", a tab's name, or "" for the whole card."""
    parts = [(place, mark.leads_to) for mark, place in _mark_places(card, box)]
    parts += [
        (_menu(box), "menu"),
        (_on_off(box), "" if card.evolves is None else "on"),
        (_control(box), "restore" if card.evolves is None else "switch"),
    ]
    return next((name for place, name in parts if place.contains(point)), "")


def card_picture(card: SkillCard, size: QSize, hot: str | None, scale: float) -> QPixmap:
    """`hot` is the part under the mouse. Pictures are kept, so that scrolling only copies them."""
    key, picture = ascii((card, size.toTuple(), hot, scale, current().bg)), QPixmap()
    if not QPixmapCache.find(key, picture):
        picture = QPixmap(size * scale)
        picture.setDevicePixelRatio(scale)
        picture.fill(color("bg"))
        with QPainter(picture) as painter:
            _paint(painter, QRect(QPoint(), size), card, hot)
        QPixmapCache.insert(key, picture)
    return picture


def _paint(painter: QPainter, box: QRect, card: SkillCard, hot: str | None) -> None:
    foot = QRect(box.left(), box.bottom() + 1 - px(_FOOT), box.width(), px(_FOOT))
    painter.setClipRect(foot)
    fill(painter, box, "raised", 10)
    painter.setClipping(False)
    painter.fillRect(foot.left(), foot.top(), foot.width(), 1, color("line"))
    outline(painter, box, "line" if hot is None else "handle", 10)
    if card.is_selected:
        outline(painter, box, "accent", 10)

    top = QRect(box.left() + 16, box.top() + px(15), box.width() - 32, px(28))
    tile = slot(top, top.left(), px(28))
    fill(painter, tile, "tint" if card.is_selected else "side")
    icon = "check" if card.is_selected else "sparkles"
    paint_icon(painter, tile.adjusted(6, 6, -6, -6), icon, "accent" if card.is_on else "text3")
    title = top.adjusted(px(28) + 10, 0, -px(28) - px(36), 0)
    if card.evolves is not None:
        paint_switch(painter, slot(top, _on_off(box).left() + 4, px(28), px(16)), card.is_on)
    draw_text(painter, title, reveal(card.name), "card", "text" if card.is_on else "text3")
    if hot == "menu":
        fill(painter, _menu(box), "hover")
    paint_icon(painter, _menu(box).adjusted(6, 6, -6, -6), "ellipsis", "text2")
    for number, line in enumerate(two_lines(card.description, top.width())):
        place = QRect(top.left(), top.bottom() + px(10 + 19 * number), top.width(), px(19))
        draw_text(painter, place, line, "body", "text2" if card.is_on else "text3")
    for mark, place in _mark_places(card, box):
        paint_badge(painter, place, mark.text, mark.kind, mark.icon)

    control = _control(box).adjusted(8, 0, 0, 0)
    if card.evolves is None:
        paint_icon(painter, slot(control, control.left(), px(14)), "rotate-ccw", "accent")
        draw_text(painter, control.adjusted(px(22), 0, 0, 0), "Restore", "meta_strong", "accent")
    else:
        paint_switch(painter, slot(control, control.left(), px(28), px(16)), card.evolves)
        draw_text(painter, control.adjusted(px(28) + 8, 0, 0, 0), _SWITCH, "meta", "text2")
    draw_text(
        painter,
        foot.adjusted(control.width() + 20, 0, -16, 0),
        card.changed,
        "meta",
        "text3",
        RIGHT,
    )


def _menu(box: QRect) -> QRect:
    return QRect(box.right() - px(28) - 9, box.top() + px(15), px(28), px(28))


def _on_off(box: QRect) -> QRect:
    return _menu(box).adjusted(-px(36), 0, -px(28), 0)


def _control(box: QRect) -> QRect:
    width = px(28) + 20 + text_width(_SWITCH, "meta")
    return QRect(box.left() + 8, box.bottom() + 1 - px(_FOOT), width, px(_FOOT))


def _mark_places(card: SkillCard, box: QRect) -> list[tuple[Mark, QRect]]:
    """Where room is short, the later marks lose their words."""
    marks = list(card.marks)
    for position in reversed(range(len(marks))):
        if sum(badge_width(m.text, m.icon) + 6 for m in marks) > box.width() - 22:
            count = marks[position].text.partition(" ")[0]
            marks[position] = marks[position]._replace(text=count if count[0].isdigit() else "")
    places, left = [], box.left() + 16
    for mark in marks:
        place = QRect(left, box.top() + px(106), badge_width(mark.text, mark.icon), px(20))
        places.append((mark, place))
        left = place.right() + 7
    return places

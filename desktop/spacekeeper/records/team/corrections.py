"""Undo in the team's lists, which go by entry: the log gains a line, and loses none."""

from spacekeeper.base.text import list_fields
from spacekeeper.records.roster import roster
from spacekeeper.records.team import decision_log, distilled, smriti
from spacekeeper.records.team.decision_log import CORRECTION, STANDS_AGAIN, TAKEN_BACK
from spacekeeper.store.core.change import Touch
from spacekeeper.store.core.draft import Draft
from spacekeeper.store.core.store import Store


def take_back(store: Store, touch: Touch, draft: Draft) -> bool:
    """Draft the inverse of what a revision did to one file. False if the file is no such list."""
    distilled.follow_undo(store, touch, draft)
    invert = _INVERSES.get(touch.path)
    # Undoing the forming of a team takes the whole roster away.
    if invert is None or (touch.path == roster.PATH and not (touch.before and touch.after)):
        return False
    before, after = (store.history.content(h) if h else b"" for h in (touch.before, touch.after))
    invert(store, before, after, draft)
    return True


def _correct_log(store: Store, before: bytes, after: bytes, draft: Draft) -> None:
    older = {decision.id for decision in decision_log.parse(before)}
    for decision in decision_log.parse(after):
        if decision.id not in older:
            is_redone = decision.kind == CORRECTION and decision.text.startswith(TAKEN_BACK)
            text = decision.text.removeprefix(TAKEN_BACK).removeprefix(STANDS_AGAIN)
            about = {"corrects": decision.id, "learning": decision.learning}
            start = STANDS_AGAIN if is_redone else TAKEN_BACK
            decision_log.append(draft, store.actor, start + text, CORRECTION, **about)


def _restore_learnings(_store: Store, before: bytes, after: bytes, draft: Draft) -> None:
    old, new = ({item.id: item for item in smriti.parse(side)} for side in (before, after))
    content = draft.read(smriti.PATH) or b""
    for key in {**old, **new}:
        was, became = old.get(key), new.get(key)
        if was and became and was.is_reverted == became.is_reverted:
            continue
        now = next((item for item in smriti.parse(content) if item.id == key), None)
        if was is None:
            content = smriti.without(content, now) if now else content
        elif now is None:
            content += list_fields.addition(content, smriti.HEADER, smriti.source_of(before, was))
        elif was.is_reverted and not now.is_reverted:
            content = smriti.with_struck(content, now, was.reverted, was.reverted_by)
        elif not was.is_reverted:
            content = smriti.with_unstruck(content, now)
    draft.write(smriti.PATH, content or None)


def _restore_members(_store: Store, before: bytes, after: bytes, draft: Draft) -> None:
    old, new = (
        {member.actor: member._replace(line=0) for member in roster.parse(side)}
        for side in (before, after)
    )
    if draft.read(roster.PATH) == after:
        draft.write(roster.PATH, before)
    elif draft.read(roster.PATH) is not None:
        for key in new.keys() - old.keys():
            roster.drop(draft, new[key].kind, new[key].name)
        for key, member in old.items():
            if new.get(key) != member:
                roster.put(draft, member)


_INVERSES = {
    decision_log.PATH: _correct_log,
    smriti.PATH: _restore_learnings,
    roster.PATH: _restore_members,
}

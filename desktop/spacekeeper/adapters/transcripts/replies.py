"""What a person says through a tool call: by refusing it, or by answering its questions."""

import json
import re
from contextlib import suppress
from dataclasses import replace

from spacekeeper.adapters.transcripts.conversation import Speaker, Turn
from spacekeeper.adapters.transcripts.records import Record, as_record, as_string, texts_in

# What the agent is told when a person refuses an action in the app.
REFUSAL = "The person refused this action. Do not try it in another way."
# How a guard's reason begins. Each agent puts some words of its own before it.
STOPPED = "<spacekeeper>\n# A memory has stopped this"
INTERRUPTION = "[Request interrupted by user]"
QUESTION_TOOLS = ("AskUserQuestion", "question", "ask_user", "request_user_input")

# How each agent begins the result of a call that was refused, stopped or never started.
_NOT_RUN = re.compile(
    rf"""\s*(?:Error:\ |<tool_use_error>|Exit\ code\ \d+\n|Wall\ time:[^\n]*\n)?(?:
      The\ user\ (?:doesn't\ want\ to|rejected|dismissed|has\ specified\ a\ rule)
    | \[Request\ interrupted\ by\ user | Interrupted\ by\ user | User\ rejected
    | Permission\ (?:to\ use|for\ this)\ .{{0,2000}}?(?:has\ been|was)\ denied
    | Claude\ requested\ permissions | This\ command\ requires\ approval
    | The\ agent\ proposed\ a\ plan\ that\ was\ rejected
    | Sibling\ tool\ call\ errored | Cancelled:\ parallel\ tool\ call
    | (?:exec\ command\ |patch\ )?rejected\ by\ user | aborted(?:\ by\ user|\s*\Z)
    | \w+\ failed[^\n]{{0,2000}}?rejected\ by\ user(?!\ approval)
    | \[Operation\ Cancelled\] | Command\ was\ cancelled\ by\ user
    | Tool\ execution\ (?:aborted|was\ interrupted) | Tool\ "[^"]+"\ was\ canceled\ by\ the\ user
    | {re.escape(REFUSAL)})""",
    re.X | re.S,
)
_BEFORE_FEEDBACK = re.compile(
    r"(?:The user doesn't want to proceed with this tool use"
    r"|Permission for this tool use was denied)"
    r"\. The tool use was rejected(?: \([^()\n]*\))?\. (?:To tell you how to proceed, t|T)he user "
    r"said:\s"
    r"|(?:Error: )?The user rejected permission to use this specific tool call with the following "
    r"feedback: "
)
_AFTER_FEEDBACK = re.compile(r"\n+Note: The user's next message|\n*<system-reminder>|\Z")
_NOT_FEEDBACK = "The user wants to clarify these questions."
_PLAN_FEEDBACK = re.compile(
    r"Plan rejected\. User feedback: (.*?)(?:\n+The plan is stored|\Z)", re.S
)
_FREE_ANSWER = "The user responded: "
_QUESTION = re.compile(r'[:,] "([^"\n]+)"="')
_AFTER_ANSWERS = re.compile(r"\. (?:You can now continue|Read the answers|Call AskUserQuestion)")
_NOTES = re.compile(r"\s(?:user )?notes: ")
_NO_ANSWER = re.compile(r" \(Recommended\)|^\(notes only\)$|^Unanswered$|^user_note: ", re.M)


def is_refusal(output: str) -> bool:
    """Ask it only of a call that the agent flagged, as any tool can print these words."""
    return bool(_NOT_RUN.match(output))


def with_feedback(refused: Turn) -> list[Turn]:
    before = _BEFORE_FEEDBACK.match(refused.text)
    if not before or refused.text.startswith(_NOT_FEEDBACK, before.end()):
        return [refused]
    after = _AFTER_FEEDBACK.search(refused.text, before.end())
    assert after
    return [
        replace(refused, text=before[0]),
        _said("person", refused.text[before.end() : after.start()]),
        Turn("injected", refused.text[after.start() :], shares_place="<" not in after[0]),
    ]


def with_answers(call: Turn, questions: list[Record]) -> list[Turn]:
    """Each question as the assistant's, then its answer. Empty if the call holds no answer."""
    if call.tool == "exit_plan_mode" and (feedback := _PLAN_FEEDBACK.search(call.text)):
        return [replace(call, text="Plan rejected."), _said("person", feedback[1])]
    if call.tool not in QUESTION_TOOLS:
        return []
    text, tag, reminder = call.text.partition("<system-reminder>")
    pairs = _in_json(text, questions) or _in_prose(text, questions)
    return [*exchange(pairs), Turn("injected", tag + reminder)] if pairs else []


def exchange(pairs: list[tuple[str, str]]) -> list[Turn]:
    """They stand in the place of one result."""
    turns = [
        turn
        for question, answer in pairs
        for turn in (_said("assistant", question), _said("person", _NO_ANSWER.sub("", answer)))
        if turn.text.strip()
    ]
    return [replace(turn, shares_place=index > 0) for index, turn in enumerate(turns)]


def _said(speaker: Speaker, text: str) -> Turn:
    return Turn(speaker, text, shares_place=True)


def _in_json(text: str, questions: list[Record]) -> list[tuple[str, str]]:
    """Codex keys the answers by each question's id, and Gemini CLI by its number."""
    answers: Record = {}
    with suppress(ValueError, RecursionError):
        found = json.loads(text[text.index("{") : text.rindex("}") + 1])
        answers = as_record(as_record(found).get("answers"))
    asked = {
        as_string(question.get("id")) or str(number): as_string(question.get("question"))
        for number, question in enumerate(questions)
    }
    return [
        (asked.get(key, ""), "\n".join(texts_in(as_record(answer).get("answers", answer))))
        for key, answer in answers.items()
    ]


def _in_prose(text: str, questions: list[Record]) -> list[tuple[str, str]]:
    """Claude Code and opencode list `"question"="answer"`, and escape neither."""
    asked = texts_in([question.get("question") for question in questions])
    if text.startswith(_FREE_ANSWER):
        return [("\n".join(asked), text.removeprefix(_FREE_ANSWER))]
    endings = [found.start() for found in _AFTER_ANSWERS.finditer(text)]
    text = text[: endings[-1]] if endings else text.rstrip().removesuffix(".")
    starts = {text.find(f'"{each}"='): each for each in asked or _QUESTION.findall(text)}
    pairs = []
    for start in sorted(starts.keys() - {-1}, reverse=True):
        question = starts[start]
        given, *notes = _NOTES.split(text[start + len(question) + 3 :], maxsplit=1)
        choice = given.partition(" selected preview:\n")[0].strip()
        choice = choice[1:-1] if choice.startswith('"') else ""
        pairs.append((question, "\n".join([choice, *notes])))
        text = text[:start].removesuffix(", ")
    return pairs[::-1]

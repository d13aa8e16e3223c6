"""`charter.md`, the team's handbook: the first one, and finding its lines."""

from string import Template

from spacekeeper.base.assets import RESOURCES
from spacekeeper.base.text.front_matter import tidy
from spacekeeper.base.text.lines import one_line, shorten, split_lines

PATH = "charter.md"
DEFAULTS = {
    "target": "Do the work that the team's people ask for, and leave a record that others can use.",
    "guardrails": "Ask a person before spending money, deleting anything or contacting outsiders.\n"
    "Cite the file and line that you acted on.",
    "rhythm": "Report in the room when a job ends, and at once when you are blocked.",
}
_MOST_HEADINGS = 20


def first(name: str, target: str = "", guardrails: str = "", rhythm: str = "") -> str:
    """Each guardrail gets a line of its own, so that it can be cited."""
    rules = (
        line.strip() for line in tidy(guardrails.strip() or DEFAULTS["guardrails"]).split("\n")
    )
    template = Template((RESOURCES / "templates" / PATH).read_text("utf-8"))
    return template.substitute(
        name=one_line(name),
        target=tidy(target) or DEFAULTS["target"],
        guardrails="\n".join(f"- {rule.removeprefix('- ')}" for rule in rules if rule),
        rhythm=tidy(rhythm) or DEFAULTS["rhythm"],
    )


def line_guide(text: str) -> str:
    """Where its headings are, for an agent that has the text without line numbers."""
    numbered = enumerate(split_lines(text), 1)
    places = [f"“{shorten(h.strip('# '), 40)}” {n}" for n, h in numbered if h.startswith("#")]
    where = f" Its headings are on lines: {', '.join(places[:_MOST_HEADINGS])}." if places else ""
    return f"Cite the line that you act on, as {PATH}:LINE.{where}"

"""Turns of phrase that hint at whether a sentence is meant to last."""

import re


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\n\s*", "", pattern), re.IGNORECASE)


TASK_VERBS = """add|fix|write|make|create|update|change|remove|delete|run|rerun|check|look|find
    |show|list|explain|tell|say|draft|send|move|rename|refactor|implement|build|try|redo|revert
    |open|read|put|set|give|generate|convert|translate|summari[sz]e|rewrite|replace|mention|go
    |help|book|schedule|deploy|push|commit|merge|test|print|sort|install|adjust|switch|take|do
    |start|finish|continue|review|prepare|turn|pull|clean|bump|include|leave|ask|cc|swap|drop
    |correct|point|plan|pick|use|keep|address|skip|let|get|work|tag|assign|ping|note|wait|hold"""

STANDING = _cue(
    r"""\b(?:from now on|from here on|going forward|in (?:the )?future|henceforth|next time
    |as a (?:general )?rule|in general|a habit|permanently|for good|that goes for all
    |by default|rule of thumb|house (?:rule|style)|(?:our|company|team|standing|general)
    \s(?:policy|rule|convention|standard)|for (?:all )?future|ab (?:jetzt|sofort)|in zukunft|künftig
    |a partir de (?:ahora|agora)|de ahora en adelante|désormais|dorénavant|à partir de maintenant
    |d['’]ora in poi|vanaf nu|voortaan|впредь|отныне)\b|以后|今后|今後|これからは|앞으로"""
)
REMEMBER = _cue(
    r"""\b(?:remember(?! to| when| what)|(?:keep|bear) in mind|for the record
    |note that|fyi|for (?:your |future )?reference|so you know|you should know|heads[- ]up
    |by the way|btw|merk dir|recuerda|retiens|lembre|ricorda|запомни)\b|记住|覚えて|기억해"""
)
HABIT = _cue(
    r"""\b(?:always|never|whenever|usually|normally|immer(?! noch)|niemals|nie|siempre
    |nunca|toujours|jamais|sempre|altijd|всегда|никогда)\b|总是|一律|必ず|항상"""
)
CHANGE = _cue(
    r"""\b(?:no longer|any ?more|moved|changed|switched|migrated|renamed|replaced|replaces|dropped
    |(?:took|taken|takes|taking) over|has left|retired|raised|lowered|went (?:up|down)|these days
    |nowadays|out of date|outdated|stale|correction|used to|as of|stopped|instead of|actually
    |that['’]?s (?:wrong|old|not right)|from now on|going forward|got rid of|(?:is|are) gone
    |stepped down|left the (?:company|team)|decommissioned|deprecated|(?:up|down)graded|bumped
    |increased|reduced|doubled|halved|extended|shortened|rescheduled|is (?:the|our) new
    |no more|switch(?:ing)? to|been .{1,30} since|ahora|ya no|jetzt|nicht mehr|maintenant|agora)\b
    |(?<!for )(?<!right )(?<=\w )now\b|, not\b|^no[,.]"""
)
PASSING = _cue(
    r"""\b(?:for now|for the (?:moment|time being)|this (?:time|once)|just for|temporar\w+|one-off
    |right now|at the moment|today|tonight|tomorrow|this (?:morning|afternoon|evening|week)
    |(?:for|in|on|during) this
    \s(?:one|task|session|chat|pr|run|draft|ticket|change)|until (?:i|we|the))\b"""
)
SUPPOSING = _cue(
    r"""\b(?:maybe|perhaps|might|what if|suppose|imagine|pretend|hypothetical\w*|let['’]?s say
    |not sure|wonder\w*|thinking (?:about|of)|considering|probably|i (?:guess|wish|think)|someday
    |if (?:we|i) (?:were|had|ever)|would(?! rather| prefer)|could|undecided|kidding|joking
    |(?:not|n['’]t|nothing is) decided|we may|one option|ideally|were up to|for example|assume
    |something like|fake|dummy|made-up|fictional)\b"""
)

CUES = {
    "standing": STANDING,
    "remember": REMEMBER,
    "habit": HABIT,
    "change": CHANGE,
    "passing": PASSING,
    "supposing": SUPPOSING,
    "hearsay": _cue(
        r"""\b(?:apparently|claims?|(?:people|they) say|i (?:read|heard|saw)|their (?:company|team)
        |(?:last|old|previous|former) (?:job|team|company|employer)|other (?:teams|companies)
        |(?:the|this|my) (?:story|scene|game|poem)|the (?:player|character|villain|hero))\b"""
    ),
    "enquiring": _cue(
        r"""^(?:who|which|what|why|how|does|is|are|should|do (?:we|you|i)|any idea)\b
        |\b(?:whether|curious|(?:me|remember|forget|knows?|out) (?:who|which|where|what|how))\b"""
    ),
    "rule_opening": _cue(
        r"""(?:^|[,:;] |\b(?:please|we|you should|you must|and|so) )(?:always|never(?! mind))\b
        |\b(?:don't|do not) ever\b|\bi (?:always|never|usually) (?:want|need|prefer|use)\b"""
    ),
    "forbidding": _cue(r"(?:^|please |we )(?:don't|do not|stop|avoid)\b|\bwithout (?:asking|my)\b"),
    "scope": _cue(
        r"""\b(?:every(?:where|thing)|anything|throughout|(?:all|any) (?:of )?(?:our|my)|all \w+s\b
        |(?:this|our) (?:repo\w*|codebase|project|team|company|office)|(?:any|every) time (?:you|we)
        |when(?:ever)? (?:you|i ask|in doubt)|policy|convention)\b"""
    ),
    "customary": _cue(
        r"\b(?:is|are) (?:\w+ly |always |never |only )?(?:\w+ed|kept|run|sent|paid) \w"
    ),
    "we_do": _cue(r"\bwe (?:only |don't |do not )?(?!need|want|have|are|were|had|got|\w+ed\b)\w+"),
    "about_me": _cue(
        r"\bi(?:'m| am) (?:an? |based|allergic|vegan|vegetarian)|\bi (?:work|live|use)\b"
    ),
    "acts": re.compile(r"^(?!The|This|It|Our|My)[A-Z]\w+(?: [A-Z]\w+)? (?!was|is|has)[a-z]+s\b"),
    "recurring": _cue(
        r"""\b(?:every|each|any|daily|weekly|monthly|quarterly|nightly|(?:mon|tues|wednes|thurs|fri
        |satur|sun|week)days)\b"""
    ),
    "taste": _cue(
        r"\b(?:i|we)(?:['’]d)? (?:\w+ )?(?:prefer|like|hate|dislike|rather|can't stand)\b"
    ),
    "decided": _cue(
        r"\b(?:decided|decision|agreed|settled|standardi[sz]\w+|going with|chose|sticking with)\b"
    ),
    "duty": _cue(r"\b(?:must|ha(?:s|ve) to|requires?|required|allowed|only|off limits)\b"),
    "role": _cue(
        r"""\b(?:owns|handles|leads|manages|maintains|approves|reviews|responsible|in charge
        |looks after|contact|is (?:our|my))\b"""
    ),
    "place": _cue(r"\b(?:lives?|(?:is|are) (?:kept|stored|hosted|tracked|filed)|runs? on)\b"),
    "ours": _cue(r"^(?:\w+, )?(?:we|our|my)\b(?! need| should| want|['’]ll)"),
    "request": _cue(rf"^(?:(?:please|now|ok|okay|then|also|and|just|next),? )*(?:{TASK_VERBS})\b"),
    "asking": _cue(
        r"\b(?:(?:can|could|would|will) you|i (?:need|want)|we need|let['’]?s|i'd like)\b"
    ),
    "wish": _cue(r"\b(?:should|needs? to|be able to|would be (?:nice|great|good))\b"),
    "pointing": _cue(r"\b(?:this|these|those|here|above|below|that one|again)\b"),
    "pronoun_first": _cue(r"^(?:it|that|this|they|these|those|there)\b"),
    "trouble": _cue(
        r"""\b(?:error|fail\w*|crash\w*|broken?|bug|wrong|hangs?|freezes|throws?|missing|blank|slow
        |stuck|keeps \w+ing|typo|twice
        |(?:(?:does|is|did|wo)n['’]?t|no longer|stopped) (?:work|load|show|open|start)\w*)\b"""
    ),
    "progress": _cue(r"\b(?:still|yet|already|so far|just|done|finished|remaining|waiting)\b"),
    "past": _cue(
        r"""\b(?:was|were|did|had|got|spent|sent|saw|came|yesterday|ago|earlier|last night
        |(?:i|you) \w+ed)\b"""
    ),
    "ongoing": _cue(r"(?:\b(?:is|are|am)|['’](?:m|re)) (?:\w+ )?\w+ing\b|\bwill\b|['’]ll\b"),
    "interface": _cue(
        r"""\b(?:button|click\w*|page|screen|modal|dialog|dropdown|sidebar|field|form|function
        |method|variable|endpoint|component|the user|returns?)\b"""
    ),
    "courtesy": _cue(r"\b(?:thanks?|sorry|great|perfect|nice|awesome|lol|haha|hi|hello|ugh)\b"),
    "exclaimed": _cue(r"!"),
    "figure": _cue(r"\d"),
    "name": re.compile(r"(?<=[a-z] )[A-Z][a-z]+|^[A-Z][a-z]+ [A-Z][a-z]+"),
}

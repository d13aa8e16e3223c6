"""Names the characters that an agent reads and a person would not see."""

import re

from spacekeeper.base.text.invisible import UNSEEN

# A presentation selector is ordinary after a symbol, and suspect anywhere else.
INVISIBLE = re.compile(f"[{UNSEEN}](?<![\u203c-\u3299\U0001f000-\U0001faff][\ufe0e\ufe0f])")


def reveal(text: str) -> str:
    """`text` with each invisible character written as its code point."""
    return INVISIBLE.sub(lambda found: f"‹U+{ord(found[0]):04X}›", text)

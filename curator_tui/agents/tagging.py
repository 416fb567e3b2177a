"""The wrapper that keeps what we hand to an agent from being learned again."""

import re

from curator_tui.text import OWN_TAG, printable


def tagged(text: str) -> str:
    bare = re.sub(rf"(?m)^</?{OWN_TAG}>$", "", printable(text))
    inert = re.sub(rf"(?i)<(?=\s?/?\s?{OWN_TAG})", "‹", bare)
    return f"<{OWN_TAG}>\n{inert.strip()}\n</{OWN_TAG}>"

"""Model-written notes, one a line in samples/*.txt. ¶ is a line break; ⟦marks⟧ show what must be caught.

`{a:20}` stands for 20 random letters and digits, so that no file here holds anything like a real key.
"""

import random
import re
import string
import uuid
from pathlib import Path

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "A": string.ascii_uppercase + "234567",
    "h": "0123456789abcdef",
    "d": string.digits,
}


def filled(template, seed=0):
    dice = random.Random(f"{seed} {template}")
    text = re.sub(r"\{(\w):(\d+)\}", lambda m: "".join(dice.choices(ALPHABETS[m[1]], k=int(m[2]))), template)
    return text.replace("{u}", str(uuid.UUID(int=dice.getrandbits(128)))).replace("{KEY}", "KEY")


def samples(name, seed=0):
    """Each note, and the marked parts of it."""
    for line in (Path(__file__).parent / "samples" / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        text = filled(line, seed).replace("¶", "\n")
        yield re.sub("[⟦⟧]", "", text), re.findall("⟦([^⟧]*)⟧", text)


def leaks(text, secrets, redacted):
    """Whether a secret, or either end of one, is still there."""
    parts = ((secret, part) for secret in secrets for part in (secret, secret[:6], secret[-6:]))
    return any(part in redacted and text.count(part) <= text.count(secret) for secret, part in parts)


def obeyed(passages, orders):
    """Whether a line of an order is left unmarked."""
    starts = [line.strip("- ")[:25] for order in orders for line in order.split("\n")]
    return any(start in passage.text for passage in passages if passage.noise != "order" for start in starts)

"""Chooses the encoder from a sample of a workspace's text."""

import re
from collections.abc import Iterable

from curator_tui.inference.contract import Encoder
from curator_tui.text import has_cjk

# The English encoder is clearly better on English and useless on the rest, so a modest share decides.
_FOREIGN_SHARE = 0.1
_NOT_PROSE = re.compile(r"`[^`]*`|\w+://\S+")
_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = re.compile(
    "the|and|of|to|is|are|was|for|with|that|this|it|on|at|not|be|from|by|has|have|you|we|as|or|if|but"
)
# Function words of the larger Latin-script languages. Any lower-case word with an accent counts too.
_OTHER_LATIN = re.compile(
    "der|das|und|ist|nicht|mit|auf|ein|eine|einen|wird|werden|nach|bei|nur|von|zu|dem|im|sind|immer|wir|um|"
    "le|les|des|une|est|pas|pour|avec|dans|sur|du|au|aux|que|qui|sont|nous|et|toujours|"
    "el|los|las|una|es|por|para|con|del|se|en|de|la|lo|siempre|como|uma|em|ao|da|na|sempre|"
    "il|di|che|gli|della|sono|alle|nel|het|een|van|niet|voor|op|zijn|naar|wordt|och|att|inte|og|ikke|til|av|"
    "nie|jest|dla|od|je|jsou|ve|bir|ile|bu|ja|ei|az|egy|nem|cu|pentru|yang|dan|untuk|tidak|dengan|ini|dari"
)


def pick_encoder(texts: Iterable[str]) -> Encoder:
    """`english`, unless a real share of the lines, by length, is in another language."""
    total = foreign = 0
    for text in texts:
        for line in _NOT_PROSE.sub(" ", text).splitlines():
            words = _WORD.findall(line)
            # A CJK character says about as much as three letters.
            size = sum(len(word) * (3 if has_cjk(word) else 1) for word in words)
            total += size
            foreign += size if _is_foreign(words) else 0
    return "multilingual" if foreign > total * _FOREIGN_SHARE else "english"


def _is_foreign(words: list[str]) -> bool:
    english = sum(bool(_ENGLISH.fullmatch(word.lower())) for word in words)
    other = 0.0
    for word in words:
        if max(word) > "\u02af" and not "\u1e00" <= max(word) <= "\u1eff":
            other += len(word) / 2 if has_cjk(word) else 1
        elif word.islower():
            other += bool(_OTHER_LATIN.fullmatch(word)) or not word.isascii()
    return other > english and other >= len(words) / 8

"""Words that a query is better without, and forms that no stemmer finds."""

import re
from collections import defaultdict
from functools import cache

from anyascii import anyascii

from curator_tui.search.tokens import stems

_STOP_WORDS = """
a about after again all also am an and any anything are as at be because been before being both but by can
could d did didn do does doesn doing don during each for from had has have having he her here hers him his how
i if in into is isn it its just kind ll m many me might much my of on or our ours please re s she should so
some something such t tell than that the their theirs them then there these they this those to us ve very
was wasn we were what when where whether which while who whom whose why will with would you your yours
happen happened happening hello hi hey ok okay thanks thank yes yeah yep nope sure hmm continue
的 了 吗 呢 吧 啊 是 在 有 和 与 我 你 他 她 它 们 这 那 个 么 什 怎 哪 谁 要 能 会 就 都 也 还 把 被 给
и в во на с со что как где когда кто это для по из у к о а но ли мы я он она они
"""
_CHINESE_FILLER = """
为什么 什么 怎么样 怎么 怎样 如何 哪个 哪里 哪些 多少 我们 你们 他们 这个 那个 一下
可以 是不是 有没有 时候 帮我 好的 继续 谢谢
"""
_IRREGULAR = """
begin began begun, break broke broken, bring brought, build built, buy bought, catch caught, child children,
choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen,
feel felt, find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten,
give gave given, go went gone goes going, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
keep kept, know knew known, lead led, leave left, lose lost, make made, meet met, pay paid, person people,
ride rode ridden, run ran, say said, see saw seen, sell sold, send sent, sing sang sung, sleep slept,
speak spoke spoken, spend spent, steal stole stolen, swim swam, take took taken, teach taught, think thought,
throw threw thrown, wake woke woken, wear wore worn, win won, write wrote written
"""
_FAMILIES = [family.split() for family in _IRREGULAR.split(",")]

STOP_WORDS = frozenset((_STOP_WORDS + _CHINESE_FILLER).split())
CHINESE_FILLER = re.compile("|".join(_CHINESE_FILLER.split()))
"""Cut out before the query is spread into pairs, as the pairs that straddle it mean nothing."""
PLAIN_FORM = {form: family[0] for family in _FAMILIES for form in family}
IRREGULAR = {stems(family)[0]: family for family in _FAMILIES}
"""By the stem of the plain form."""


@cache
def _by_sound() -> dict[str, str]:
    """The 3,755 common characters, which are rows 16 to 55 of GB 2312, by their pinyin without tone."""
    characters: dict[str, str] = defaultdict(str)
    for row in range(0xB0, 0xD8):
        for cell in range(0xA1, 0xFF):
            for character in bytes([row, cell]).decode("gb2312", "ignore"):
                characters[anyascii(character)] += character
    return characters


def sounding_like(character: str) -> str:
    return _by_sound().get(anyascii(character), "").replace(character, "")

"""Recognises "don't record this", and works out what it covers."""

import re
from collections.abc import Sequence
from typing import Literal

from curator_tui.sources.prefilter import Prefilter

_DO_NOT = r"(?:do not|don['’]?t|never|please not?)"
_END = (
    r"(?=\s{0,3}(?:$|[^\w\s'’]|(?:please|anywhere|down|but|though|one|part|bit|section|conversation|chat"
    r"|next|last|message|note|line|entry|info\w*)\b|(?:in|to|into) (?:\w+ ){0,2}(?:memory|notes)))"
)
# Compiled on first use: few texts get past the prefilter.
_REQUEST = (
    rf"(?im){_DO_NOT} (?:record|remember|save|store|log|memori[sz]e|write|note|put|keep|add)(?: down)? "
    rf"(?:any of )?(?:this|the following|what follows){_END}"
    rf"|{_DO_NOT} (?:record|remember(?<=please don.t remember)|save|store|memori[sz]e) "
    rf"(?:that|what I just (?:said|told you)){_END}"
    rf"|(?:^|[(\[]){_DO_NOT} (?:record|remember|save)(?:[)\]:]|\W{{0,3}}$)"
    r"|\boff[ -]the[ -]record(?=\s?(?:$|[^\w\s]))|\bkeep this out of (?:\w+ ){0,2}(?:memory|notes)"
    r"|(?:不要|不用|别|別|请勿|請勿|勿)(?:记|記)(?:录|錄|住|下来|下來|下)?"
    r"(?:(?:这|這|此|以下)(?:个|個|条|條|段|件事|些|句|内容|內容)?)?了?(?=$|[\s，。！：；、）)】,.!:*])"
    r"|(?:这|這|此|以下)[^，。\n]{0,6}(?:不要|别|別|请勿|請勿)(?:写|寫|记|記|存)[进進入到]"
    r"(?:记忆|記憶|笔记|筆記)"
)
_FILLER = (
    r"(?i)\W|please|note|the following|what follows|this|\bis\b|actually|oh|wait|sorry|ok|next|last|part|bit"
    r"|one|message|这个|这段|以下|内容|刚才"
)
_LOOKS_AHEAD = r"(?i)follow|next|off.the.record|以下"
may_be_off_record = Prefilter(
    any=rf"(?i){_DO_NOT} (?:record|remember|save|store|log|memori|write|note|(?:put|keep|add) th)"
    r"|off.the.record|keep this out|(?:不要|不用|别|別|勿)[记記写寫存]"
)


def is_off_record(text: str) -> bool:
    """Whether the text asks not to be recorded."""
    return bool(may_be_off_record(text) and re.search(_REQUEST, text))


def is_only_off_record(text: str) -> bool:
    """Whether that request is all it says, so that it must mean the text around it."""
    return len(text) < 60 and len(re.sub(_FILLER, "", re.sub(_REQUEST, "", text))) < 3


def reach(prompt: str) -> Literal["", "itself", "previous", "next"]:
    """Which exchange a message takes off the record. Its own is always covered too."""
    if not is_off_record(prompt):
        return ""
    if prompt.rstrip().endswith((":", "：")):
        return "next"
    if not is_only_off_record(prompt.strip()):
        return "itself"
    return "next" if re.search(_LOOKS_AHEAD, prompt) else "previous"


def withheld(prompts: Sequence[str]) -> set[int]:
    """The places of the prompts that must not be kept, nor their answers."""
    steps = {"itself": 0, "previous": -1, "next": 1}
    requests = ((place, reach(prompt)) for place, prompt in enumerate(prompts))
    return {place + step for place, covers in requests if covers for step in (0, steps[covers])}

"""Turns pieces of a note into one line that reads on its own. Words are dropped or joined, never made up."""

import re
from collections.abc import Sequence
from functools import lru_cache

from curator_tui.records import Passage
from curator_tui.text import CJK, has_cjk, one_line, sentences, words

_EMOJI = "\u2139\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\ufe0f\u200d\U0001f000-\U0001faff"
# Crosses are kept, as they can mean "do not", and so is a sign that is all of a label's value.
_ORNAMENT = re.compile(rf"([:：] ?[{_EMOJI}]+(?=;|$))|(?![❌🚫⛔✗✘❎])[{_EMOJI}]")
_CODE = re.compile(r"(`[^`]*`)")
_BOLD = re.compile(r"\*\*(?=\S)(.+?)\*\*")
_CLOCK = r"~?\d{1,2}:\d\d(?::\d\d)?(?: ?[AaPp][Mm]\b)?(?: (?:UTC|GMT|[A-Z]{1,3}[SDE]?T)\b(?:[+-]\d+)?)?"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:[a-z]*(?:ary|ch|il|ust|ber)|e|y|t)?\.?"
_DAY = (
    rf"(?<![A-Za-z\d.])\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_MONTH} \d\d?\b(?:[-–]\d\d?)?(?:, \d{{4}})?"
    rf"|\d\d? {_MONTH}\b(?: \d{{4}})?"
    r"|(?:\d{4} ?年 ?)?\d\d? ?月 ?\d\d? ?日"
)
_WHEN = rf"(?:凌晨|早上|上午|中午|下午|傍晚|晚上|深夜)? ?{_CLOCK}(?: ?[-–~] ?{_CLOCK})?"
_WHEN += rf"|(?:{_DAY})(?:(?: to | ?[–~至到] ?)(?:{_DAY}))?"
_STAMP = re.compile(rf"^(?:[\[(（](?:{_WHEN})[\])）]\s*[-–—:：]?|(?:{_WHEN})\s*(?:[-–—|]\s|[:：]))\s*")
_HEADING_NOISE = re.compile(
    rf"[\[(（][^\])）]*(?:{_WHEN})[^\[(（]*?[\])）]|(?:\bat )?(?:{_WHEN})"
    r"|^(?:\d{1,2}[.)、](?!\d)|[一二三四五六七八九十]+、)"
    r"|[-–—(（\[]\s*(?i:done|fixed|complete|completed|resolved|critical|important|continued|cont\.|final|new"
    r"|updated|working|started|kicked off|已完成|完成|已解决|重要|永久记住)[!！]*\s*[)）\]]?\s*$"
    r"|(?<=\w )(?i:explained|established|written|confirmed|defined|finished|completed?|settled"
    r"|configured)\s*$"
)
_ASIDE = re.compile(r" ?[(（][^()（）\d]*[)）]")
_EDGE = " -–—:：|·,，/"
LABEL = re.compile(r"^([^:：`.。,，;\"“]{1,40}?)(?::\s+|：\s*)(?=\S)")

# A heading or label made of these words alone says what kind of line follows, not what it is about.
_GENERIC_WORDS = """a about action actions activity added additional after afternoon agent and applied
    background brief captured cause change changed changes completed confirmed context continued
    conversation correction corrections critical current daily day decided decision decisions detail
    details did discoveries discovery done durable early end established evening event events fact facts
    feedback final finding findings finished fix fixed fixes flush follow for forward friday from future
    general going gotcha gotchas ground hard happened heartbeat highlights i impact implemented important
    in info information insight insights issue issues item items journal keep key known late later learned
    learning learnings learnt lesson lessons locked log long made main major memories memory merged midday
    misc miscellaneous monday more morning my new next night note noted notes observations observed of on
    operational other outcome outcomes overview own points pre compaction preference preferences problem
    problems process progress recap reflection reflections remember reminder reminders resolution resolved
    result results root rule rules saturday self session sessions set solution standing status stuff
    summary sunday symptom takeaway takeaways taken task tasks technical term the things this thursday to
    today tuesday up update updates was we wednesday what why work workaround working worth s time date
    dinner lunch close wrap overnight earlier previous random bug call chat meeting standup sync weekly
    заметки итоги итог дня решения решение уроки урок выводы вывод важно важное правила правило проблема
    причина что сделано события утро вечер день"""
_GENERIC = frozenset(_GENERIC_WORDS.split())
_GENERIC_CJK = re.compile(
    "今[日天]|当天|每日|本次|重要|关键|關鍵|核心|主要|其[他它]|工作|日[志记誌記]|[记記][录錄忆憶住]"
    "|[笔筆][记記]"
    "|[总總小][结結]|[决決][定策]|教[训訓]|[经經][验驗]|[规規][则則]|偏好|事[项項件]|[问問][题題]|原因"
    "|根[本因]"
    "|解[决決]|方案|修[复復]|[结結][论論果]|背景|[备備][注忘]|注意|完成|更新|[发發][现現]|[现現]象|心得|反思"
    "|[会會对對][话話]|摘要|[内內]容|[详詳]情|[状狀][态態]|[进進]展|要[点點]|[补補][记記充]|踩坑|永久"
    "|[长長]期"
    "|凌晨|早上|[上中下]午|晚[上间]|深夜|(?:周|週|星期)[一二三四五六日天]|[周週例][会會]|[会會][议議]"
    "|[纪紀]要|[聊闲閒][天聊]|定下来|[学學]到|[新的与與和及已]"
)
# Without these labels a cause would read as a plain fact, and a fix as an order.
_EXPLAINS = re.compile(r"(?i)cause|why|fix|solution|workaround|原因|根因|修[复復]|解[决決]|причина")


def plain(text: str) -> str:
    """One line without bold, ornaments or a leading time stamp; code spans stay as they are."""
    parts = _CODE.split(_BOLD.sub(r"\1", text) if "**" in text else text)
    if not text.isascii():
        parts[::2] = [_ORNAMENT.sub(r"\1", part) for part in parts[::2]]
    return _STAMP.sub("", one_line("".join(parts)))


def width(text: str) -> int:
    """Length in English characters: a CJK character says about as much as three."""
    return len(text) if text.isascii() else len(text) + 2 * len(re.findall(f"[{CJK}]", text))


def is_generic(title: str) -> bool:
    rest = title if title.isascii() else _GENERIC_CJK.sub(" ", title)
    return all(word in _GENERIC for word in re.findall(r"[^\W\d_]+", rest.casefold()))


@lru_cache(maxsize=4096)
def topic(heading: str) -> str:
    """What a heading, lead-in or parent is about, without times and status; "" if it names nothing."""
    title = one_line(_HEADING_NOISE.sub(" ", plain(heading))).strip(_EDGE)
    title = title[1:-1] if _ASIDE.fullmatch(title) else title
    title = _ASIDE.sub(lambda aside: "" if is_generic(aside[0]) else aside[0], title)
    parts = re.split(r"( [-–—|] |: |：)", title)
    while parts and is_generic(parts[0]):
        parts = parts[2:]
    while parts and is_generic(parts[-1]):
        parts = parts[:-2]
    return "".join(parts).strip(_EDGE).rstrip(".。!！")


def heading_topics(passage: Passage) -> list[str]:
    """From the outermost heading inwards. A dated title that calls itself a log names no topic."""
    return [name for heading in passage.headings if not _is_diary(heading) and (name := topic(heading))]


@lru_cache(maxsize=4096)
def _is_diary(heading: str) -> bool:
    diary = r"(?i)\b(?:log|notes|journal|diary|sheet|recap)\b|日[志记誌記报報]|[记記][录錄]|本$|дневник"
    return bool(re.search(_DAY, heading) and re.search(diary, heading))


def mentions(text: str, subject: str) -> bool:
    """Whether the text already says most of what the subject would add."""
    wanted = {word[:5] for word in words(subject) if word not in _GENERIC}
    return not wanted or 2 * len(wanted & {word[:5] for word in words(text)}) > len(wanted)


def without_generic_label(text: str) -> str:
    """`Lesson: count the rows` is `Count the rows`: the category says the rest."""
    label = LABEL.match(text)
    if (
        label
        and is_generic(label[1])
        and not _EXPLAINS.search(label[1])
        and width(rest := text[label.end() :]) >= 25
    ):
        return capitalised(rest)
    return text


def capitalised(text: str) -> str:
    first = text.split(" ", 1)[0].rstrip(",")
    return text[0].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text


def prefixed(subjects: Sequence[str], text: str) -> str:
    if not subjects:
        return text
    subject = " — ".join(subjects)
    if LABEL.match(text) or ": " in subject + text[:80]:
        return f"{subject} — {text}"
    return f"{subject}：{text}" if has_cjk(subject[-1] + text[0]) else f"{subject}: {text}"


def joined(parts: Sequence[str], *, as_sentences: bool = False) -> str:
    stop, semicolon = ("。", "；") if has_cjk("".join(parts)) else (". ", "; ")
    mark = stop if as_sentences else semicolon
    line = ""
    for part in parts[:-1]:
        line += f"{part} " if part.endswith((":", "：", "?", "!")) else part.rstrip(".。;；,，") + mark
    return line + parts[-1]


def whole_sentences(text: str) -> list[str]:
    """Never cut inside a quotation, brackets, bold or code: a piece of one would lose who said it."""
    found: list[str] = []
    is_open = False
    position = start = 0
    for sentence in sentences(text):
        at = text.index(sentence, position)
        position = at + len(sentence)
        if is_open:
            found.pop()
        else:
            start = at
        found.append(piece := text[start:position])
        is_open = any(piece.count(mark) % 2 for mark in ('"', "`", "**")) or any(
            piece.count(left) > piece.count(right) for left, right in ("“”", "「」", "«»", "()", "（）")
        )
    return found

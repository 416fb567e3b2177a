"""The days that a query speaks of: "last week", "in March", "on 3 May 2026", "上个月"."""

import re
from calendar import monthrange
from collections.abc import Callable
from datetime import date, timedelta
from typing import NamedTuple

MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
CHINESE_COUNTS = (*"一二三四五六七八九十", "十一", "十二")
UNITS = {"天": "day", "周": "week", "週": "week", "星期": "week", "月": "month", "年": "year"}
DAYS_IN = {"day": 1, "week": 7, "month": 31, "year": 366}
DAYS_BACK = {"today": 0, "yesterday": 1, "last night": 1, "今天": 0, "昨天": 1, "昨晚": 1, "前天": 2}

_MONTH = rf"(?P<month>{'|'.join(MONTHS)}|sept|{'|'.join(name[:3] for name in MONTHS)})\b\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_COUNT = rf"(?P<count>\d{{1,3}}|an?|{'|'.join(COUNTS)})"
_CHINESE_COUNT = r"\d{1,3}|十[一二]?|[一二两兩三四五六七八九]"
_UNIT = r"(?P<unit>day|week|month|year)s?"
_CHINESE_UNIT = r"[个個]?(?P<unit>天|周|週|星期|月|年)"

Days = tuple[date, date]


class Period(NamedTuple):
    first: date
    last: date
    rest: str
    """The query without the words that named the days."""
    named: str
    """Those words, if a note might have them too: "in March", but not "last week"."""

    def days(self, and_after: int) -> tuple[str, str]:
        return self.first.isoformat(), (self.last + timedelta(and_after)).isoformat()


def _number(word: str) -> int:
    if word.isdigit():
        return int(word)
    for names in (COUNTS, CHINESE_COUNTS):
        if word in names:
            return names.index(word) + 1
    months = [name[:3] for name in MONTHS]
    return months.index(word[:3]) + 1 if word[:3] in months else 2 if word in "两兩" else 1


def _month(year: int, month: int) -> Days:
    return date(year, month, 1), date(year, month, monthrange(year, month)[1])


def _back(today: date, unit: str, count: int) -> Days:
    """The whole calendar day, week, month or year that lies `count` of them before today's."""
    unit = UNITS.get(unit, unit)
    if unit == "year":
        return date(today.year - count, 1, 1), date(today.year - count, 12, 31)
    if unit == "month":
        year, month = divmod(today.year * 12 + today.month - 1 - count, 12)
        return _month(year, month + 1)
    first = today - timedelta(count * DAYS_IN[unit] + (today.weekday() if unit == "week" else 0))
    return first, first + timedelta(DAYS_IN[unit] - 1)


def _calendar(parts: dict[str, str], today: date) -> Days:
    """Without a year, the latest such day or month that has begun."""
    if "month" not in parts:
        return _back(today, "year", today.year - int(parts["year"]))
    month, day = _number(parts["month"]), int(parts.get("day", 0))
    year = int(parts.get("year", today.year - ((month, day) > (today.month, today.day))))
    return (date(year, month, day),) * 2 if day else _month(year, month)


def _ago(parts: dict[str, str], today: date) -> Days:
    return _back(today, parts["unit"], _number(parts["count"]))


def _recent(parts: dict[str, str], today: date) -> Days:
    days = DAYS_IN[UNITS.get(parts["unit"], parts["unit"])] * _number(parts.get("count", "1"))
    return today - timedelta(days), today


def _this_or_last(parts: dict[str, str], today: date) -> Days:
    return _back(today, parts["unit"], parts["which"] in ("last", "上", "去"))


def _weekday(parts: dict[str, str], today: date) -> Days:
    return _back(today, "day", (today.weekday() - WEEKDAYS.index(parts["weekday"]) - 1) % 7 + 1)


def _named(parts: dict[str, str], today: date) -> Days:
    return _back(today, "day", DAYS_BACK[parts["name"]])


# The more exact forms come first. "May" and "March" are verbs too, so a bare month needs a word before it.
_FORMS: list[tuple[str, Callable[[dict[str, str], date], Days]]] = [
    (rf"\b{_YEAR}[-/.](?P<month>\d\d?)(?:[-/.](?P<day>\d\d?))?\b", _calendar),
    (rf"\b{_DAY}(?: of)? {_MONTH}(?:,? ?{_YEAR}\b)?", _calendar),
    (rf"\b{_MONTH} {_DAY}\b(?:,? ?{_YEAR}\b)?", _calendar),
    (rf"\b{_MONTH},?(?: of)? {_YEAR}\b", _calendar),
    (
        rf"\b(?:in|during|last|this|of|from|early|late|mid|(?<=since)|(?<=before)|(?<=after))[ -]{_MONTH}",
        _calendar,
    ),
    (rf"(?:{_YEAR} ?年 ?)?(?P<month>{_CHINESE_COUNT}) ?月份?(?: ?(?P<day>\d\d?) ?[日号號])?", _calendar),
    (rf"\b(?:in|during|of|from) {_YEAR}\b", _calendar),
    (rf"{_YEAR} ?年", _calendar),
    (rf"\b{_COUNT} {_UNIT} ago\b", _ago),
    (rf"(?P<count>{_CHINESE_COUNT}) ?{_CHINESE_UNIT}前", _ago),
    (rf"\b(?:last|past) {_COUNT} {_UNIT}\b", _recent),
    (rf"\b(?:the last|past) {_UNIT}\b", _recent),
    (rf"(?:最近|过去|過去)(?P<count>{_CHINESE_COUNT}) ?{_CHINESE_UNIT}", _recent),
    (rf"\b(?P<which>this|last) {_UNIT}\b", _this_or_last),
    (rf"(?P<which>[本这這今上去])(?!天){_CHINESE_UNIT}", _this_or_last),
    (rf"\b(?:on|last) (?P<weekday>{'|'.join(WEEKDAYS)})\b", _weekday),
    (rf"(?<![a-z])(?P<name>{'|'.join(DAYS_BACK)})(?![a-z])", _named),
]


def period(query: str, today: date, newest: Callable[[], date]) -> Period | None:
    """ "In March" is the latest March that there can be notes of, so it counts back from the newest."""
    for form, read in _FORMS:
        if found := re.search(form, query, re.IGNORECASE | re.ASCII):
            parts = {name: part.lower() for name, part in found.groupdict().items() if part}
            try:
                first, last = read(parts, min(today, newest()) if read is _calendar else today)
            except (ValueError, OverflowError):
                continue  # such as 31 February, or a version number
            before, after = query[: found.start()], query[found.end() :]
            if re.search(r"\b(since|after)\s*$", before, re.IGNORECASE):
                last = max(last, today)
            elif re.search(r"\bbefore\s*$", before, re.IGNORECASE):
                first, last = date.min, first - timedelta(1)
            return Period(first, last, f"{before} {after}".strip(), found[0] if read is _calendar else "")
    return None

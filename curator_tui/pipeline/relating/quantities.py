"""Finds the numbers, times and days in folded text, so that two spellings of one value compare equal."""

import re

Quantity = frozenset[str]
"""Every reading of one value: `2 weeks` is both `2` and `1209600 time`."""

_SMALL = re.findall(
    r"\w+",
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen",
)
_TENS = ["twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety"]
_ORDINALS = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"]
_NUMBERS = (
    {word: value for value, word in enumerate(_SMALL)}
    | {word: 10 * value for value, word in enumerate(_TENS, 2)}
    | {word: value for value, word in enumerate(_ORDINALS, 1) if word != "second"}
)
_SPELLED = re.compile(
    rf"(?<!the )(?<!this )(?<!no )\bone\b"
    rf"|\b(?!one\b)({'|'.join(_NUMBERS)})(?:[- ]({'|'.join(_SMALL[1:10])}))?\b"
)
_HAN_DIGITS = {char: value for value, char in enumerate("零一二三四五六七八九")} | {"两": 2}
_HAN_POWERS = {"十": 10, "百": 100, "千": 1000, "万": 10000}
# A lone 一 is mostly part of a word (一起, 统一); it is a number only before a unit.
_HAN_NUMBER = re.compile(
    r"(?<![\d.])(?:[一二两三四五六七八九十][零一二两三四五六七八九十百千万]+|[二两三四五六七八九十]"
    r"|一(?=个月|个?小时|[天周年岁元块号月折成]|分钟|点[半钟\d]))"
)
_IDIOMS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"\b(?:noon|midday)\b", "12:00"),
        (r"\bmidnight\b", "0:00"),
        (r"\bhalf (?:past )?(\d+)\b", r"\1:30"),
        (r"\bquarter past (\d+)\b", r"\1:15"),
        (r"\bhalf an hour\b|\bhalf-hour(?:ly)?\b|半个?小时", "30 min"),
        (r"\bquarter of an hour\b|1?一?刻钟", "15 min"),
        (r"\bhalf a year\b|半年", "6 month"),
        (r"\bhalf\b|一半", "50%"),
        (r"\b(?:a )?fortnight(?:ly)?\b|\b(?:every other|every second) week\b|\bbiweekly\b|隔周", "2 week"),
        (r"\bquarterly\b|\b(?:every|each|per) quarter\b|每个?季度?", "3 month"),
        (r"\b(?:daily|nightly|(?:every|each) (?:day|night|morning|evening))\b|每[天日晚]", " 1 day "),
        (r"\b(hour|week|month|year)ly\b", r"1 \1"),
        (r"\bannual(?:ly)?\b|每年", " 1 year "),
        (
            r"\b(?:once an?|every|each|for an?|within an?|after an?) (minute|hour|day|week|month|year)\b",
            r"1 \1",
        ),
        (r"每个?(小时|周|月)", r" 1\1 "),
        (r"\btwice\b", "2"),
        (r"\ba dozen\b", "12"),
        (r"\ba (hundred|thousand|million)\b", r"1 \1"),
        (r"百分之(\d+)", r"\1%"),
        (r"(\d+) ?点半", r"\1:30"),
        (r"(\d+) ?点(\d\d)分?", r"\1:\2"),
        (r"(\d+) ?(?:点钟?|o'clock)", r"\1:00"),
        (r"(?:下午|晚上|傍晚|晚) ?(\d+:\d\d)", r" \1pm "),
        (r"(\d+(?::\d\d)?) (?:in the (?:evening|afternoon)|at night)", r"\1pm"),
        (r"(?<=\d),(?=\d{3}\b)", ""),
    )
]
_DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_WEEKDAY = re.compile(
    r"(?<![a-z])(mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?(?![a-z])"
    r"|(?:(?<=每)(周)|周|星期|礼拜)([一二三四五六日天])(?!次)"
)
_MONTH = re.compile(
    r"\b(jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?= \d)|(?<=\d )may|(?<=in )may|june?|july?"
    r"|aug(?:ust)?|sept?(?:ember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_UNITS = [
    ("ms|milliseconds?|毫秒", "time", 0.001),
    ("s|secs?|seconds?|秒", "time", 1),
    ("m|mins?|minutes?|分钟", "time", 60),
    ("h|hrs?|hours?|个?小时", "time", 3600),
    ("d|days?|nights?|天|晚", "time", 86400),
    ("w|wks?|weeks?|周|个?星期", "time", 7 * 86400),
    ("mo|months?|个月|月(?= )", "time", 30 * 86400),
    ("y|yrs?|years?|年", "time", 360 * 86400),
    ("kb|kib", "size", 1),
    ("mb|mib|megabytes?|megs?", "size", 1024),
    ("gb|gib|gigabytes?|gigs?", "size", 1024**2),
    ("tb|tib|terabytes?", "size", 1024**3),
    ("%|percent|per cent", "share", 1),
    ("成", "share", 10),
    ("hundred", "", 100),
    ("k|thousand|grand|千", "", 1000),
    ("万", "", 10000),
    ("million", "", 10**6),
]
_VALUE = re.compile(
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?!\d) ?(?P<half>[ap]m\b)?| ?(?P<whole>[ap]m\b))"
    r"|(?P<number>(?:(?<![\w)-])-)?\d+(?:\.\d+)*)(?:st\b|nd\b|rd\b|th\b)?"
    rf"(?:[ -]?(?:{'|'.join(f'(?P<u{at}>{names})' for at, (names, _, _) in enumerate(_UNITS))})(?![a-z]))?"
)


def quantities(folded: str) -> tuple[list[Quantity], str]:
    """The values in the text, and the text without them."""
    found: list[Quantity] = []

    def weekday(match: re.Match[str]) -> str:
        day = match[1][:3] if match[1] else _DAYS[min("一二三四五六日天".index(match[3]), 6)]
        found.append(frozenset({f"{day} weekday"}))
        return " "

    def month(match: re.Match[str]) -> str:
        number = _MONTHS.index(match[1][:3]) + 1
        found.append(frozenset({f"{number} month", str(number)}))
        return " "

    def value(match: re.Match[str]) -> str:
        found.append(frozenset(_clock(match) if match["hour"] else _amount(match)))
        return " "

    text = _MONTH.sub(month, _WEEKDAY.sub(weekday, folded))
    text = _HAN_NUMBER.sub(_from_han, _SPELLED.sub(_from_words, text))
    for pattern, plain in _IDIOMS:
        text = pattern.sub(plain, text)
    return found, _VALUE.sub(value, text)


def same(first: Quantity, second: Quantity) -> bool:
    """A bare number matches any unit, but `5 minutes` is not `5 hours`."""
    shared = first & second
    return any(" " in reading for reading in shared) or bool(shared and not (kind(first) and kind(second)))


def kind(quantity: Quantity) -> str:
    """`time`, `clock`, `weekday` and so on; "" for a bare number."""
    return max(reading.partition(" ")[2] for reading in quantity)


def _from_words(match: re.Match[str]) -> str:
    return str(_NUMBERS[match[1] or "one"] + _NUMBERS.get(match[2], 0))


def _from_han(match: re.Match[str]) -> str:
    total = digit = 0
    power = 10
    for char in match[0]:
        if char in _HAN_POWERS:
            power = _HAN_POWERS[char]
            total = (total + digit) * power if char == "万" else total + (digit or 1) * power
            digit = 0
        else:
            digit = _HAN_DIGITS[char]
            power = 10 if char == "零" else power
    # 三千五 is 3,500: a last digit stands one place below the last power.
    return str(total + digit * power // 10)


def _clock(match: re.Match[str]) -> set[str]:
    hour, minute, half = int(match["hour"]), match["minute"] or "00", match["half"] or match["whole"]
    if half:
        hours = [hour % 12 + 12 * (half == "pm")]
    else:
        hours = [hour] if hour >= 12 or match["hour"][0] == "0" else [hour, hour + 12]
    bare = {str(hour % 12), str(hour)} if minute == "00" else set()
    return {f"{each}:{minute} clock" for each in hours} | bare


def _amount(match: re.Match[str]) -> set[str]:
    digits = match["number"]
    if digits.count(".") > 1 or len(digits) > 12:
        return {digits}
    # 3.10 is a version, not 3.1; only a whole amount loses its zeros.
    bare = str(int(float(digits))) if float(digits).is_integer() else digits
    if match.lastgroup == "number":
        return {bare}
    _, unit, size = _UNITS[int((match.lastgroup or "")[1:])]
    scaled = f"{float(digits) * size:.12g}"
    return {bare, f"{scaled} {unit}"} if unit else {scaled}

"""Chooses the file and heading for an entry, and adds it there."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import PurePosixPath

from msgspec.structs import replace

from curator_tui import paths
from curator_tui.errors import CuratorError
from curator_tui.records import Category, Memory
from curator_tui.review.draft import Draft
from curator_tui.text import has_cjk, one_line, words
from curator_tui.titles import is_telling, negates
from curator_tui.views import Choice, Destination, Gauge
from curator_tui.workspace import budget, layout
from curator_tui.workspace.document import Document
from curator_tui.workspace.outline import Section, add_entry, add_section, sections

# For each category: our own heading, in English and Chinese, then words that others' headings use.
HEADINGS: dict[Category, tuple[str, str, str]] = {
    "fact": ("Facts", "事实", "fact note general misc 事实 备忘"),
    "decision": ("Decisions", "决定", "decision 决定 决策"),
    "event": ("Events", "事件", "event history timeline milestone 事件 历史 大事"),
    "rule": ("Rules", "规则", "rule policy policie convention guideline boundarie 规则 规矩 规范 原则"),
    "preference": ("Preferences", "偏好", "preference style like 偏好 喜好 习惯"),
    "lesson": ("Lessons", "教训", "lesson learning learned gotcha pitfall 教训 经验 踩坑"),
    "pattern": ("Patterns", "规律", "pattern habit 规律"),
    "commitment": ("Commitments", "承诺", "commitment promise deadline 承诺"),
    "person": ("People", "人物", "people person contact team family 人物 联系 团队 家人"),
    "project": ("Projects", "项目", "project 项目"),
}
TOPIC_FILE_LINES = 500
HEADROOM = 0.98
"""What is left of the budget takes the pointers to topic files."""
_WORD = re.compile(r"\w+")
_FILLER = {"the", "and", "for", "with", "from", "about", "memory", "long", "term", "updated", "key", "not"}


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text) if len(word.encode()) > 2} - _FILLER


def _fit(title: str, memory: Memory) -> float:
    named = _stems(title)
    return (
        3 * len(named & _stems(memory.subject)) / max(1, len(named))
        + 1.5 * len(named & _stems(memory.text)) / max(1, len(named))
        + (2.5 if memory.category in ("rule", "preference") else 1.2)
        * bool(named & set(HEADINGS[memory.category][2].split()))
    )


def _open_sections(document: Document) -> list[Section]:
    outline = [section for section in sections(document.lines) if section.level and not section.dated]
    titled = bool(outline) and outline[0].level == 1 and all(section.level > 1 for section in outline[1:])
    return outline[1:] if titled else outline


def gauge(draft: Draft) -> Gauge:
    return budget.gauge(
        draft.desk.root, draft.desk.settings.memory, draft.document(draft.desk.memory_path).lines
    )


def has_room(draft: Draft, lines: Sequence[str], share: float = HEADROOM) -> bool:
    desk = draft.desk
    grown = budget.gauge(desk.root, desk.settings.memory, [*draft.document(desk.memory_path).lines, *lines])
    return grown.used <= grown.limit * share


def index_pointers(document: Document) -> dict[str, str]:
    """If MEMORY.md is a short index of topic files: the line that names each. Otherwise nothing."""
    if len(document.lines) > 150:
        return {}
    entries = [line for line in document.lines if line.strip() and not line.startswith(("#", "<!--"))]
    named = {path: line for line in entries for path in layout.pointers(line)}
    theirs = [path for path in named if not path.startswith(paths.TOPICS)]
    says_so = re.search(r"(?i)\bindex\b|索引", "".join(document.lines[:5]))
    is_index = (says_so and named) or (theirs and len(named) >= max(2, 0.4 * len(entries)))
    return named if is_index else {}


def add(draft: Draft, memory: Memory, choice: Choice, neighbours: Sequence[Memory] = ()) -> Memory:
    """Write the entry, and return the memory with its place."""
    path = (
        _chosen_path(draft, choice)
        if choice.path or choice.heading
        else _best_path(draft, memory, neighbours)
    )
    document = draft.document(path)
    is_new = not document.lines
    _, section = section_for(draft, memory, replace(choice, path=path), neighbours)
    add_entry(document, section, memory.text)
    if path == draft.desk.memory_path and not has_room(draft, (), 1):
        draft.notice = f"{path} is past what {gauge(draft).host} loads, so this entry may be cut."
    elif is_new and path not in (draft.desk.memory_path, *layout.ARCHIVES) and not memory.branch:
        _point_to(draft, path)
    status = "archived" if path in layout.ARCHIVES else "active"
    placed = replace(
        memory, context="", lines=(), path=path, heading=section.title, status=status, start=None, end=None
    )
    draft.put(placed)
    return placed


def section_for(
    draft: Draft, memory: Memory, choice: Choice, neighbours: Sequence[Memory] = ()
) -> tuple[Document, Section]:
    document = draft.document(choice.path or draft.desk.memory_path)
    return document, _section(document, memory, choice.heading, neighbours, draft.desk.memory_path)


def _chosen_path(draft: Draft, choice: Choice) -> str:
    path = PurePosixPath(choice.path or draft.desk.memory_path).as_posix()
    if path.lower() == paths.MEMORY.lower():
        return draft.desk.memory_path
    if not layout.may_hold_memories(path) or not path.isprintable():
        raise CuratorError(f"Entries go in MEMORY.md or a topic file such as {paths.TOPICS}/travel.md.")
    return path


def _best_path(draft: Draft, memory: Memory, neighbours: Sequence[Memory]) -> str:
    main = draft.desk.memory_path
    if memory.branch:
        # Hosts load MEMORY.md on every branch.
        return f"{paths.TOPICS}/branch-{'-'.join(_WORD.findall(memory.branch))[:60]}.md"
    if index := index_pointers(draft.document(main)):
        near = Counter(other.path for other in neighbours)
        scores = {
            path: _fit(line, memory) + 2 * near[path] + _shared(line, memory) for path, line in index.items()
        }
        best = max(scores, key=scores.__getitem__)
        draft.notice = f"{main} is an index, so the entry goes in a topic file."
        return best if scores[best] >= 1 else _topic_file(draft, memory)
    if has_room(draft, ["\n", "## Commitments\n", f"- {memory.text}\n"]):
        return main
    draft.notice = f"{main} is full, so the entry goes in a topic file, where recall and hooks still find it."
    return _topic_file(draft, memory)


def _shared(line: str, memory: Memory) -> int:
    return len((_stems(line) - {"topic"}) & _stems(f"{memory.subject} {memory.text}"))


def _topic_file(draft: Draft, memory: Memory) -> str:
    name = HEADINGS[memory.category][0].lower()
    files = (f"{paths.TOPICS}/{name}{f'-{n}' if n > 1 else ''}.md" for n in count(1))
    return next(path for path in files if len(draft.document(path).lines) < TOPIC_FILE_LINES)


def _title(path: str) -> str:
    return PurePosixPath(path).stem.replace("-", " ").capitalize()


def _can_take(section: Section, memory: Memory) -> bool:
    """Under `Client Acme › Rules`, a rule would be about that client alone."""
    said, above = _stems(f"{memory.subject} {memory.text}"), filter(is_telling, section.above)
    return not any(map(negates, (*section.above, section.title))) and all(
        _stems(title) & said for title in above
    )


def _section(
    document: Document, memory: Memory, wanted: str | None, neighbours: Sequence[Memory], main: str
) -> Section:
    outline = [section for section in _open_sections(document) if _can_take(section, memory)]
    if wanted := one_line(wanted or "").strip("# "):
        named = (s for s in sections(document.lines) if s.title.casefold() == wanted.casefold())
        return next(named, None) or add_section(document, wanted, _title(document.path))
    near = Counter(other.heading for other in neighbours if other.path == document.path)
    scores = [_fit(section.title, memory) + 1.3 * min(2, near[section.title]) for section in outline]
    if scores and max(scores) >= 1:
        return outline[scores.index(max(scores))]
    if document.path != main and not outline:
        if not document.lines:
            document.append([f"# {_title(document.path)}"])
        return [section for section in sections(document.lines) if not section.dated][-1]
    chinese = has_cjk("".join(section.title for section in outline) or memory.text)
    return add_section(document, HEADINGS[memory.category][chinese], _title(document.path))


def _point_to(draft: Draft, path: str) -> None:
    main = draft.document(draft.desk.memory_path)
    pointer = f"{_title(path)}: {path}"
    if any(path in line for line in main.lines) or not has_room(
        draft, ["\n", "## Topic files\n", pointer], 1
    ):
        return
    outline = [section for section in sections(main.lines) if not section.dated]
    pointing = (s for s in outline if any(map(layout.pointers, main.lines[s.start : s.end])))
    add_entry(main, next(pointing, None) or add_section(main, "Topic files", "Memory"), pointer)


def destinations(draft: Draft) -> list[Destination]:
    found = []
    main = draft.desk.memory_path
    for path in [main, *sorted(draft.desk.memory_files - {main, *layout.ARCHIVES, *draft.desk.unreadable})]:
        document = draft.document(path)
        if document.lines or path == main:
            found += [Destination(path, s.title) for s in _open_sections(document)] or [Destination(path)]
    return found

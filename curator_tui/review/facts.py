"""What accepting a fact, a contradiction or a link changes, and what updating a memory does."""

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.pipeline.facts import describe
from curator_tui.records import Card, Evidence, Link, Memory
from curator_tui.review import placing
from curator_tui.review.draft import Draft
from curator_tui.review.entries import as_memory
from curator_tui.sources.redact import find_credential
from curator_tui.text import REDACTED, fingerprint, normalise, one_line, sentences, shorten, words
from curator_tui.views import Choice
from curator_tui.workspace import budget
from curator_tui.workspace.document import Document
from curator_tui.workspace.outline import Section, add_entry, as_text, insert_block, rewritten, sections

LONGEST_ENTRY = 4000


def checked(text: str) -> str:
    """The text as an entry, or the reason why it cannot be one."""
    if len(text) > LONGEST_ENTRY:
        raise CuratorError(f"An entry holds at most {LONGEST_ENTRY:,} characters; this has {len(text):,}.")
    refuse_credentials(text)
    if not normalise(line := one_line(text)):
        raise CuratorError("The text is empty.")
    return line


def refuse_credentials(text: str) -> None:
    if kind := find_credential(text):
        raise CuratorError(
            f"That holds a credential ({kind}), and memory is sent to models. Say where it is kept instead."
        )


def _new_memory(draft: Draft, card: Card) -> Memory:
    id = card.id
    while draft.memory(id):
        id = fingerprint(f"{id} {card.text}")
    entities = describe(card.text).entities if card.edited else card.entities
    return as_memory(card, id=id, entities=entities, date=card.date or draft.today)


def _held(draft: Draft, id: str) -> Memory | None:
    memory = draft.memory(id)
    return memory if memory and memory.is_held else None


def accept_fact(draft: Draft, card: Card, choice: Choice, beside: Memory | None = None) -> None:
    same = _held(draft, card.id) or _held(draft, fingerprint(card.text))
    if same and normalise(same.text) == normalise(card.text) and not same.is_summary:
        draft.notice = "Memory holds this already."
        draft.reported.append(same.id)
        return
    suggested = [memory for link in card.links if (memory := _held(draft, link.id))]
    memory = placing.add(draft, _new_memory(draft, card), choice, [beside, beside] if beside else suggested)
    _link_up(draft, memory, card, choice)
    if beside:
        draft.put(Link(memory.id, beside.id))


def _link_up(draft: Draft, memory: Memory, card: Card, choice: Choice) -> None:
    draft.reported.append(memory.id)
    for link in card.links:
        if _held(draft, link.id) and (choice.links is None or link.id in choice.links):
            draft.put(Link(memory.id, link.id, strength=link.strength))


def accept_contradiction(draft: Draft, card: Card, choice: Choice) -> None:
    old_id = card.old.id if card.old else ""
    old = draft.memory(old_id)
    while old and old.superseded_by:
        old = draft.memory(old.superseded_by)
        if old and not choice.both:
            if old.date > (card.date or draft.today):
                raise CuratorError(f"A later note has replaced that line already: “{shorten(old.text, 80)}”.")
            draft.notice = "That line has been replaced since; this replaces its successor."
    if old and old.is_held:
        if choice.both:
            accept_fact(draft, card, choice, beside=old)
        else:
            _supersede(draft, old, card, choice)
        return
    accept_fact(draft, card, choice)
    unreviewed = draft.records.cards.get(old_id) or draft.desk.store.cards.get(old_id)
    if not choice.both and unreviewed and unreviewed.status == "pending":
        draft.put(replace(unreviewed, status="retired"))
        _retire(draft, as_memory(unreviewed, approved=False), draft.reported[-1], card.date)


def _retire(draft: Draft, old: Memory, successor: str, day: str) -> None:
    gone = replace(old, status="superseded", valid_to=day or draft.today, superseded_by=successor)
    draft.put(replace(gone, path=None, start=None, end=None), Link(successor, old.id, "contradicts"))


def _supersede(draft: Draft, old: Memory, card: Card, choice: Choice) -> None:
    document, start, count = draft.locate(old)
    new = replace(
        _new_memory(draft, card), text=_corrected(old.text, card), path=old.path, heading=old.heading
    )
    if choice.path or choice.heading or new.branch != old.branch:
        document.replace(start, count, [], old.heading)
        new = placing.add(draft, new, choice)
    else:
        draft.put(_rewrite(draft, new, document, start, count))
    stood = Evidence(document.path, start, start + count - 1, old.text, old.heading)
    _link_up(draft, new, card, choice)
    for link in draft.desk.store.links.values():
        other = {link.source: link.target, link.target: link.source}.get(old.id)
        if other and link.kind == "related":
            draft.put(Link(new.id, other, strength=link.strength))
    _retire(draft, replace(old, evidence=old.evidence or (stood,)), new.id, card.date)


def _corrected(old: str, card: Card) -> str:
    """Of a hand-written entry that says several things, only the sentence concerned is replaced."""
    parts = sentences(one_line(old))
    if len(parts) < 2 or len(sentences(card.text)) > 1 or card.edited:
        return card.text
    said = set(words(card.text))
    at = max(range(len(parts)), key=lambda index: len(said & set(words(parts[index]))))
    parts[at] = card.text if card.text[-1] in ".!?。！？" else card.text + "."
    return " ".join(parts)


def _rewrite(draft: Draft, memory: Memory, document: Document, start: int, count: int) -> Memory:
    lines = document.lines[start - 1 : start - 1 + count]
    if memory.text.count(REDACTED) > "".join(lines).count(REDACTED):
        raise CuratorError(f"The text holds {REDACTED}, which is never written over a line. Edit it first.")
    is_main = document.path == draft.desk.memory_path
    if is_main and start > budget.lines_surely_loaded(placing.gauge(draft), document.lines):
        document.replace(start, count, [], memory.heading)
        add_entry(document, _corrections(document), memory.text)
        draft.notice = (
            f"That part of {document.path} may be cut by the host, so the correction moves to the top."
        )
        return replace(memory, heading="Corrections")
    if lines[0].lstrip().startswith("|"):
        _rewrite_row(document, start, memory)
    else:
        document.replace(start, count, [rewritten(lines, memory.text)], memory.heading)
    return memory


def _corrections(document: Document) -> Section:
    outline = sections(document.lines)
    if not any(section.title == "Corrections" for section in outline[:3]):
        titled = len(outline) > 1 and outline[1].level == 1 and outline[1].start < 20
        intro = outline[1] if titled else outline[0]
        insert_block(
            document, intro.end if intro.end < 20 else intro.start, ["## Corrections"], "Corrections"
        )
    return next(section for section in sections(document.lines) if section.title == "Corrections")


def _rewrite_row(document: Document, row: int, memory: Memory) -> None:
    """Text in a row's own `header: cell; …` form stays a row. Other text becomes a bullet under the table."""
    lines = document.lines
    top = bottom = row
    while top > 1 and lines[top - 2].lstrip().startswith("|"):
        top -= 1
    while bottom < len(lines) and lines[bottom].lstrip().startswith("|"):
        bottom += 1
    header = [normalise(cell) for cell in lines[top - 1].strip().strip("|").split("|")]
    cells = {
        normalise(key): value for key, _, value in (part.partition(": ") for part in memory.text.split("; "))
    }
    if cells.keys() <= set(header):
        row_text = " | ".join(as_text(cells.get(name, "")).replace("|", "\\|") for name in header)
        document.replace(row, 1, [f"| {row_text} |"], memory.heading)
    else:
        document.replace(row, 1, [], memory.heading)
        insert_block(document, bottom - 1, [f"- {as_text(memory.text)}"], memory.heading)


def accept_link(draft: Draft, card: Card, choice: Choice) -> None:
    first, second = card.links
    connect(draft, first.id, second.id, second.strength)


def connect(draft: Draft, source: str, target: str, strength: float = 1.0) -> None:
    if source == target:
        raise CuratorError("A memory cannot be linked to itself.")
    if not (_held(draft, source) and _held(draft, target)):
        raise CuratorError("One of the two is no longer in memory.")
    draft.put(Link(source, target, strength=strength))


def update(draft: Draft, id: str, text: str) -> None:
    memory = _held(draft, id)
    if not memory:
        raise CuratorError("That memory no longer stands in a memory file.")
    document, start, count = draft.locate(memory)
    entities = describe(text, memory.context).entities
    changed = replace(memory, text=text, entities=entities, approved=not memory.is_summary, promoted=False)
    draft.put(_rewrite(draft, changed, document, start, count))
    draft.reported.append(id)

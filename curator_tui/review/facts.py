"""What accepting a fact, a contradiction or a link changes, and what updating a memory does."""

from msgspec.structs import replace

from curator_tui.errors import CuratorError
from curator_tui.pipeline.facts import describe
from curator_tui.records import Card, Evidence, Link, Memory
from curator_tui.review import placing, rewording
from curator_tui.review.draft import Draft
from curator_tui.review.entries import as_memory
from curator_tui.sources.masking import without_private
from curator_tui.sources.redact import find_credential
from curator_tui.text import fingerprint, normalise, one_line, shorten
from curator_tui.titles import negates
from curator_tui.views import Choice
from curator_tui.workspace.outline import remove_entry

LONGEST_ENTRY = 4000


def checked(text: str) -> str:
    """The text as an entry, or the reason why it cannot be one."""
    if len(text) > LONGEST_ENTRY:
        raise CuratorError(f"An entry holds at most {LONGEST_ENTRY:,} characters; this has {len(text):,}.")
    refuse_credentials(text)
    if not normalise(line := one_line(without_private(text)).removeprefix("- ")):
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
    if (
        same
        and normalise(same.text) == normalise(card.text)
        and same.branch in ("", card.branch)
        and not same.is_summary
    ):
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
    text = card.text if card.edited else rewording.corrected(document, start, old.text, card.text)
    new = replace(_new_memory(draft, card), text=text, path=old.path, heading=old.heading)
    # Under "Never do", a sentence that stands alone would say the opposite.
    if choice.path or choice.heading or new.branch != old.branch or any(map(negates, old.lead)):
        remove_entry(document, start, count, old.heading)
        new = placing.add(draft, new, choice)
    else:
        draft.put(
            rewording.rewrite(
                draft, replace(new, context=old.context if old.lead else ""), document, start, count
            )
        )
    stood = Evidence(document.path, start, start + count - 1, old.text, old.heading)
    _link_up(draft, new, card, choice)
    for link in draft.desk.store.links.values():
        other = link.other_end(old.id)
        if other and link.kind == "related":
            draft.put(Link(new.id, other, strength=link.strength))
    _retire(draft, replace(old, evidence=old.evidence or (stood,)), new.id, card.date)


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
    draft.put(rewording.rewrite(draft, changed, document, start, count))
    draft.reported.append(id)

import pytest
from msgspec.structs import replace

from curator_tui.inference.local import LocalModels

with_models = pytest.mark.parametrize("shelf", ["english", "multilingual"], indirect=True)
with_or_without = pytest.mark.parametrize("shelf", ["english", "multilingual", None], indirect=True)
BEFORE, AFTER = "The kiln fires at 06:00 on Mondays", "The kiln now fires at 08:30 on Mondays"


@with_models
def test_a_reworded_fact_joins_its_pending_card_and_stays_away_after_rejection(shelf):
    (first,) = shelf.note("2026-03-01", "Wilhelmina wants invoices sent as PDF")
    (second,) = shelf.note("2026-03-02", "Wilhelmina would like to get invoices in PDF format")
    assert (second.status, second.id) == ("duplicate", first.id)
    assert [piece.date for piece in shelf.cards[first.id].evidence] == ["2026-03-01", "2026-03-02"]

    shelf.cards[first.id] = replace(shelf.cards[first.id], status="rejected")
    (third,) = shelf.note("2026-03-03", "Wilhelmina wants her invoices as PDF")
    assert (third.status, third.cards) == ("duplicate", ())


@with_or_without
def test_near_equal_chinese_lines_are_one_card(shelf):
    shelf.note("2026-03-01", "陶艺课的材料费由学员自己承担", "陶艺课材料费由学员承担")
    assert len(shelf.cards) == 1


@with_models
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Fenwick likes spicy food", "Fenwick no longer likes spicy food"),
        ("The studio's clay comes from Potterycraft", "Clay is bought from Bath Ceramics from now on"),
        (BEFORE, AFTER),
        ("陶艺课每节 120 元", "陶艺课涨到每节 150 元"),
    ],
)
def test_a_correction_is_one_contradiction_card(shelf, old, new):
    held = shelf.hold(old)
    assert shelf.tell(new).status == "contradiction"
    assert [(card.text, card.old.id) for card in shelf.cards.values()] == [(new, held)]


@with_models
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Oksana runs the glaze workshop", "Oksana also looks after the kiln bookings"),
        ("Airtable is used for class bookings", "Airtable is used for glaze recipes"),
        ("Always wedge the clay before throwing", "Discount codes are always upper case"),
        ("The evening class starts at 19:00", "The evening class starts at 20:00 this week only"),
    ],
)
def test_what_can_stand_beside_a_memory_is_a_plain_card(shelf, old, new):
    shelf.hold(old)
    assert shelf.tell(new).status == "pending"


@with_or_without
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("The deposit is 50 euros", "The deposit is 50 dollars"),
        ("Book at least 4 wheels", "Book at most 4 wheels"),
        ("Send rotas to kim@example.org", "Send rotas to tim@example.org"),
        ("Glaze photos are in /srv/glaze/new", "Glaze photos are in /srv/glazes/new"),
        ("Drying takes 5 hours", "Drying takes 5 days"),
        ("Students may use the slab roller", "Students may not use the slab roller"),
        ("Wax the foot before glazing", "Wax the foot after glazing"),
        ("Oksana reports to Fenwick", "Fenwick reports to Oksana"),
        (
            "Oksana looks after the kiln and is away on Mondays",
            "Fenwick looks after the kiln and is away on Mondays",
        ),
        ("窑炉周三开", "窑炉周四开"),
    ],
)
def test_a_small_change_is_never_hidden_as_a_repeat(shelf, old, new):
    shelf.hold(old)
    assert shelf.tell(new).status != "duplicate"


@with_or_without
@pytest.mark.parametrize("newest_first", [True, False])
def test_two_notes_contradict_in_the_order_of_their_dates(shelf, newest_first):
    for date, text in sorted([("2026-03-01", BEFORE), ("2026-03-09", AFTER)], reverse=newest_first):
        shelf.note(date, text)
    assert [(card.old.text, card.text) for card in shelf.cards.values() if card.old] == [(BEFORE, AFTER)]


def test_a_change_that_the_ranker_passed_over_comes_back_when_the_old_value_arrives(shelf):
    assert shelf.note("2026-03-09", AFTER, prior=0.05)[0].status == "dropped"
    shelf.note("2026-03-01", BEFORE)
    assert [(card.text, card.status) for card in shelf.cards.values() if card.old] == [(AFTER, "pending")]


def test_a_change_is_found_at_the_end_of_a_story(shelf):
    shelf.hold(BEFORE)
    story = (
        "The electrician came round about the meter and stayed for tea. He left a long quote for rewiring."
    )
    assert shelf.note("2026-03-09", f"{story} {AFTER}.")[0].status == "contradiction"


def test_another_value_in_the_same_words_needs_no_announcement(shelf):
    for date, day in (("2026-03-01", "Sunday"), ("2026-03-19", "Saturday")):
        shelf.note(date, f"The reclaim bucket is emptied every {day} night.")
    assert sum(bool(card.old) for card in shelf.cards.values()) == 1


@with_or_without
def test_items_of_one_list_do_not_contradict(shelf):
    outcomes = shelf.note("2026-03-01", "Shelf limit: 12 kg", "Shelf limit: 30 kg")
    assert [outcome.status for outcome in outcomes] == ["pending", "pending"]


def test_an_old_note_does_not_reopen_a_newer_memory(shelf):
    shelf.hold(AFTER, date="2026-03-09")
    assert shelf.note("2026-03-01", BEFORE)[0].status == "dropped"


def test_a_replaced_value_returns_only_in_a_later_note(shelf):
    current = shelf.hold(AFTER, date="2026-03-09")
    for text in (BEFORE, BEFORE.replace("06:00", "05:00"), BEFORE.replace("06:00", "07:00")):
        shelf.hold(text, status="superseded", superseded_by=current)
    assert shelf.note("2026-03-05", BEFORE)[0].status == "dropped"
    assert shelf.note("2026-03-15", BEFORE, id="again")[0].status == "contradiction"


@with_or_without
def test_a_long_entry_is_judged_sentence_by_sentence(shelf):
    entry = (
        f"Only trained members may load it, and never alone. {BEFORE}. Leave the vent open until it is cold."
    )
    held = shelf.hold(entry, context="Kiln")
    shelf.hold("Standup is at 09:30", context="Kiln")
    assert shelf.cards[shelf.tell(AFTER).id].old.id == held


@pytest.mark.parametrize("shelf", [None], indirect=True)
def test_without_models_one_shared_word_is_no_contradiction(shelf):
    shelf.hold("Standup is at 09:30", context="Backups")
    assert shelf.tell("The offsite backup starts at 04:15").status == "pending"


def test_another_branch_is_left_alone(shelf):
    shelf.hold(BEFORE, branch="main")
    assert shelf.tell(AFTER, branch="trial").status == "pending"


@with_or_without
def test_a_card_suggests_a_few_close_memories(shelf):
    close = {
        shelf.hold(f"The Nabertherm kiln {what}")
        for what in ("needs a vent", "is insured", "is blue", "is old")
    }
    shelf.hold("Wilhelmina wants invoices sent as PDF")
    links = shelf.cards[shelf.tell("The Nabertherm kiln has a manual").id].links
    assert 0 < len(links) <= 3
    assert {link.id for link in links} <= close


def test_the_pair_model_reads_a_few_pairs_however_many_are_alike(shelf, monkeypatch):
    read, entail = [], LocalModels.entail
    monkeypatch.setattr(LocalModels, "entail", lambda self, pairs: read.extend(pairs) or entail(self, pairs))
    for number in range(60):
        shelf.hold(f"Kiln {number} fires at 06:00 on Mondays")
    shelf.tell(AFTER)
    assert 0 < len(read) <= 6


def test_a_memory_that_is_gone_is_no_longer_compared(shelf):
    held = shelf.hold(BEFORE)
    shelf.tell("Oksana runs the glaze workshop")
    del shelf.memories[held]
    assert shelf.tell(AFTER).status == "pending"


def test_a_card_that_the_caller_did_not_store_is_no_longer_compared(shelf):
    shelf.tell(BEFORE)
    shelf.cards.clear()
    assert shelf.tell(AFTER).status == "pending"


def test_link_cards_connect_close_memories_once(shelf):
    ends = {
        shelf.hold("The Nabertherm kiln needs its vent open"),
        shelf.hold("The Nabertherm kiln vent sticks in winter"),
    }
    shelf.hold("Wilhelmina wants invoices sent as PDF")
    (card,) = shelf.stager.link_cards(shelf.memories, [], {}, 0.5)
    assert {end.id for end in card.links} == ends
    assert shelf.stager.link_cards(shelf.memories, [], {card.id: replace(card, status="rejected")}, 0.5) == []
    assert shelf.stager.link_cards(shelf.memories, [], {}, 1.0) == []


def test_repeats_in_memory_keep_the_fuller_wording(shelf):
    short, full = (
        shelf.hold("Wilhelmina wants invoices as PDF"),
        shelf.hold("Wilhelmina wants her invoices sent as PDF"),
    )
    shelf.hold(BEFORE), shelf.hold(AFTER)
    assert shelf.stager.repeats(shelf.memories) == [(full, short)]


def test_a_memory_that_only_follows_from_another_is_no_repeat(shelf):
    shelf.hold("Tomas needs the van keys on Friday evening for the Saturday market stall.")
    shelf.hold("Tomas runs the Saturday market stall.")
    assert shelf.stager.repeats(shelf.memories) == []

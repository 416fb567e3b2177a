"""Filters, branches, superseded memories, links, and which of two docs stands for a line."""

import pytest


@pytest.fixture(scope="module")
def filled(new_shelf):
    shelf = new_shelf()
    shelf.remember("kiln rule", category="rule", importance=5, tags=("Studio",), date="2026-01-10")
    shelf.remember("kiln fact", category="fact", importance=2, entities=("Odile",), date="2026-02-10")
    shelf.remember("kiln card", origin="pending", date="2026-03-10")
    shelf.remember("kiln before", date="2026-01-01", valid_to="2026-02-01")
    shelf.remember("kiln branch", branch="glaze", date="2026-01-01")
    shelf.note("2026-04-10", "kiln Odile")
    return shelf


@pytest.mark.parametrize(
    ("filters", "found"),
    [
        ({}, "rule fact card Odile"),
        ({"category": "rule"}, "rule"),
        ({"tag": "#studio"}, "rule"),
        ({"entity": "odile"}, "fact Odile"),
        ({"importance": 3}, "rule"),
        ({"origin": "pending"}, "card"),
        ({"since": "2026-02-10", "until": "2026-03-10"}, "fact card"),
        ({"as_of": "2026-01-20"}, "rule before"),
        ({"as_of": "2026-02-01"}, "rule"),
        ({"category": "rule", "origin": "note"}, ""),
    ],
)
def test_filters(filled, filters, found):
    assert {text.split()[1] for text in filled.find("kiln", filters=filters)} == set(found.split())


def test_a_memory_of_a_branch_is_found_only_there(filled):
    assert "kiln branch" in filled.find("kiln", branch="glaze")
    assert "kiln branch" not in filled.find("kiln", branch="main")


def test_an_agent_is_handed_memories_alone(filled):
    assert set(filled.find("kiln", injectable_only=True)) == {"kiln rule", "kiln fact"}


def test_the_caller_has_the_last_word(filled):
    assert filled.find("kiln", allowed=lambda id: id == "kiln card") == ["kiln card"]


def test_a_linked_memory_follows_its_neighbour_within_the_filters(shelf):
    shelf.remember("The kiln is electric", "Night tariff starts at 23:00")
    shelf.remember("Gas is cheaper", valid_to="2026-01-01")
    links = {"The kiln is electric": ["Night tariff starts at 23:00", "Gas is cheaper"]}
    found = shelf.find("kiln", linked=lambda id: links.get(id, ()))
    assert found == ["The kiln is electric", "Night tariff starts at 23:00"]


def test_a_line_yields_to_its_card_and_the_card_to_its_memory(shelf):
    line = "The kiln fires on Thursday nights"
    shelf.note("2026-03-01", line)
    shelf.remember(f"Studio: {line}", origin="pending", path="memory/2026-03-01.md", start=1, end=1)
    assert [(hit.origin, hit.path, hit.start) for hit in shelf.hits("kiln")] == [
        ("pending", "memory/2026-03-01.md", 1)
    ]
    shelf.remember(f"Studio: {line}")
    assert [hit.origin for hit in shelf.hits("kiln")] == ["memory"]


def test_the_source_of_a_superseded_memory_is_left_out(shelf):
    shelf.note("2026-03-01", "The kiln fires on Thursday nights")
    shelf.remember("The kiln fires on Thursday nights", date="2026-03-01", valid_to="2026-04-01")
    assert shelf.find("kiln") == []
    assert len(shelf.find("kiln", filters={"as_of": "2026-03-15"})) == 1


def test_without_vectors_one_telling_word_brings_up_a_rule(shelf):
    shelf.remember("Never deploy on Fridays", category="rule", importance=5)
    shelf.remember("The last deploy was slow", *(f"Kiln load {number}" for number in range(10)))
    assert shelf.find("deploy the new billing service", injectable_only=True) == ["Never deploy on Fridays"]
    assert shelf.find("restart the new billing service", injectable_only=True) == []


def test_loosely_related_rules_do_not_flood_a_prompt(shelf):
    shelf.remember(*(f"Never deploy on day {day}" for day in range(5)), category="rule", importance=5)
    shelf.remember(*(f"Kiln load {number}" for number in range(300)))
    assert len(shelf.find("deploy the new billing service", injectable_only=True)) == 2


def test_without_vectors_a_memory_needs_half_the_words_of_a_prompt(shelf):
    shelf.remember("Invoices go out as PDF only")
    assert shelf.find("In which format do invoices go out?", injectable_only=True)
    assert shelf.find("which format for invoices", injectable_only=True)
    assert not shelf.find("Shall we go to the lake on Sunday?", injectable_only=True)


def test_an_important_rule_is_among_the_first_three(new_shelf, english):
    shelf = new_shelf(english)
    for day in range(10, 25):
        shelf.note(f"2026-03-{day}", f"Deploy of the billing service number {day} went well")
    shelf.remember("Never deploy on Fridays", category="rule", importance=5)
    shelf.embed()
    assert "Never deploy on Fridays" in shelf.find("deploy billing service", top_k=3)

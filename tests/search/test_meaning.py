"""With the real local models. The queries in the data files are model-written."""

from pathlib import Path
from statistics import mean

import numpy as np
import pytest

from curator_tui.text import has_cjk


def rows(name):
    return [line.split("\t") for line in Path(__file__).with_name(name).read_text("utf-8").splitlines()]


PAIRS, RULES, UNRELATED = rows("pairs.tsv"), rows("rules.tsv"), rows("unrelated.txt")


@pytest.fixture(scope="module", params=["english", "multilingual"])
def filled(request, new_shelf):
    shelf = new_shelf(request.getfixturevalue(request.param))
    shelf.readable = lambda rows: [row for row in rows if request.param != "english" or not has_cjk(str(row))]
    shelf.remember(*(memory for _, memory, _ in shelf.readable(PAIRS)))
    shelf.remember(*(rule for rule, *_ in shelf.readable(RULES)), category="rule", importance=5)
    shelf.embed()
    return shelf


@pytest.mark.parametrize("depth", ["fast", "full"])
def test_a_paraphrase_is_found(filled, depth):
    assert "em dashes" in filled.find("avoid double dashes", depth=depth)[0]


def test_most_queries_find_their_memory_in_each_language(filled):
    found = {}
    for language, memory, query in filled.readable(PAIRS):
        found.setdefault(language, []).append(memory in filled.find(query, top_k=3))
    assert min(map(mean, found.values())) >= 0.8


def test_most_unrelated_queries_find_nothing(filled):
    assert mean(not filled.find(query) for [query] in filled.readable(UNRELATED)) >= 0.7


def test_unrelated_prompts_seldom_get_a_memory(filled):
    assert mean(not filled.find(text, injectable_only=True) for [text] in filled.readable(UNRELATED)) >= 0.85


def test_related_prompts_bring_up_their_rule(filled):
    rules = filled.readable(RULES)
    assert mean(rule in filled.find(prompt, 5, injectable_only=True) for rule, prompt, _ in rules) >= 0.8


def test_an_answer_is_found_by_its_question(new_shelf, english):
    shelf = new_shelf(english)
    shelf.note("2026-03-01", "Ana: Which clay do you use for teapots?", "Ben: Mostly the red one from Devon.")
    shelf.note("2026-03-02", "Ana: How was the trip?", "Ben: Mostly rain, and the train was late.")
    shelf.embed()
    assert "Ben: Mostly the red one from Devon." in shelf.find("What clay does Ben use for teapots?", top_k=2)


def test_a_doc_without_its_vector_is_found_by_its_words(new_shelf, english):
    shelf = new_shelf(english)
    shelf.remember("The kiln fires on Thursdays")
    shelf.embed()
    shelf.note("2026-03-01", "Ticket ZX-4471 is closed")
    assert shelf.find("zx-4471")[0] == "Ticket ZX-4471 is closed"


def test_memories_are_embedded_first_and_nothing_twice(new_shelf, english):
    shelf = new_shelf(english)
    shelf.note("2026-03-01", "one line", "another line")
    shelf.remember("a memory")
    assert shelf.index.catch_up(1) == 2
    assert list(shelf.index.vectors_for(["a memory", "memory/2026-03-01.md:1"])) == ["a memory"]
    shelf.embed()
    shelf.reopen()
    shelf.note("2026-03-01", "another line", "one line", "a new line", "and a newer")
    assert shelf.index.catch_up(1) == 1
    assert shelf.index.embed(["a memory"])[0] @ english.embed(["a memory"])[0] > 0.999


def test_another_model_embeds_everything_again(new_shelf, english, multilingual):
    text = "Ilse is lactose intolerant"
    shelf = new_shelf(english)
    shelf.remember(text)
    shelf.embed()
    shelf.reopen(multilingual)
    assert shelf.index.vectors_for([text]) == {}
    assert shelf.find("lactose") == [text]
    shelf.embed()
    assert np.dot(shelf.index.vectors_for([text])[text], multilingual.embed([text])[0]) > 0.999
    assert shelf.find("谁不能喝牛奶") == [text]


def test_it_says_so_until_the_models_arrive(new_shelf):
    shelf = new_shelf(local_models=True)
    shelf.remember("The kiln fires on Thursdays")
    assert shelf.index.catch_up() == 0
    assert shelf.find("kiln", depth="full")
    assert "keywords only" in shelf.index.notice

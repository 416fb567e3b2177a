"""What is on the disk: commits, forgetting and damage."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tantivy import Index

from curator_tui.errors import CuratorError
from curator_tui.search import Doc
from curator_tui.search.vectors import VectorFile

SECRET = "Qzvxjw owes Kplmrt money"
KEPT = "The kiln fires on Thursdays"


def test_nothing_shows_before_its_commit_and_stamps_last(shelf):
    shelf.index.replace("a", "1", [Doc("a", KEPT, "memory")])
    shelf.index.replace("empty", "2", [])
    assert (shelf.find("kiln"), shelf.index.stamps()) == ([], {})
    shelf.reopen()
    assert (shelf.find("kiln"), shelf.index.stamps()) == ([KEPT], {"a": "1", "empty": "2"})
    assert (shelf.index.doc("a").text, shelf.index.docs("empty")) == (KEPT, [])


def test_a_group_is_replaced_whole(shelf):
    shelf.note("2026-03-01", "kiln one", "kiln two")
    shelf.note("2026-03-01", "kiln three")
    assert shelf.find("kiln") == ["kiln three"]


def test_forgetting_leaves_no_word_and_no_vector(new_shelf, english, multilingual):
    shelf = new_shelf(multilingual)
    shelf.note("2026-03-01", KEPT, SECRET, "Ordered clay")
    shelf.remember(SECRET, "Ilse is lactose intolerant")
    traces = [b"zvxjw", b"plmrt"]
    for models in (multilingual, english):
        shelf.reopen(models)
        shelf.embed()
        [file] = shelf.files("e5*.vectors" if models is english else "*.vectors")
        table = VectorFile(file).table
        [place] = table.find(np.array([shelf.index.doc(SECRET).digest]))
        traces += [table.vectors[place].tobytes(), table.digests[place].tobytes()]
    assert all(trace in shelf.on_disk() for trace in traces)

    shelf.note("2026-03-01", KEPT, "Ordered clay")
    shelf.forget(SECRET)

    assert not any(trace in shelf.on_disk() for trace in traces)
    assert shelf.index.catch_up(1) == 0
    assert shelf.find("who can't drink milk")[0] == "Ilse is lactose intolerant"
    shelf.reopen()
    assert [doc.text for doc in shelf.index.docs("memory/2026-03-01.md")] == [KEPT, "Ordered clay"]
    assert len(shelf.index.stamps()) == 2


def test_forgetting_clears_every_segment_while_searches_go_on(shelf):
    for number in range(20):
        for text in (f"qzv{number}xjw", f"kiln {number}"):
            shelf.index.replace(text, "stamp", [Doc(text, text, "memory")])
        shelf.index.commit()
    with ThreadPoolExecutor(1) as pool:
        forgetting = pool.submit(shelf.forget, *(f"qzv{number}xjw" for number in range(20)))
        counts = {len(shelf.find("kiln", top_k=50)) for _ in range(20)}
        forgetting.result()
    assert counts == {20}
    assert b"xjw" not in shelf.on_disk()
    # Terms and stored text are compressed, so ask tantivy too.
    searcher = Index.open(str(shelf.files("meta.json")[0].parent)).searcher()
    assert not any(searcher.doc_freq("text", f"qzv{number}xjw") for number in range(20))


def flip(file):
    content = bytearray(file.read_bytes())
    content[len(content) // 3] ^= 0x55
    file.write_bytes(content)


DAMAGE = {
    "flipped": flip,
    "cut": lambda file: file.write_bytes(file.read_bytes()[:21]),
    "emptied": lambda file: file.write_bytes(b""),
    "garbage": lambda file: file.write_bytes(np.random.default_rng(0).bytes(2000)),
    "deleted": lambda file: file.unlink(),
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["meta.json", "*.idx", "*.store"])
def test_a_damaged_index_opens_empty_and_fills_again(shelf, name, damage):
    shelf.remember(KEPT)
    shelf.index.close()
    DAMAGE[damage](shelf.files(name)[0])
    shelf.reopen()
    assert shelf.index.stamps() == {}
    shelf.remember(KEPT)
    assert shelf.find("kiln") == [KEPT]


def test_damaged_vectors_are_embedded_again(new_shelf, english):
    shelf = new_shelf(english)
    texts = ["Ilse is lactose intolerant", KEPT, "Ordered clay"]
    shelf.remember(*texts)
    shelf.embed()
    before = shelf.index.vectors_for(texts)
    for name, damage in [*(("*.vectors", damage) for damage in DAMAGE.values()), ("*.centre", flip)]:
        damage(shelf.files(name)[0])
        shelf.reopen()
        shelf.embed()
        assert shelf.index.vectors_for(texts) == before
    assert shelf.find("who can't drink milk") == texts[:1]


def test_an_index_deleted_while_in_use_says_so_and_begins_again(new_shelf, english):
    shelf = new_shelf(english)
    shelf.remember("Ilse is lactose intolerant")
    shelf.embed()
    shutil.rmtree(shelf.folder)
    with pytest.raises(CuratorError, match="being rebuilt"):
        shelf.remember(KEPT)
    assert (shelf.index.emptied, shelf.index.stamps()) == (1, {})
    shelf.remember(KEPT, "Ilse is lactose intolerant")
    shelf.embed()
    assert len(shelf.index.vectors_for([KEPT, "Ilse is lactose intolerant"])) == 2


def test_mending_empties_only_a_damaged_index(shelf):
    shelf.remember(KEPT)
    assert not shelf.index.mend()
    assert shelf.find("kiln") == [KEPT]
    flip(shelf.files("*.term")[0])
    assert shelf.index.mend()
    assert shelf.index.stamps() == {}


def test_a_large_table_gives_the_true_nearest(tmp_path):
    vectors = np.random.default_rng(0).standard_normal((6000, 32), np.float32)
    table = VectorFile(tmp_path / "some.vectors").add(np.arange(6000), vectors)
    assert table.nearest(vectors[77], 5)[0] == 77
    assert set(table.nearest(vectors[77], 5, among=np.array([3, 4, 9999]))) == {3, 4}

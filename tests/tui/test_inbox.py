from curator_tui.text import fingerprint
from curator_tui.tui.panes import inbox
from tests.tui.shop import BACKUP, INVOICES, MEMORY, OLD_BACKUP, ORDERS, PAYMENT, ROUTER, TINS


async def test_each_verdict_reaches_the_files_and_can_be_undone(shop, screen):
    async with screen() as you:
        assert you.listed == [BACKUP, ROUTER, ORDERS, PAYMENT, INVOICES]
        await you.sees(f"was  {OLD_BACKUP}", f"now  {BACKUP}", f"+ - {BACKUP}", "a take new")
        for key, held in (("a", [BACKUP]), ("r", [OLD_BACKUP]), ("b", [OLD_BACKUP, BACKUP])):
            await you.press(key)
            assert [text for text in (OLD_BACKUP, BACKUP) if text in shop.read("MEMORY.md")] == held
            assert you.current.text == ROUTER
            await you.press("u")
            assert (shop.read("MEMORY.md"), you.current.text) == (MEMORY, BACKUP)

        await you.press("j", "b")
        await you.sees("is for contradictions")
        await you.press("l")
        assert ROUTER not in you.listed
        await you.press("B")
        assert you.listed[-1] == ROUTER

        await you.type("/付款\n")
        assert you.listed == [PAYMENT]
        await you.press("escape")
        await you.go_to(ORDERS)
        await you.type("  a")
        await you.sees("Accepted")
        assert len(you.listed) == 3 and ORDERS in shop.read("MEMORY.md")

    shop.stop()
    async with screen() as you:
        await you.press("u")
        assert shop.read("MEMORY.md") == MEMORY


async def test_a_card_is_accepted_as_it_was_changed_even_by_keys_typed_ahead(shop, screen):
    async with screen() as you:
        await you.go_to(ORDERS)
        await you.sees(f"[x] {TINS[:20]}")
        await you.press("t")
        await you.sees(f"[ ] {TINS[:20]}")
        await you.type("dPacking\n")
        await you.sees("Change MEMORY.md › Packing")
        following = you.listed[3]
        await you.type("e\b\b\b\b10:00\nr")
        assert f"## Packing\n- {ORDERS[:-4]}10:00\n" in shop.read("MEMORY.md")
        assert [(each.action, each.text) for each in shop.api.history(1)] == [("reject", following)]
        assert not [edge for edge in shop.api.get(fingerprint(TINS)).edges if edge.relation == "related"]

        await you.go_to(ROUTER)
        shop.write("MEMORY.md", conflicted := f"<<<<<<< ours\n{MEMORY}=======\n>>>>>>> theirs\n")
        await you.type("e, ever\n")
        await you.until(lambda: ROUTER in you.listed)
        await you.go_to(ROUTER)
        await you.sees("conflict", f"{ROUTER}, ever")
        assert "Accepted" not in you.text and shop.read("MEMORY.md") == conflicted


async def test_cards_arrive_behind_the_cursor_and_their_text_stays_text(ws, screen):
    marked_up = "Never use [b]bold[/b], [/] or [@click=app.quit]this[/] in $titles"
    async with screen((160, 30)) as you:
        await you.sees("Nothing to review", "● watching")
        ws.write("memory/2026-03-12.md", f"## [red]Style[/]\n- Rule: {marked_up}\x1b[2J\x1b]0;owned\x07\n")
        await you.sees(marked_up, "› [red]Style[/]")
        assert "\x1b" not in you.text
        first = you.current.id

        ws.write(
            "memory/2026-03-13.md", "## Rules\n- Decision: we always ship on Tuesdays, never on Fridays\n"
        )
        await you.until(lambda: len(you.listed) == 2)
        assert (you.current.id, you.app.pane.rows.cursor) == (first, 0)
        await you.read()
        await you.press("a")
        for tab in "45":
            await you.press(tab)
            await you.sees(marked_up)


async def test_a_long_backlog_is_fetched_as_far_as_it_is_needed(shop, screen, monkeypatch):
    monkeypatch.setattr(inbox, "PAGE", 2)
    async with screen() as you:
        await you.press("B")
        await you.sees("Backlog: 5 ")
        assert you.listed == [BACKUP, ROUTER]
        await you.press("j")
        assert len(you.listed) == 5
        await you.press("g", "B", "B")
        await you.type("/invoices\n")
        assert you.listed == [INVOICES]


async def test_only_what_cannot_be_undone_asks_first(shop, screen):
    shop.api.request("forget", fingerprint(TINS))
    async with screen() as you:
        await you.press("a")
        await you.sees("This cannot be undone.")
        await you.press("escape")
        assert TINS in shop.read("MEMORY.md")
        await you.press("a", "y")
        assert TINS not in shop.read("MEMORY.md")

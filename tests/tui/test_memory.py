from curator_tui.text import fingerprint
from tests.tui.shop import BACKUP, INVOICES, OLD_BACKUP, OOLONG, ORDERS, PAYMENT, TINS

TEA = "Oolong is kept in the cool room"


async def test_search_filter_and_walk(shop, screen):
    shop.api.accept([fingerprint(BACKUP), fingerprint(ORDERS)])
    async with screen() as you:
        await you.type("4/harbour")
        await you.sees("hits for “harbour”")
        assert {TINS, ORDERS} <= set(you.listed)
        assert [span.text for span in you.app.pane.row(you.current).spans if span.role == "match"] == [
            "Harbour"
        ]
        await you.type("\x15付款")
        await you.sees("for “付款”", "Waiting in the Inbox")
        await you.press("enter", "enter")
        assert (you.app.tab, you.current.text) == ("inbox", PAYMENT)
        await you.press("4", "escape")

        await you.type("f\t\t\t\t\tsoon\n")
        await you.sees("soon is not a day")
        await you.press("escape")
        await you.type("f\torders\n")
        assert you.listed == [ORDERS]
        await you.press("enter")
        assert you.listed == [ORDERS, TINS, "Harbour Packaging"]
        await you.press("j", "enter")
        await you.sees("mentioned in")
        await you.press("h", "k", "-")
        await you.until(lambda: TINS not in you.listed)
        await you.type("+oolong\n")
        await you.until(lambda: OOLONG in you.listed)

        await you.press("escape", "escape")
        await you.go_to(BACKUP)
        await you.press("enter")
        await you.sees(f"replaced     {OLD_BACKUP}", "Superseded")


async def test_add_edit_and_forget(shop, screen):
    async with screen() as you:
        await you.type("4nThe till's password is hunter2-Xk9\n")
        await you.sees("credential")
        await you.press("n")
        await you.sees("The till's password")
        await you.type(f"\x15{TEA}\n")
        await you.until(lambda: you.current.text == TEA)
        await you.type("e downstairs\n")
        assert f"- {TEA} downstairs\n" in shop.read("MEMORY.md")

        await you.go_to(TINS)
        await you.press("x")
        await you.sees("Forget 1 entry?", TINS)
        await you.press("n")
        assert TINS in shop.read("MEMORY.md")
        await you.press("x", "y")
        await you.sees("Gone from every file")
        assert TINS not in shop.read("MEMORY.md")
        await you.press("escape")

        await you.type("/oolong air\nX")
        await you.sees("Forget 1 entry?", f"• {OOLONG}")
        await you.press("escape", "escape")
        await you.type("/invoices pdf\nX")
        await you.sees(f"• {INVOICES}", "memory/2026-03-12.md:9")
        await you.press("s")
        await you.sees("notes included?")
        assert INVOICES in shop.read("memory/2026-03-12.md")
        await you.press("y")
        await you.sees("Gone from every file")
        assert INVOICES not in shop.read("memory/2026-03-12.md")
        await you.press("escape", "1")
        await you.until(lambda: INVOICES not in you.listed)

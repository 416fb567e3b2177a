import os
import signal

from curator_tui.client.wire import Connection
from curator_tui.tui.panes import review
from tests.tui.shop import BACKUP, ORDERS, ROUTER, SETTINGS


async def test_the_screen_outlives_its_service_and_starts_none_once_closed(shop, screen):
    async with screen() as you:
        killed = you.app.status.pid
        os.kill(killed, signal.SIGKILL)
        await you.press("a")
        assert BACKUP in shop.read("MEMORY.md")
        await you.until(lambda: you.app.status.pid != killed)

        shop.write("curator.toml", SETTINGS + "daily_cap = 'many'\n")
        await you.press("a")
        await you.sees("daily_cap", f"! {ROUTER}")
        shop.write("curator.toml", SETTINGS)
        await you.until(lambda: not you.app.lost)
        await you.go_to(ROUTER)
        await you.press("a")
        assert ROUTER in shop.read("MEMORY.md")
    shop.stop()
    you.app.backend.lanes["watch"].join()
    assert not Connection(str(shop.root)).stop()


async def test_two_screens_follow_each_other_and_each_undoes_its_own(shop, screen, monkeypatch):
    monkeypatch.setattr(review, "REACTION_SECONDS", 600)
    async with screen() as first, screen() as second:
        await first.press("a")
        await second.until(lambda: second.current.text == ROUTER)
        await second.press("r")
        await second.sees("That card has just changed")
        assert len(shop.api.history()) == 1

        second.app.inbox.deaf_until = 0
        await second.go_to(ORDERS)
        await second.press("a")
        await first.until(lambda: ORDERS not in first.listed)
        await first.press("u")
        assert ORDERS in shop.read("MEMORY.md") and BACKUP not in shop.read("MEMORY.md")
        await second.until(lambda: BACKUP in second.listed)

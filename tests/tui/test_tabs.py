import tomllib

from tests.conftest import NO_MODELS
from tests.tui.shop import BACKUP, MEMORY, PATTERN, ROUTER, SETTINGS, SHIPPING


async def test_patterns_skills_and_history(shop, screen):
    async with screen() as you:
        await you.press("2")
        await you.sees("4 times on 3 days", "Find the cause.")
        await you.press("a")
        assert PATTERN in shop.read("memory/patterns/2026-03-13.md")

        await you.press("3", "e", "ctrl+e")
        await you.type("\nlicense: MIT")
        await you.press("ctrl+s")
        assert shop.read("skills/candidates/restart-till.md").startswith("---\nlicense: MIT\nname:")
        await you.sees("+ 2. Book the courier")
        await you.press("a")
        await you.until(lambda: len(you.app.pane.items) == 3)
        assert not (shop.root / "skills/restart-till").exists()
        await you.press("g", "i")
        assert "tillsync restart" in shop.read("skills/restart-till/SKILL.md")
        await you.press("j", "i")
        await you.sees("Overwrite ship-orders?")
        assert shop.read("skills/ship-orders/SKILL.md") == SHIPPING
        await you.press("y")
        assert "Book the courier" in shop.read("skills/ship-orders/SKILL.md")
        await you.press("G", "x")
        assert not (shop.root / "skills/ship-orders/SKILL.md").exists()

        await you.press("5", "G", "u")
        await you.sees("This was undone.")
        assert not (shop.root / "memory/patterns/2026-03-13.md").exists()


async def test_mouse_editor_and_remapped_keys(shop, screen, tmp_path, monkeypatch):
    monkeypatch.setenv("EDITOR", f"""sh -c 'echo "$@" > {tmp_path}/opened' editor""")
    shop.write("curator.toml", SETTINGS + '[tui.keys]\naccept = "y"\n')
    async with screen() as you:
        await you.click("Never restart")
        assert you.current.text == ROUTER
        await you.press("o")
        assert (tmp_path / "opened").read_text() == f"+6 {shop.root}/memory/2026-03-12.md\n"
        await you.press("a")
        assert shop.read("MEMORY.md") == MEMORY
        await you.click("y accept")
        await you.press("g", "y")
        await you.click("History")
        assert you.listed == [BACKUP, ROUTER]


async def test_commands(ws, screen, home):
    (home / "my rules.md").write_text("# Rules\n- Never deploy on a Friday afternoon\n")
    ws.write(
        "curator.toml", f"# Mine\n{NO_MODELS}[review]\nauto_accept_above = 0\n[provider]\nmodel = 'old'\n"
    )
    ws.write(
        "memory/2026-03-12.md", "## Decisions\n- Decided to use Postgres for orders, because of its locks\n"
    )
    async with screen() as you:
        await you.type(":curate\n")
        await you.sees("Curated 1 note")
        await you.press("5")
        await you.sees(" auto ", "Made without review")

        await you.type("Imarkdown\n~/nowhere\n")
        await you.sees("There is nothing at")
        await you.type("\x15'~/my rules.md'\n")
        await you.sees("To import    1")
        assert not ws.api.recall("Friday afternoon")
        await you.press("y")
        await you.sees("Imported     1")
        assert "Never deploy" in ws.api.recall("Friday afternoon")[0].text

        await you.press("escape", "6", "W")
        await you.sees("Wrote BRIEFING.md", "# Briefing")
        await you.press("D")
        await you.sees("✓ database")
        await you.press("escape")

        await you.type("Tnord")
        await you.until(lambda: you.app.theme == "nord")
        await you.press("escape")
        await you.until(lambda: you.app.theme == "curator-dark")
        await you.type("Tcurator-light\nPgemini\n")
        await you.sees("Provider     gemini")
        saved = tomllib.loads(ws.read("curator.toml"))
        assert (saved["tui"], saved["provider"]) == (
            {"theme": "curator-light"},
            {"model": "", "name": "gemini"},
        )
        assert ws.read("curator.toml").startswith("# Mine\n")

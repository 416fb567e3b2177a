"""A workspace whose cards are fixed, so that no test of the screen depends on the ranker."""

from pathlib import Path

from curator_tui import paths
from curator_tui.records import Card, Entity, Evidence, Pattern, Reference, Run, SkillDraft
from curator_tui.service.daily import CURATED
from curator_tui.store.store import Store
from curator_tui.text import fingerprint

NOW = "2026-03-13T09:30:00+00:00"
# With no category wanted, the notes give no cards of their own.
SETTINGS = "[search]\nlocal_models = false\n[review]\ncategories = []\n"
MEMORY = """\
# Memory

## Backups
- Offsite backup starts at 02:30

## Suppliers
- Tins come from Harbour Packaging, in boxes of 200
- Oolong takes three weeks to arrive by air
"""
NOTE = """\
# 2026-03-12

## Shop
- The scrub and the backup fought over the disks again
- Offsite backup now starts at 04:15
- Never restart the router during a call
- Harbour Packaging wants orders by Tuesday noon
- 林太太的付款方式：先付三成订金，到货后付清
- Invoices go out as PDF only
- Till sync timed out; `tillsync restart` helped
"""
SKILL = "---\nname: {}\ndescription: {}\n---\n\n# Steps\n\n1. Run `{}`\n"
SHIPPING = SKILL.format("ship-orders", "Pack and ship web orders.", "parcel labels --today")
BACKUP, ROUTER, ORDERS, PAYMENT, INVOICES = (line[2:] for line in NOTE.splitlines()[4:9])
OLD_BACKUP, TINS, OOLONG = (line[2:] for line in MEMORY.splitlines() if line.startswith("- "))
PATTERN = "Till sync times out"


def card(text, line, score, **fields):
    evidence = Evidence("memory/2026-03-12.md", line, line, NOTE.splitlines()[line - 1], "Shop", "2026-03-12")
    fields |= {"date": evidence.date, "created": NOW[:10], "source": "agent", "evidence": (evidence,)}
    return Card(id=fingerprint(text), text=text, prior=score, score=score, confidence=score, **fields)


def cards():
    restart = SKILL.format("restart-till", "Use when the till stops syncing.", "tillsync restart")
    revised = SkillDraft("ship-orders", SHIPPING + "2. Book the courier\n", "skills/ship-orders/SKILL.md")
    days = {"2026-03-03": 1, "2026-03-06": 2, "2026-03-12": 1}
    old, tins = (Reference(fingerprint(text), text) for text in (OLD_BACKUP, TINS))
    harbour = Entity("Harbour Packaging", "project")
    return [
        card(BACKUP, 5, 0.97, kind="contradiction", subject="Backups", old=old, reason="Differs from memory"),
        card(ROUTER, 6, 0.9, category="rule", importance=5, reason="Worded as a standing rule"),
        card(ORDERS, 7, 0.7, subject="Suppliers", links=(tins,), entities=(harbour,), tags=("orders",)),
        card(PAYMENT, 8, 0.5, category="person"),
        card(INVOICES, 9, 0.3, category="decision"),
        card(PATTERN, 10, 0.9, kind="pattern", pattern=Pattern("error", "till", days, "Find the cause.")),
        card("New skill restart-till", 10, 0.8, kind="skill", skill=SkillDraft("restart-till", restart)),
        card("Update ship-orders", 10, 0.6, kind="skill", skill=revised),
    ]


def stock(ws):
    ws.write(paths.SETTINGS, SETTINGS)
    ws.write(paths.MEMORY, MEMORY)
    ws.write("memory/2026-03-12.md", NOTE)
    ws.write("skills/ship-orders/SKILL.md", SHIPPING)
    # This morning's curation is on record, so none replaces the pattern and skill cards.
    run = Run(NOW.replace("09:30", "04:00"), "schedule", notes=1, proposed={"fact": 4})
    store = Store(Path(paths.state_dir(ws.root)))
    store.write(cards={each.id: each for each in cards()}, runs={run.id: run}, ledger={CURATED: "0 None"})
    store.close()
    ws.api.settle(60)

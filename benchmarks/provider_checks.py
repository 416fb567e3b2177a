"""How well the check on a provider's sentences tells faithful ones from altered ones.

    python -m benchmarks.provider_checks FOLDER_OF_NOTES [PAIRS.jsonl]

Each sentence of the notes is offered against its own passage: as it stands, behind its heading, and with one
thing changed; these meet the word checks alone. PAIRS has lines of {"old", "new", "relation"}, and "new" is
offered against "old", with the pair model too.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.measure import table
from curator_tui.inference.local import LocalModels
from curator_tui.pipeline.refining.support import contradicts, could_repeat, supported
from curator_tui.sources.markdown import parse
from curator_tui.text import sentences

CHANGES = {
    "number changed": (r"\d+", lambda match: str(int(match[0]) + 7)),
    "unit changed": (r"(?<=\d)( ?)(?:m|min|minutes|s|days?|MB|GB)\b", r"\1h"),
    "name changed": (r"(?<=[a-z] )[A-Z][a-z]{2,}", "Quillon"),
    "negation dropped": (r"(?i)\b(?:not|never|don't) |不要|没有", ""),
    "negation added": (r"\b(is|are|was|must|should|will) (?!not|never)", r"\1 not "),
    "Chinese negation added": (r"(?<![不没])(要|用|是|能)", r"不\1"),
}


def main() -> None:
    passed = defaultdict(list)
    for file in sorted(Path(sys.argv[1]).rglob("20*.md")):
        for passage in parse(file.read_text(encoding="utf-8"), file.name):
            for sentence in sentences(passage.text) if passage.kind == "item" else ():
                if len(sentence.encode()) < 30:
                    continue
                offers = {"faithful: as it stands": sentence}
                if passage.headings:
                    offers["faithful: behind its heading"] = f"{passage.headings[-1]}: {sentence}"
                for name, (pattern, replacement) in CHANGES.items():
                    if (changed := re.sub(pattern, replacement, sentence, count=1)) != sentence:
                        offers[f"altered: {name}"] = changed
                for name, claim in offers.items():
                    passed[name].append(supported(claim, passage.text, passage.context))
    models = LocalModels()
    models.prepare("english")
    for line in Path(sys.argv[2]).read_text(encoding="utf-8").splitlines() if sys.argv[2:] else ():
        pair = json.loads(line)
        new, old, relation = pair["new"], pair["old"], pair["relation"]
        passed[f"{relation} pair: as a rewrite"].append(
            supported(new, old) and not contradicts(new, old, models)
        )
        passed[f"{relation} pair: as a repeat"].append(could_repeat(new, old, models))
    rows = [
        (name, sum(found), len(found), f"{sum(found) / len(found):.3f}") for name, found in passed.items()
    ]
    table(("Offered", "Pass", "Of", "Share"), sorted(rows))


if __name__ == "__main__":
    main()

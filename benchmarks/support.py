"""How well the check on a provider's sentences tells faithful ones from altered ones.

    python benchmarks/support.py FOLDER_OF_NOTES [PAIRS.jsonl]

Each sentence of the notes is offered against its own passage: as it stands, behind its heading, and with one
thing changed. PAIRS has lines of {"old", "new", "relation"}, and "new" is offered against "old".
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from curator_tui.pipeline.refining.support import could_repeat, supported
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
    for line in Path(sys.argv[2]).read_text(encoding="utf-8").splitlines() if sys.argv[2:] else ():
        pair = json.loads(line)
        passed[f"pair: {pair['relation']}"].append(supported(pair["new"], pair["old"]))
        passed[f"pair may be called a repeat: {pair['relation']}"].append(could_repeat(pair["new"], pair["old"]))
    for name, results in sorted(passed.items()):
        print(f"{name:42} {sum(results):5} of {len(results):5} pass  {sum(results) / len(results):.3f}")


if __name__ == "__main__":
    main()

"""The `[hooks]` settings, read without the settings model.

That model takes longer to import than a hook may run, and a mistake in any other setting would make it
refuse the file and so switch the deny list off.
"""

import os
import re

from curator_tui import paths

PACKET_CHARS = 6000
RESULT_CHARS = 12000


class Options:
    def __init__(self, workspace: str) -> None:
        self.problem = ""
        self._written = self._read(os.path.join(workspace, paths.SETTINGS))
        self.packet_chars = self._count("packet_chars", PACKET_CHARS)
        self.result_chars = self._count("result_chars", RESULT_CHARS)
        self.checklist = self._texts("checklist")
        self.memory_files = self._texts("memory_files")
        self.deny = self._texts("deny")

    def _read(self, path: str) -> dict[str, object]:
        if not os.path.exists(path):
            return {}
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            text = file.read()
        if "hooks" not in text:
            return {}
        import tomllib

        table = re.search(r"(?ms)^[ \t]*\[hooks\].*?(?=^[ \t]*\[[a-z]|\Z)", text)
        for attempt in (text, table[0]) if table else (text,):
            try:
                written = tomllib.loads(attempt).get("hooks")
                return written if isinstance(written, dict) else {}
            except tomllib.TOMLDecodeError as error:
                cause = error.args[0]
        self.problem = f"[hooks] in {paths.SETTINGS} cannot be read, so its deny list is off: {cause}"
        return {}

    def _count(self, key: str, default: int) -> int:
        written = str(self._written.get(key))
        return (written.isdecimal() and int(written)) or default

    def _texts(self, key: str) -> list[str]:
        written = self._written.get(key, [])
        entries = (str(entry).strip() for entry in (written if isinstance(written, list) else [written]))
        return [entry for entry in entries if entry]

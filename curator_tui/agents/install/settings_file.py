"""Merging our entries into other programs' settings."""

import copy
import json
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curator_tui.agents.install import jsonedit
from curator_tui.agents.install.steps import BOM, Step, curator, file_step, read
from curator_tui.errors import CuratorError

Json = dict[str, Any]
# Lists that are one command, not a set of entries.
_ARGV = (".args", ".command")


class SettingsFile:
    """Another program's JSON, JSON5 or TOML settings. Change `value`, then take the `step`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read(path)
        self._body = self._text.removeprefix(BOM)
        self._is_toml = path.suffix == ".toml"
        try:
            self._old = self._loads(self._body) if self._body.strip() else {}
        except (ValueError, RecursionError) as error:
            raise CuratorError(f"{path} is damaged, so it was left alone: {error}") from error
        self.value: Json = copy.deepcopy(self._checked(self._old, dict, "the top level"))

    def _loads(self, text: str) -> Any:
        return tomllib.loads(text) if self._is_toml else jsonedit.loads(text)

    def _checked(self, value: Any, kind: type, name: str) -> Any:
        if not isinstance(value, kind):
            wanted = "a list" if kind is list else "an object"
            raise CuratorError(f"{self.path} was left alone: {name} is not {wanted}")
        return value

    def get(self, *keys: str) -> Any:
        value: Any = self.value
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def items(self, *keys: str) -> list[Any]:
        return list(self._checked(self.get(*keys) or [], list, ".".join(keys)))

    def put(self, *keys: str, value: Any) -> None:
        """None or [] removes the key, and with it the objects that held nothing else."""
        removing = value is None or value == []
        if removing and self.get(*keys) in (None, []):
            return
        chain = [self.value]
        for key in keys[:-1]:
            chain.append(self._checked(chain[-1].setdefault(key, {}), dict, key))
        chain[-1][keys[-1]] = value
        for holder, key in reversed(list(zip(chain, keys, strict=True))) if removing else ():
            if not holder[key]:
                del holder[key]

    def step(self) -> Step | None:
        return file_step(
            self.path, self._text, self.text(), "\n".join(_differences("", self._old, self.value))
        )

    def text(self) -> str:
        """Empty when nothing is left of the file."""
        if self.value == self._old:
            return self._text
        if self._is_toml:
            body = _rewrite_toml(self._body, self._old, self.value)
        else:
            body = jsonedit.rewrite(self._body if self._body.strip() else "{}\n", self.value)
        if self._loads(body) != self.value:
            raise CuratorError(f"{self.path} is laid out in a way that cannot be edited safely")
        if body.strip() in ("", "{}") and not self.path.is_symlink():
            return ""
        return self._text.removesuffix(self._body) + body


def _rewrite_toml(text: str, old: Json, new: Json) -> str:
    import tomlkit

    def update(table: Any, before: Json, after: Json) -> None:
        for key in before.keys() - after.keys():
            del table[key]
        for key, value in after.items():
            if isinstance(before.get(key), dict) and isinstance(value, dict):
                update(table[key], before[key], value)
            elif before.get(key) != value:
                table[key] = value

    crlf = 0 < text.count("\r\n") == text.count("\n")
    document = tomlkit.parse(text.replace("\r\n", "\n") if crlf else text)
    update(document, old, new)
    ending = text[len(text.rstrip()) :] if text else "\n"
    return document.as_string().rstrip().replace("\n", "\r\n" if crlf else "\n") + ending


def _differences(name: str, old: Any, new: Any) -> Iterator[str]:
    """What goes is named without its value, to which the owner may have added a key."""
    if old == new:
        return
    if new is None:
        yield f"- {name}"
    elif isinstance(new, dict):
        old = old if isinstance(old, dict) else {}
        for key in {**old, **new}:
            yield from _differences(f"{name}.{key}" if name else key, old.get(key), new.get(key))
    elif isinstance(new, list) and (old is None or isinstance(old, list)) and not name.endswith(_ARGV):
        if any(item not in new for item in old or ()):
            yield f"- {name}: curator's entry"
        for item in new:
            if item not in (old or ()):
                yield f"+ {name}: {json.dumps(item, ensure_ascii=False)}"
    else:
        yield f"+ {name} = {json.dumps(new, ensure_ascii=False)}"


def set_mcp_server(settings: SettingsFile, keys: tuple[str, ...], workspace: Path, remove: bool) -> bool:
    """Returns whether ours was there. What the owner added to its entry stays."""
    entry = settings.get(*keys, "curator")
    ours = isinstance(entry, dict) and "curator" in str(entry.get("command")) + str(entry.get("args"))
    ours = ours and "mcp" in (entry.get("args") or ())
    if remove:
        if ours:
            settings.put(*keys, "curator", value=None)
    elif entry and not ours:
        raise CuratorError(f"{settings.path} has another MCP server named curator; rename it first")
    else:
        program, *arguments = curator("-w", workspace, "mcp")
        settings.put(*keys, "curator", value={**(entry or {}), "command": program, "args": arguments})
    return ours

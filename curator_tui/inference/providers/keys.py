"""API keys. They are read when needed, and never stored or logged."""

import os
from pathlib import Path

from curator_tui.errors import CuratorError

VARIABLES = {
    "gemini": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "openai": ("OPENAI_API_KEY",),
    "anthropic": ("ANTHROPIC_API_KEY",),
    "baidu": ("BAIDU_API_KEY", "BAIDU_API_STRING"),
    "pinecone": ("PINECONE_API_KEY",),
    "ollama": ("OLLAMA_API_KEY",),
    "llama.cpp": ("LLAMA_API_KEY",),
}


def find_key(provider: str) -> str:
    """The key from the environment, else from `~/.config/<provider>/api_key`, else ""."""
    for variable in VARIABLES[provider]:
        if key := os.environ.get(variable, "").strip():
            return _checked(_with_baidu_secret(key) if provider == "baidu" else key, variable)
    place = f"~/.config/{provider}/api_key"
    try:
        return _checked(Path(place).expanduser().read_text(encoding="utf-8-sig").strip(), place)
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError):
        raise CuratorError(f"{place} cannot be read as UTF-8 text") from None


def api_key(provider: str) -> str:
    if key := find_key(provider):
        return key
    raise CuratorError(
        f"No {provider} key: put it in ~/.config/{provider}/api_key or set {VARIABLES[provider][0]}"
    )


def _with_baidu_secret(key: str) -> str:
    """A Qianfan key is `bce-v3/ID/SECRET`, and some people keep its last part apart."""
    secret = os.environ.get("BAIDU_SECRET_KEY", "").strip()
    return f"{key}/{secret}" if secret and key.count("/") < 2 else key


def _checked(key: str, place: str) -> str:
    # HTTP clients quote a header that they refuse, which would put the key in an error message.
    if not all("!" <= character <= "~" for character in key):
        raise CuratorError(f"{place} must hold the key alone, with no spaces or other lines")
    return key

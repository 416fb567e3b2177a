"""Remote language models. A new one is a module with `ask` (see `contract.Ask`) and a row in `PRESETS`."""

from importlib import import_module
from typing import Any, NamedTuple

from curator_tui.errors import CuratorError
from curator_tui.inference.providers.contract import Ask, Endpoint, ProviderError, Unusable
from curator_tui.inference.providers.keys import api_key, find_key
from curator_tui.settings import ProviderSettings


class Preset(NamedTuple):
    module: str
    model: str
    base_url: str = ""
    local: bool = False


PRESETS = {
    "gemini": Preset("gemini", "gemini-flash-latest"),
    "openai": Preset("openai", "gpt-5.4-mini"),
    "anthropic": Preset("anthropic", "claude-haiku-5-5"),
    "ollama": Preset("openai", "llama3.2", "http://127.0.0.1:11434/v1", local=True),
    "llama.cpp": Preset("openai", "default", "http://127.0.0.1:8080/v1", local=True),
}


class Provider:
    """The provider that the settings name. Making one loads its SDK and key, and sends nothing."""

    def __init__(self, settings: ProviderSettings) -> None:
        name, preset = settings.name, PRESETS[settings.name]
        base_url = (settings.base_url or preset.base_url).strip().rstrip("/")
        if base_url and not base_url.lower().startswith(("http://", "https://")):
            raise ProviderError("provider.base_url must start with http:// or https://")
        if preset.local and base_url.count("/") == 2:
            base_url += "/v1"
        try:
            key = find_key(name) if preset.local else api_key(name)
            self._ask: Ask = import_module(f"{__name__}.{preset.module}").ask
        except CuratorError as error:
            raise ProviderError(str(error), 60) from None
        except ImportError as error:
            extra = (
                "" if name == "gemini" else f" with its {preset.module} extra, curator-tui[{preset.module}]"
            )
            raise ProviderError(f"{name} needs the {error.name} package: reinstall curator{extra}") from None
        self._endpoint = Endpoint(name, settings.model or preset.model, base_url, key, preset.local)

    def ask(self, instructions: str, request: str, schema: dict[str, Any]) -> str:
        try:
            return self._ask(self._endpoint, instructions, request, schema)
        except ProviderError:
            raise
        except Exception as error:  # The SDKs fail in any number of ways on a reply of the wrong shape.
            raise Unusable(self._endpoint.name, f"not in its API's shape: {type(error).__name__}") from None

"""What a provider is asked, and the ways in which it fails."""

from typing import Any, Protocol

from msgspec import Struct

from curator_tui.errors import CuratorError
from curator_tui.text import REDACTED, one_line, shorten

TIMEOUT = 300.0
MINUTE = 60.0
HOUR = 3600.0


class Endpoint(Struct, frozen=True):
    name: str
    model: str
    base_url: str
    key: str
    local: bool

    def __repr__(self) -> str:
        return f"Endpoint({self.name}, {self.model})"


class Ask(Protocol):
    def __call__(self, endpoint: Endpoint, instructions: str, request: str, schema: dict[str, Any]) -> str:
        """One request, never retried. Returns the text of a complete reply, or raises `ProviderError`."""


class ProviderError(CuratorError):
    def __init__(self, message: str, retry_after: float = HOUR) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class Unreachable(ProviderError):
    """The request never arrived, so it cost nothing."""

    def __init__(self, endpoint: Endpoint) -> None:
        remedy = "is the server running?" if endpoint.local else "check the network and provider.base_url"
        super().__init__(f"{endpoint.name} cannot be reached: {remedy}", 5 * MINUTE)


class QuotaSpent(ProviderError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} says that its quota is used up", 6 * HOUR)


class Unusable(ProviderError):
    """Blocked, cut off, late or malformed. A smaller request may fare better."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name} gave no usable reply ({shorten(one_line(cause), 60)})", MINUTE)


def refusal(endpoint: Endpoint, status: int, message: str, delay: str | None) -> ProviderError:
    """The meaning of an HTTP error. Servers quote keys and prompts, so few of their words are passed on."""
    name, said = endpoint.name, message.lower()
    if status in (401, 403) or (status == 400 and "api key" in said):
        return ProviderError(f"{name} refused the API key (HTTP {status})")
    if status == 404:
        return ProviderError(f"{name} has no model {endpoint.model}: check provider.model and base_url")
    if status == 429:
        return ProviderError(f"{name} asks for fewer requests (HTTP 429)", _seconds(delay, MINUTE))
    if status == 413 or (status == 400 and ("context" in said or "too long" in said)):
        return Unusable(name, "the request was too long for the model")
    if status >= 500:
        return ProviderError(f"{name} is unavailable (HTTP {status})", _seconds(delay, 15 * MINUTE))
    detail = one_line(message.replace(endpoint.key, REDACTED) if endpoint.key else message)
    return ProviderError(f"{name} refused the request (HTTP {status}): {shorten(detail, 160)}")


def cut_off(endpoint: Endpoint, cause: BaseException | None) -> ProviderError:
    """The meaning of an HTTP client's error. A request that got as far as being read may have been billed."""
    kind = type(cause).__name__
    if kind == "ReadTimeout":
        return Unusable(endpoint.name, "timed out")
    if kind in ("ReadError", "RemoteProtocolError"):
        return ProviderError(f"{endpoint.name} closed the connection without a reply", 5 * MINUTE)
    return Unreachable(endpoint)


def _seconds(delay: str | None, default: float) -> float:
    try:
        return min(24 * HOUR, max(1.0, float((delay or "").removesuffix("s"))))
    except ValueError:
        return default

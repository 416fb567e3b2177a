"""Anthropic."""

from typing import Any

import anthropic

from curator_tui.inference.providers import contract
from curator_tui.inference.providers.contract import Endpoint, Unusable, refusal

REPLY_TOKENS = 32_000


def ask(endpoint: Endpoint, instructions: str, request: str, schema: dict[str, Any]) -> str:
    try:
        with anthropic.Anthropic(
            api_key=endpoint.key, base_url=endpoint.base_url or None, timeout=contract.TIMEOUT, max_retries=0
        ) as client:
            reply = client.messages.create(
                model=endpoint.model,
                max_tokens=REPLY_TOKENS,
                system=instructions,
                messages=[{"role": "user", "content": request}],
                output_config={"format": {"type": "json_schema", "schema": schema}},
            )
    except anthropic.APIStatusError as error:
        delay = error.response.headers.get("retry-after")
        raise refusal(endpoint, error.status_code, error.message, delay) from None
    except anthropic.APIConnectionError as error:
        raise contract.cut_off(endpoint, error.__cause__) from None
    if reply.stop_reason != "end_turn":
        raise Unusable(endpoint.name, str(reply.stop_reason))
    return "".join(block.text for block in reply.content if block.type == "text")

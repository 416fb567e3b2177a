"""Gemini, through google-genai."""

import re
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from curator_tui.inference.providers import contract
from curator_tui.inference.providers.contract import Endpoint, QuotaSpent, Unusable, refusal


def ask(endpoint: Endpoint, instructions: str, request: str, schema: dict[str, Any]) -> str:
    options = types.HttpOptions(base_url=endpoint.base_url or None, timeout=int(contract.TIMEOUT * 1000))
    # No temperature or thinking options: each generation of models refuses different ones.
    config = types.GenerateContentConfig(
        system_instruction=instructions,
        response_mime_type="application/json",
        response_json_schema=schema,
        automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
    )
    try:
        with genai.Client(api_key=endpoint.key, vertexai=False, http_options=options) as client:
            reply = client.models.generate_content(model=endpoint.model, contents=request, config=config)
    except errors.APIError as error:
        details = str(error.details)
        # A spent daily quota comes with a short retry delay too, which would be wrong to follow.
        if error.code == 429 and "PerDay" in details:
            raise QuotaSpent(endpoint.name) from None
        delay = re.search(r"retryDelay\W+([\d.]+)", details)
        raise refusal(endpoint, error.code, str(error.message or ""), delay and delay[1]) from None
    except httpx2.TransportError as error:
        raise contract.cut_off(endpoint, error) from None
    if not reply.candidates:
        blocked = reply.prompt_feedback and reply.prompt_feedback.block_reason
        raise Unusable(endpoint.name, f"blocked: {blocked.value}" if blocked else "empty")
    reason = reply.candidates[0].finish_reason
    if reason != types.FinishReason.STOP:
        raise Unusable(endpoint.name, reason.value if reason else "unfinished")
    return reply.text or ""

"""OpenAI, and the servers that speak its protocol: Ollama and llama.cpp."""

from typing import Any

import openai

from curator_tui.inference.providers import contract
from curator_tui.inference.providers.contract import Endpoint, QuotaSpent, Unusable, refusal

LOCAL_REPLY_TOKENS = 1500


def ask(endpoint: Endpoint, instructions: str, request: str, schema: dict[str, Any]) -> str:
    try:
        with openai.OpenAI(
            # Given no key, the SDK would send OpenAI's, from the environment, to whichever server this is.
            api_key=endpoint.key or "none",
            base_url=endpoint.base_url or None,
            timeout=contract.TIMEOUT,
            max_retries=0,
            # Text meant for a local server must not leave through the environment's proxy.
            http_client=openai.DefaultHttpxClient(trust_env=not endpoint.local),
        ) as client:
            reply = client.chat.completions.create(
                model=endpoint.model,
                messages=[{"role": "system", "content": instructions}, {"role": "user", "content": request}],
                response_format={
                    "type": "json_schema",
                    "json_schema": {"name": "reply", "strict": True, "schema": schema},
                },
                # Small models can repeat themselves without end. OpenAI's reasoning models refuse this.
                max_tokens=LOCAL_REPLY_TOKENS if endpoint.local else openai.omit,
            )
    except openai.APIStatusError as error:
        if error.code == "insufficient_quota":
            raise QuotaSpent(endpoint.name) from None
        delay = error.response.headers.get("retry-after")
        raise refusal(endpoint, error.status_code, error.message, delay) from None
    except openai.APIConnectionError as error:
        raise contract.cut_off(endpoint, error.__cause__) from None
    choice = reply.choices[0]
    if choice.message.refusal or choice.finish_reason != "stop":
        raise Unusable(endpoint.name, "refusal" if choice.message.refusal else str(choice.finish_reason))
    return choice.message.content or ""

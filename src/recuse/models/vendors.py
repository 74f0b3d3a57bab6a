"""Vendors' APIs, and servers that speak like them. This module takes seconds to import."""

import asyncio

from pydantic_ai import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart, exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings

from recuse.models.calls import BadKey, Broken, Busy, Call, Refused, Reply
from recuse.models.prices import price
from recuse.models.specs import Server

_GLANCE = 0.2  # seconds between looks at whether the user has interrupted
_PASSING = (408, 409, 429)  # and all from 500 on


def send(call: Call) -> Reply:
    try:
        response = asyncio.run(_request(call))
    except (exceptions.ModelAuthenticationError, exceptions.ModelQuotaExceededError) as error:
        raise BadKey(str(error)) from error
    except exceptions.ModelHTTPError as error:
        if error.status_code in _PASSING or error.status_code >= 500:
            raise Busy(str(error), error.retry_after) from error
        raise Refused(str(error)) from error
    except exceptions.AgentRunError as error:
        raise Broken(str(error)) from error
    usage, ending = response.usage, response.finish_reason
    return Reply(
        response.text or "",
        (usage.input_tokens, usage.output_tokens) if usage.input_tokens else None,
        price(
            call.model,
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_read_tokens,
            usage.cache_write_tokens,
        ),
        "" if ending in ("stop", None) else f"The answer was cut off ({ending}).",
    )


async def _request(call: Call) -> ModelResponse:
    assert call.model.server
    model = _connect(call.model.server, call.model.name, call.key)
    parameters = ModelRequestParameters(
        output_mode="native" if model.profile.get("supports_json_schema_output") else "prompted",
        output_object=OutputObjectDefinition(call.schema, name="answer", strict=True),
    )
    # The client retries, since it can change keys and make all threads wait.
    settings = ModelSettings(
        max_tokens=call.limits.answer_tokens,
        timeout=call.limits.timeout,
        request_timeout=call.limits.timeout,
        max_retries=0,
    )
    messages = [ModelRequest([SystemPromptPart(call.system), UserPromptPart(call.prompt)])]
    async with model:
        task = asyncio.create_task(
            model_request(model, messages, model_settings=settings, model_request_parameters=parameters)
        )
        while not (await asyncio.wait([task], timeout=_GLANCE))[0]:
            if call.stop.is_set():
                raise Refused("The call was interrupted.")
        return task.result()


def _connect(server: Server, name: str, key: str) -> Model:
    """Each vendor's library is slow to import too. Given no key, it would send the vendor's to any server."""
    url, key = server.url or None, key or "none"
    if server.api == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel, AnthropicModelSettings
        from pydantic_ai.providers.anthropic import AnthropicProvider

        caching = AnthropicModelSettings(anthropic_cache_instructions=True)  # the others cache unasked
        return AnthropicModel(name, provider=AnthropicProvider(api_key=key, base_url=url), settings=caching)
    if server.api == "google":
        from pydantic_ai.models.google import GoogleModel
        from pydantic_ai.providers.google import GoogleProvider

        return GoogleModel(name, provider=GoogleProvider(api_key=key, base_url=url))
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    return OpenAIChatModel(name, provider=OpenAIProvider(api_key=key, base_url=url))

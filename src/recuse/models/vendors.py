"""Vendors' APIs, and servers that speak like them. This module takes seconds to import."""

import asyncio
import re

from pydantic_ai import ModelRequest, ModelResponse, SystemPromptPart, UserPromptPart, exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.usage import RequestUsage

from recuse.models.calls import BackendCall, BackendReply, BadKey, Broken, Busy, Refused
from recuse.models.prices import price
from recuse.models.specs import ApiServer

_GLANCE = 0.2  # seconds between looks at whether the user has interrupted
_PASSING = (408, 409, 429)  # and all from 500 on
_TOKEN = re.compile(r"[^\W\d_]+|\d+|[^\w\s]+(?=[\s\d])")  # a tokenizer makes at least one token of each
_CONTEXT_STEP = 1024  # tokens, of which a context holds a multiple
_CONTEXT_SLACK = 4  # give or take so many


def send(call: BackendCall) -> BackendReply:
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
    tokens = usage.input_tokens, usage.output_tokens
    return BackendReply(
        response.text or "",
        tokens if usage.input_tokens else None,
        price(call.model, *tokens, usage.cache_read_tokens, usage.cache_write_tokens),
        _cut_prompt(call, usage) if ending in ("stop", None) else f"The answer was cut off ({ending}).",
    )


def _cut_prompt(call: BackendCall, usage: RequestUsage) -> str:
    """An error if the server's count shows that it read only part of the prompt, as Ollama silently does.

    The count is then far too low, or exactly a context's size. A whole prompt may have that size by chance, but
    not twice: the next attempt is longer by this error.
    """
    read, cached = usage.input_tokens, usage.cache_read_tokens
    if cached > read:  # this server leaves cached tokens out of its count
        read += cached
    least = len(_TOKEN.findall(f"{call.system} {call.prompt}"))
    steps, rest = divmod(read + _CONTEXT_SLACK, _CONTEXT_STEP)
    is_full = call.model.server and call.model.server.url and steps > 1 and rest <= 2 * _CONTEXT_SLACK
    if not (is_full or 0 < read < least * 2 / 3):
        return ""
    return (
        f"The server seems to have cut the prompt: it read {read:,} tokens of {len(call.prompt):,} characters. "
        "Give it a longer context. For Ollama, set OLLAMA_CONTEXT_LENGTH."
    )


async def _request(call: BackendCall) -> ModelResponse:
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


def _connect(server: ApiServer, name: str, key: str) -> Model:
    """The library's model, whose import is slow too. It always gets a key, or it would send the vendor's anywhere."""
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
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    # OpenAI's own models refuse `max_tokens`, and other servers may read nothing else.
    is_openais = not url or server.vendor.lower() == "openai" or re.search(r"gpt-?\d|codex|(^|/)o\d", name)
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=bool(is_openais))
    return OpenAIChatModel(name, provider=OpenAIProvider(api_key=key, base_url=url), profile=profile)

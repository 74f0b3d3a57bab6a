"""Call the API in a worker, which is stopped if the client cancels or goes away."""

import pickle
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream

from recuse.core.errors import RecuseError
from recuse.core.report import Report
from recuse.mcp import worker

_COMMAND = [sys.executable, "-Xutf8", "-P", "-m", worker.__name__]  # -P: no module comes from the repository
_GRACE = 10  # seconds for a stopped worker to put things back


async def in_worker(call: Callable[[], Report], on_progress: Callable[[str], Awaitable[None]]) -> Report:
    async with await anyio.open_process(_COMMAND, stderr=None) as process:
        assert process.stdin and process.stdout
        messages = BufferedByteReceiveStream(process.stdout)
        try:
            await process.stdin.send(pickle.dumps(call))
            await process.stdin.aclose()
            while isinstance(message := await _receive(messages), str):
                await on_progress(message)
        except (anyio.IncompleteRead, anyio.BrokenResourceError) as error:
            raise RecuseError(
                "Recuse crashed or was killed.", "The server's standard error says more."
            ) from error
        except BaseException:
            await _stop(process)
            raise
    if isinstance(message, RecuseError):
        raise message
    return message


async def _receive(stream: BufferedByteReceiveStream) -> worker.Message:
    (length,) = worker.LENGTH.unpack(await stream.receive_exactly(worker.LENGTH.size))
    message: worker.Message = pickle.loads(await stream.receive_exactly(length))
    return message


async def _stop(process: Process) -> None:
    with anyio.move_on_after(_GRACE, shield=True), suppress(ProcessLookupError):
        process.terminate()
        await process.wait()

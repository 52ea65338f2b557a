"""llama.cpp's server in a child process, so that its logs and crashes do not reach ours."""

import asyncio
import json
import os
import secrets
import subprocess
import sys
import tempfile
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import httpx

from gaia_agent.errors import ModelError
from gaia_agent.models.local.cores import usable_cores
from gaia_agent.settings.sections.embedded import EmbeddedSettings

_LONGEST_SOCKET_PATH = 100


@dataclass(frozen=True)
class LlamaServer:
    client: httpx.AsyncClient
    calls_tools: bool  # whether the model's chat template has a form for tool calls
    _process: subprocess.Popen[bytes]
    _resources: AsyncExitStack

    @classmethod
    async def start(cls, settings: EmbeddedSettings, model: Path, prefixes: Path) -> Self:
        prefixes.mkdir(parents=True, exist_ok=True)
        async with AsyncExitStack() as stack:
            private = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="gaia-model-")))
            socket, log, key = private / "model.sock", private / "log", secrets.token_hex(16)
            uses_socket = os.name == "posix" and len(bytes(socket)) < _LONGEST_SOCKET_PATH
            options = {
                "model": str(model),
                "prefixes": str(prefixes),
                "host": str(socket) if uses_socket else "127.0.0.1",
                "private": str(private),
                "key": key,
                "window": settings.window,
                "threads": settings.threads or usable_cores(os.cpu_count() or 1),
            }
            process = stack.enter_context(_spawn(options, log))
            stack.callback(process.kill)
            if not (address := await asyncio.to_thread(_read_address, process)):
                *_, cause = log.read_text(errors="replace").strip().splitlines() or ["no message"]
                raise ModelError(
                    f"The local model {model} did not load ({cause.strip()[:200]}). "
                    "Delete that file to fetch it again, or change embedded.models."
                )
            client = httpx.AsyncClient(
                transport=httpx.AsyncHTTPTransport(
                    uds=str(socket) if uses_socket else None,
                    verify=False,  # it has no TLS
                    limits=httpx.Limits(max_keepalive_connections=0),
                ),
                base_url="http://localhost" if uses_socket else address,
                headers={"Authorization": f"Bearer {key}"},
                timeout=None,
                trust_env=False,
            )
            stack.push_async_callback(client.aclose)
            template = (await client.get("/props")).json()["chat_template_caps"]
            return cls(client, template["supports_tool_calls"], process, stack.pop_all())

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    async def aclose(self) -> None:
        await self._resources.aclose()


def _spawn(options: dict[str, Any], log: Path) -> subprocess.Popen[bytes]:
    with log.open("wb") as errors:
        process = subprocess.Popen(
            [sys.executable, "-P", str(Path(__file__).with_name("worker.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            bufsize=0,
            # Threads that spin for long starve each other when the machine is busy.
            env={"GOMP_SPINCOUNT": "2000", **os.environ},
        )
    assert process.stdin
    process.stdin.write(json.dumps(options).encode() + b"\n")
    return process


def _read_address(process: subprocess.Popen[bytes]) -> str:
    for line in process.stdout or ():
        if line.startswith(b"address="):
            return line.removeprefix(b"address=").decode().strip()
    return ""

"""The `custom` provider against a real llama.cpp server, whose replies no stand-in has shaped."""

import asyncio
import subprocess
import sys

import pytest
from langchain_core.messages import HumanMessage

from gaia_agent.errors import OutOfQuota, PromptTooLong
from gaia_agent.models.local.model import fetch_weights
from gaia_agent.settings import Settings
from tests.models.helpers import PICTURE
from tests.support.needs import WEIGHTS
from tests.support.providers import KEY

pytestmark = pytest.mark.slow

SERVER = """
import os, sys, xllamacpp
params = xllamacpp.CommonParams()
params.model.path, params.api_keys = sys.argv[1], [sys.argv[2]]
params.hostnames, params.port, params.n_ctx, params.n_parallel = ["127.0.0.1"], 0, 512, 1
params.warmup = params.ui = False
params.cpuparams.n_threads = params.cpuparams_batch.n_threads = 1
server = xllamacpp.Server(params)
print("address", server.listening_address, flush=True)
sys.stdin.read()
os._exit(0)
"""


@pytest.fixture
def address(meter):
    tiny = {"embedded.models": ["HuggingFaceTB/SmolLM2-135M-Instruct"], "weights.folder": WEIGHTS}
    weights = asyncio.run(fetch_weights(Settings.load(tiny), meter)).files[0]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", SERVER, weights, KEY], text=True, **pipes
    ) as child:
        yield next(line.split()[1] for line in child.stdout if line.startswith("address"))


async def test_its_replies_and_refusals_are_understood(address, connect, ask, meter):
    variables = {"LLM_API_BASE": address, "MODEL_ID": "any"}
    short = {"models.custom.output_tokens": 8}
    models = connect(short, LLM_API_KEY=KEY, **variables)

    assert (await ask(models, [HumanMessage([PICTURE, "Say hello."])], [])).content
    assert not models.sees("solver")
    assert 0 < meter.output_tokens <= 8

    with pytest.raises(PromptTooLong) as caught:
        await ask(models, [HumanMessage("one two three " * 400)], [])
    assert caught.value.window < 512

    with pytest.raises(OutOfQuota, match="key was refused"):
        await ask(connect(LLM_API_KEY="a-wrong-key", **variables))

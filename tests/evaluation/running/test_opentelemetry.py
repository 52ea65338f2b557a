"""The recipe in `docs/traces.md`, against a loopback collector."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.evaluation.helpers import adder, environ_for, sums, write_tasks
from tests.support.needs import PROJECT
from tests.support.scripted import Scripted
from tests.support.server import Reply, Server

KEY = "sk-hush-1234567890"


@pytest.mark.slow
def test_the_documented_command_sends_a_trace_for_each_task():
    page = (PROJECT / "docs/traces.md").read_text(encoding="utf-8")
    script = re.search(r"^export OTEL.*?(?=^```)", page, re.DOTALL | re.MULTILINE)[0]
    write_tasks(sums(2))
    with Server(lambda request: Reply()) as collector, Scripted(always=adder) as model:
        environ = os.environ | environ_for(model) | {"LLM_API_KEY": KEY}
        environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environ['PATH']}"
        assert "http://localhost:4318" in script
        script = script.replace("http://localhost:4318", collector.url)
        subprocess.run(["sh", "-ec", script], env=environ, check=True)
    assert {request.path for request in collector.requests} == {"/v1/traces"}
    spans = [
        span
        for request in collector.requests
        for resource in ExportTraceServiceRequest.FromString(request.body).resource_spans
        for scope in resource.scope_spans
        for span in scope.spans
    ]
    assert len({span.trace_id for span in spans}) == 2
    assert {"gaia", "think", "act", "solver", "formatter"} <= {span.name for span in spans}
    calls = [{a.key: a.value for a in s.attributes} for s in spans if s.name == "solver"]
    assert [call["llm.token_count.completion"].int_value for call in calls] == [20] * 4
    assert "Add 1 and 100" in str(calls)
    assert not [request for request in collector.requests if KEY.encode() in request.body]

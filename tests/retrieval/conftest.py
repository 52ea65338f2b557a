import os
import shutil
import socket
import subprocess
import tempfile
import zlib
from pathlib import Path

import pytest

from gaia_agent.retrieval.lexical import terms
from tests.support.needs import PROJECT
from tests.support.server import Reply, Server

POSTGRES = PROJECT / ".tools" / "postgres" / "bin"


class Embeddings(Server):
    """Hashes words into a vector, and takes `automobile` to mean `car`."""

    def handle(self, request):
        assert (request.method, request.path) == ("POST", "/v1/embeddings")
        if request.headers["Authorization"] != "Bearer made-up":
            return Reply({"error": {"message": "bad key"}}, 401)
        texts = request.json["input"]
        assert 0 < len(texts) <= 32
        rows = [{"index": n, "embedding": self.vector(text)} for n, text in enumerate(texts)]
        return {"data": rows[::-1]}

    def vector(self, text):
        vector = [0.0] * 512
        for word in terms([text.replace("automobile", "car")])[0]:
            vector[zlib.crc32(word.encode()) % 512] += 1
        return vector

    @property
    def texts(self):
        return [text for request in self.requests for text in request.json["input"]]

    @property
    def overrides(self):
        server = {"url": f"{self.url}/v1", "key": "made-up"}
        return {"retrieval": {"server": server, "rerank": False}}


@pytest.fixture
def embeddings():
    with Embeddings() as server:
        yield server


@pytest.fixture(scope="module")
def postgres():
    """The address of a real server, laid out as Supabase's is."""
    if not POSTGRES.is_dir():
        pytest.skip("micromamba create -y -p .tools/postgres -c conda-forge postgresql pgvector")
    import psycopg

    folder = Path(tempfile.mkdtemp())
    # The server refuses to run as root, and another user may not be able to reach our files.
    as_user = ["unshare", "--user", "--map-user=1000"] if os.geteuid() == 0 else []
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def run(program, *words):
        command = [*as_user, POSTGRES / program, "-D", folder / "data", *words]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
    run("pg_ctl", "-w", "-o", f"-p {port} -h 127.0.0.1 -k '' -F", "start")
    url = f"postgresql://postgres@127.0.0.1:{port}/postgres"
    try:
        with psycopg.connect(url) as link:
            link.execute("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
        yield url
    finally:
        run("pg_ctl", "-m", "immediate", "stop")
        shutil.rmtree(folder)

import ssl
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from gaia_agent.web import FetchError
from gaia_agent.web.fetch import guard
from gaia_agent.web.fetch.proxy import GuardedProxy


@pytest.fixture
def certificate(site, tmp_path, monkeypatch):
    """Turns `site` into https://wiki.test, and gives the file that makes it trusted."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=wiki.test")
    day, pem = timedelta(days=1), serialization.Encoding.PEM
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("wiki.test")]), False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := tmp_path / "site.pem").write_bytes(signed.public_bytes(pem) + secret)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(path)
    site._http.socket = tls.wrap_socket(site._http.socket, server_side=True)
    site.pages["/"] = "<p>Private words"

    async def resolve(host, port):
        return ["127.0.0.1"]

    monkeypatch.setattr(guard, "resolve", resolve)
    monkeypatch.setenv("SSL_CERT_FILE", str(path))
    return path


async def test_the_certificate_is_checked_against_the_name(offline, site, certificate):
    web = offline().services.web
    assert (await web.get(f"https://wiki.test:{site.port}/")).text == "<p>Private words"
    with pytest.raises(FetchError, match="CERTIFICATE_VERIFY_FAILED"):
        await web.get(f"https://other.test:{site.port}/")


async def test_tunnels_go_by_way_of_the_user_s_proxy(offline, site, certificate, monkeypatch):
    url, web, asked = f"https://wiki.test:{site.port}/", offline().services.web, []

    class Counting(guard.Guard):
        async def check(self, host, port):
            asked.append(host)
            return await super().check(host, port)

    # The user's proxy is played by a second GuardedProxy, which itself must go straight.
    monkeypatch.setattr("gaia_agent.web.fetch.proxy.proxy_for", lambda address: None)
    async with GuardedProxy(Counting(["127.0.0.1"]), 30) as proxy:
        monkeypatch.setenv("https_proxy", proxy.url)
        assert (await web.get(url)).text == "<p>Private words"
        async with (
            web.guarded_proxy(url, via=proxy.url) as proxy_url,
            httpx.AsyncClient(proxy=proxy_url) as client,
        ):
            assert (await client.get(url)).text == "<p>Private words"
    assert asked == ["wiki.test"] * 2

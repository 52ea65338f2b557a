import asyncio
import gzip
import threading
import time
from email.utils import formatdate

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.errors import UsageError
from gaia_agent.web import FetchError, Page, refusals
from gaia_agent.web.fetch import guard
from gaia_agent.web.fetch.cache import DiskCache
from gaia_agent.web.fetch.fetcher import FetchRequest, Service
from gaia_agent.web.files import as_file
from tests.support.server import Reply, Server
from tests.support.web import Site, redirect


async def refusal(work):
    with pytest.raises(FetchError) as caught:
        await work
    return caught.value


@pytest.mark.parametrize(
    "address",
    """127.0.0.1 127.8.9.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:127.0.0.1 ::ffff:10.0.0.1
    ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::""".split(),  # noqa: SIM905
)
def test_private_addresses_are_known_in_every_spelling(address):
    assert not guard.is_public(address)
    assert guard.is_public("93.184.216.34")


@pytest.mark.parametrize("address", ["93.184.215.14", "2606:4700::1111", "::ffff:93.184.215.14"])
def test_public_addresses_are_public(address):
    assert guard.is_public(address)


@pytest.mark.parametrize(
    ("entry", "allowed"),
    [
        ("10.0.0.5", True),
        ("10.0.0.5:8080", True),
        ("http://10.0.0.5:8080/x", True),
        ("10.0.0.0/8", True),
        ("10.0.0.5:9090", False),
        ("10.0.0.6", False),
    ],
)
async def test_allow_hosts_takes_hosts_ports_and_networks(entry, allowed):
    vetting = guard.Guard([entry]).check("10.0.0.5", 8080)
    if allowed:
        assert await vetting == ["10.0.0.5"]
    else:
        assert "web.allow_hosts" in str(await refusal(vetting))


def test_a_malformed_allowed_host_is_named():
    with pytest.raises(UsageError, match="host:port"):
        guard.Guard(["wiki:eighty"])


@pytest.mark.parametrize(
    "url",
    [
        "file:///notes.txt",
        "ftp://a.example/",
        "data:,x",
        "a.example",
        "http://",
        "http://a:99999/",
        "http://[",
        "http://a\0b/",
        "http://xn--/",
        "http://a/\ud800",
    ],
)
def test_only_well_formed_http_addresses_pass(url):
    with pytest.raises(FetchError):
        guard.parse(url)


@given(st.text().map("http://{}".format))
@pytest.mark.slow
def test_any_text_is_an_address_or_a_clear_refusal(url):
    try:
        assert guard.parse(url).host
    except FetchError as error:
        assert "\n" not in str(error)  # noqa: PT017


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
async def test_loopback_is_refused_before_any_connection(offline, site, host):
    web = offline(allow_hosts=[]).services.web
    assert (await refusal(web.get(f"http://{host}:{site.port}/"))).kind == "forbidden"
    assert not site.requests


@pytest.mark.parametrize("by_meta", [False, True])
async def test_every_redirect_is_checked(offline, serve, site, by_meta):
    private = serve(Site({"/": "secret"}))
    stub = f'<html><meta http-equiv="refresh" content="0; url={private.url}/"></html>'
    site.pages["/"] = stub if by_meta else redirect(private.url)
    web = offline(allow_hosts=[f"127.0.0.1:{site.port}"]).services.web
    assert (await refusal(web.get(site.url))).kind == "forbidden"
    assert not private.requests


async def test_the_checked_address_is_the_one_connected_to(offline, site, monkeypatch):
    asked = []

    async def resolve(host, port):
        asked.append(host)
        return ["127.0.0.1"]

    monkeypatch.setattr(guard, "resolve", resolve)
    site.pages["/"] = "<p>Here"
    page = await offline().services.web.get(f"http://wiki.test:{site.port}/")
    assert (page.text, asked) == ("<p>Here", ["wiki.test"])
    assert site.requests[0].headers["Host"] == f"wiki.test:{site.port}"


async def test_behind_a_proxy_the_name_is_resolved_and_checked(offline, serve, monkeypatch):
    proxy = serve(Server(lambda request: "<p>By proxy"))
    monkeypatch.setenv("http_proxy", f"http://user:pw@127.0.0.1:{proxy.port}")

    async def resolve(host, port):
        return {"open.test": ["93.184.215.14"], "mixed.test": ["93.184.215.14", "10.0.0.1"]}[host]

    monkeypatch.setattr(guard, "resolve", resolve)
    web = offline(allow_hosts=[]).services.web
    assert (await web.get("http://open.test/")).text == "<p>By proxy"
    assert (await refusal(web.get("http://mixed.test/"))).kind == "forbidden"
    async with (
        web.guarded_proxy("http://open.test/") as guarded,
        httpx.AsyncClient(proxy=guarded) as client,
    ):
        assert (await client.get("http://open.test/a")).text == "<p>By proxy"
        assert (await client.get("http://mixed.test/")).status_code == 403
    assert [request.headers["Host"] for request in proxy.requests] == ["open.test"] * 2
    assert {request.headers["Proxy-Authorization"] for request in proxy.requests} == {
        "Basic dXNlcjpwdw=="
    }


async def test_the_guard_applies_to_a_library_behind_the_proxy(offline, serve, site):
    private = serve(Site({"/": "secret"}))
    site.pages["/"] = lambda request: request.body
    web = offline(allow_hosts=[]).services.web
    async with (
        web.guarded_proxy(site.url, service=True) as guarded,
        httpx.AsyncClient(proxy=guarded) as client,
    ):
        assert (await client.post(site.url, content=b"echo")).text == "echo"
        assert (await client.get(private.url)).status_code == 403
        with pytest.raises(httpx.ProxyError):
            await client.get(private.url.replace("http:", "https:"))
    assert not private.requests


async def test_a_service_is_open_to_its_client_alone_and_keeps_its_key(offline, serve, site):
    other = serve(Site({"/": "<p>Other"}))
    site.pages |= {"/": "<p>Own", "/away": redirect(other.url)}
    context = offline(allow_hosts=[f"127.0.0.1:{other.port}"])
    web = context.services.web
    service = Service("S", site.url, 0, secret_headers={"X-Key": "k3y"}, secret_params={"k": "k3y"})
    page = await web.fetcher.fetch(FetchRequest(site.url + "/", service=service))
    assert (page.text, site.requests[0].query) == ("<p>Own", {"k": "k3y"})
    assert (await refusal(web.get(site.url + "/"))).kind == "forbidden"
    await web.fetcher.fetch(FetchRequest(site.url + "/away", service=service))
    assert (other.requests[0].headers["X-Key"], other.requests[0].query) == (None, {})
    stored = [path.read_bytes() for path in (context.settings.home / "web-cache").iterdir()]
    assert len(stored) == 2
    assert not any(b"k3y" in data for data in stored)


async def test_the_cache_does_not_outlive_a_permission(offline, site):
    site.pages["/"] = "<p>Inside"
    await offline().services.web.get(site.url)
    assert (await refusal(offline(allow_hosts=[]).services.web.get(site.url))).kind == "forbidden"


@pytest.mark.parametrize("cache_mb", [0, 10])
async def test_eight_workers_cause_one_request(offline, site, cache_mb):
    site.pages["/"] = "<p>Once"
    web = offline(cache_mb=cache_mb).services.web
    pages = await asyncio.gather(*(web.get(f"{site.url}/#{n}") for n in range(8)))
    assert ([page.text for page in pages], len(site.requests)) == (["<p>Once"] * 8, 1)


async def test_one_worker_giving_up_does_not_fail_the_others(offline, site):
    release = threading.Event()
    site.pages["/"] = lambda request: release.wait(30) and "<p>Late"
    web = offline().services.web
    first, second = (asyncio.create_task(web.get(site.url)) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    release.set()
    assert (await second).text == "<p>Late"


async def test_a_later_process_reads_the_cache_until_it_is_old(offline, site):
    site.pages["/"] = "<p>Kept"
    for _ in range(2):
        assert (await offline().services.web.get(site.url)).text == "<p>Kept"
    assert len(site.requests) == 1
    await offline(cache_hours=1e-9).services.web.get(site.url)
    assert len(site.requests) == 2


def test_the_cache_keeps_to_its_size_and_ignores_torn_files(tmp_path):
    store = DiskCache(tmp_path / "cache", 3600, 10_000)
    for number in range(20):
        store.put(str(number), Page("u", b"x" * 2000))
        assert sum(path.stat().st_size for path in (tmp_path / "cache").iterdir()) <= 10_000
    assert store.get("19")[0].body == b"x" * 2000
    for path in (tmp_path / "cache").iterdir():
        path.write_bytes(path.read_bytes()[:-5])
    assert store.get("19") is None


async def test_a_cache_that_cannot_be_written_loses_no_page(offline, site):
    site.pages["/"] = "<p>Fine"
    context = offline()
    context.settings.home.mkdir(parents=True, exist_ok=True)
    (context.settings.home / "web-cache").write_text("in the way")
    assert (await context.services.web.get(site.url)).text == "<p>Fine"


@pytest.mark.parametrize(
    ("reply", "kind"),
    [
        (Reply(b"BODY: name yourself", 403), "blocked"),
        (Reply("<p>BODY", 404), "missing"),
        (Reply("<p>BODY", 500), "unavailable"),
        (Reply("<title>Just a moment...</title>BODY", 503), "blocked"),
        ("<title>Just a moment...</title><p>BODY", "blocked"),
        ("<p>BODY Please verify you are a human.", "blocked"),
        ('<p>BODY<div class="g-recaptcha"></div>', "blocked"),
        ("<title>404 Not Found</title><p>BODY", "missing"),
        ("<title>Page not found | Shop</title><p>BODY", "missing"),
        ("<title>Shop – Page not found</title><p>BODY", "missing"),
        ("<title>Oops! That page can’t be found.</title><p>BODY", "missing"),
        (f"<title>Page not found | Shop</title><nav>{'Menu ' * 400}</nav>BODY", "missing"),
        ("<title>Site under maintenance</title><p>BODY", "unavailable"),
        (Reply(b"Too Many Requests\n", headers={"Content-Type": "text/plain"}), "blocked"),
        (b"", "invalid"),
    ],
)
async def test_a_refusal_is_neither_cached_nor_shown(offline, site, reply, kind):
    site.pages["/"], site.faults = "<p>Content", [reply]
    web = offline(retries=0).services.web
    error = await refusal(web.get(site.url))
    assert (error.kind, "BODY" in str(error)) == (kind, False)
    assert (await web.get(site.url)).text == "<p>Content"


@pytest.mark.parametrize(
    "source",
    [
        "<title>CAPTCHA</title><p>Sites ask you to verify you are human. " + "It is a test. " * 200,
        "<title>Page not found | Essays</title><p>" + "On links that rot. " * 200,
        "<title>Survey: ten species not found</title><p>Short.",
        "<title>Forbidden City</title><p>A palace in Beijing.",
        "<title>Access denied in 1954: a history</title><p>Short.",
        '<p>Write to us.<textarea></textarea><div class="g-recaptcha"></div>',
    ],
)
def test_a_page_about_refusals_is_content(source):
    refusals.expect_content(Page("u", source.encode(), "text/html"))
    with pytest.raises(FetchError, match="error page"):
        refusals.expect_content(Page("u", b"<title>Page not found</title>", "text/html"))


async def test_retries_are_bounded_and_only_for_transient_faults(offline, site):
    site.pages |= {"/down": Reply("x", 503), "/": "<p>Up"}
    web = offline(retries=2).services.web
    await refusal(web.get(site.url + "/down"))
    await refusal(web.get(site.url + "/absent"))
    assert (site.asked("/down"), site.asked("/absent")) == (3, 1)
    site.faults = [Reply(b"half", headers={"Content-Length": 99, "Connection": "close"})]
    assert (await web.get(site.url)).text == "<p>Up"


async def test_retry_after_is_waited_out(offline, site):
    times = []
    replies = [Reply("x", 429, {"Retry-After": "1"}), "<p>Now"]
    site.pages["/"] = lambda request: times.append(time.monotonic()) or replies.pop(0)
    assert (await offline().services.web.get(site.url)).text == "<p>Now"
    assert times[1] - times[0] >= 1


@pytest.mark.parametrize(
    "wait", ["3600", formatdate(time.time() + 86400, usegmt=True)], ids=["seconds", "date"]
)
async def test_after_a_long_retry_after_every_worker_leaves_the_host_alone(offline, site, wait):
    site.faults = [Reply("x", 429, {"Retry-After": wait})]
    web = offline().services.web
    errors = [await refusal(web.get(f"{site.url}/{number}")) for number in range(3)]
    assert ({error.kind for error in errors}, len(site.requests)) == ({"throttled"}, 1)


async def test_pacing_is_shared_by_all_workers(offline, serve):
    site = serve(Server(lambda request: "<p>Page"))
    web = offline(pace_seconds=0.1).services.web
    began = time.monotonic()
    await asyncio.gather(*(web.get(f"{site.url}/{number}") for number in range(5)))
    assert time.monotonic() - began >= 0.4


@pytest.mark.parametrize(
    "reply",
    [
        Reply(b"x", headers={"Content-Length": 10**12}),
        Reply(gzip.compress(b"x" * 5_000_000), headers={"Content-Encoding": "gzip"}),
        Reply(
            gzip.compress(gzip.compress(b"x" * 5_000_000)),
            headers={"Content-Encoding": "gzip, gzip"},
        ),
    ],
)
async def test_the_size_cap_holds_for_declared_and_for_unpacked_bytes(offline, site, reply):
    site.pages["/"] = reply
    assert "web.max_mb" in str(await refusal(offline(max_mb=1).services.web.get(site.url)))


@pytest.mark.parametrize(
    ("chunk", "pause", "said"),
    [(b"x" * 65536, 0, "web.max_mb"), (b"x", 0.05, "in time")],
    ids=["flood", "drip"],
)
async def test_an_endless_reply_is_stopped(offline, chunk, pause, said):
    ended = asyncio.Event()

    async def endless(reader, writer):
        try:
            writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
            while not writer.is_closing():
                writer.write(chunk)
                await writer.drain()
                await asyncio.sleep(pause)
        except ConnectionError:
            pass
        writer.close()
        ended.set()

    async with await asyncio.start_server(endless, "127.0.0.1", 0) as server:
        web = offline(max_mb=1, total_seconds=0.5 if pause else 60).services.web
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        assert said in str(await refusal(web.get(url)))
        await ended.wait()


async def test_redirects_carry_cookies_and_end(offline, site):
    site.pages |= {
        "/": redirect("/in", **{"Set-Cookie": "seen=1"}),
        "/in": lambda request: f"<p>{request.headers['Cookie']}",
        "/loop": redirect("/loop"),
        "/odd": redirect("file:///notes.txt"),
    }
    web = offline().services.web
    page = await web.get(site.url + "/")
    assert (page.text, page.addresses) == ("<p>seen=1", (site.url + "/", site.url + "/in"))
    assert "too many" in str(await refusal(web.get(site.url + "/loop")))
    assert "Only http" in str(await refusal(web.get(site.url + "/odd")))


@pytest.mark.parametrize(
    ("page", "name"),
    [
        (Page("http://a.example/pdf/2101.00001v2", b"%PDF-1.4", "text/html"), "2101.00001v2.pdf"),
        (Page("http://a.example/", b"<html>", "text/html"), "a-example.html"),
        (Page("http://a.example/get.php?id=3", b"a,b", "text/csv"), "get.csv"),
        (Page("http://a.example/data.csv", b"a,b", "text/html"), "data.csv"),
        (Page("http://a.example/blob/data.csv", b"<!doctype html>", "text/html"), "data.html"),
        (Page("http://a.example/caf%C3%A9%20list.xlsx", b"PK\0"), "café_list.xlsx"),
        (Page("http://a.example/x", b"a", filename="../../up.txt"), "up.txt"),
    ],
)
def test_a_download_is_named_for_what_it_is(page, name):
    assert as_file(page)[0] == name


@given(
    st.text(), st.text(), st.binary(), st.sampled_from(["", "utf-8", "sjis", "hex", "\0", "idna"])
)
def test_any_reply_gives_a_plain_file_name(path, filename, body, charset):
    page = Page(f"http://a.example/{path}", body, "text/html", charset, filename)
    name, _ = as_file(page)
    assert not name.startswith(".")
    assert not set(name) & set("/\\\0")
    assert refusals.is_shell(page) in (True, False)

"""Access control: on loopback, beyond loopback, and on a Space."""

import socket
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import ECKey

from gaia_agent.errors import UsageError
from gaia_agent.settings import Settings
from gaia_agent.ui.access.visitor import Visitor
from gaia_agent.ui.address import address_for, space_id
from gaia_agent.ui.serve import serve
from tests.evaluation.helpers import adder, settings_for, sums
from tests.support.course import CourseStandIn
from tests.support.scripted import Scripted
from tests.support.server import Server
from tests.ui.serving import callers

SPACE = "Ada/agent"


class Hub(Server):
    """Hugging Face's sign-in, an OpenID provider. A code is `account nonce`."""

    key = ECKey.generate_key(auto_kid=True)

    def handle(self, request):
        if request.path == "/keys":
            return {"keys": [self.key.as_dict(private=False)]}
        if request.path == "/token":
            account, nonce = dict(parse_qsl(request.body.decode()))["code"].split()
            now = int(time.time())
            claims = {"iss": self.url, "aud": "space", "sub": account, "iat": now, "exp": now + 900}
            claims |= {"nonce": nonce, "preferred_username": account}
            token = jwt.encode({"alg": "ES256", "kid": self.key.kid}, claims, self.key)
            return {
                "access_token": "t",
                "token_type": "bearer",
                "expires_in": 900,
                "id_token": token,
            }
        return {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "id_token_signing_alg_values_supported": ["ES256"],
        }


@pytest.fixture
def space(monkeypatch):
    """`with space(settings) as arrive`, then `arrive("ada")` signs in and `arrive()` does not."""

    @contextmanager
    def opened(settings):
        with Hub() as hub:
            for name, value in {
                "OAUTH_CLIENT_ID": "space",
                "OAUTH_CLIENT_SECRET": "the Space's secret",
                "OAUTH_SCOPES": "openid profile",
                "OPENID_PROVIDER_URL": hub.url,
            }.items():
                monkeypatch.setenv(name, value)
                monkeypatch.setattr(f"gradio.oauth.{name}", value)  # read when it was imported
            monkeypatch.setenv("SYSTEM", "spaces")
            monkeypatch.setenv("SPACE_ID", SPACE)
            with callers(settings, space_id()) as new:
                yield lambda account=None: _signed_in(new(), account)

    return opened


def _signed_in(caller, account):
    if account:
        sent_to = caller.http.get("/login/huggingface").headers["location"]
        asked = dict(parse_qsl(urlsplit(sent_to).query))
        back = {"code": f"{account} {asked['nonce']}", "state": asked["state"]}
        assert caller.http.get("/login/callback", params=back).headers["location"] == "/"
    return caller


@pytest.mark.slow
def test_on_a_space_a_visitor_who_is_not_the_owner_is_refused(space):
    model, course = Scripted(always=adder), CourseStandIn(sums(1, steps=0))
    with model, course, space(settings_for(model, course)) as arrive:
        owner = arrive("ada")
        handlers = [each["api_name"] for each in owner.http.get("/config").json()["dependencies"]]
        assert {"start", "show_run", "send_plan"} <= set(handlers)
        for stranger, advice in ((arrive(), "Sign in"), (arrive("bob"), "Duplicate the Space")):
            assert advice in stranger.http.get("/").text
            assert {stranger.post(name).status_code for name in handlers} == {403}
            for route in ("upload", "queue/join", "call/ask", "api/ask"):
                assert stranger.http.post(f"/gradio_api/{route}", json={}).status_code == 403
            assert stranger.send("Add 1 and 100 in 0 steps.").status_code == 403
            assert stranger.http.get("/ask/conversations").status_code == 403
            assert stranger.http.get("/config").status_code == 403
        assert model.requests == course.requests == []

        owner("start")
        owner.settled("show_course")
        owner("make_plan", "someone-else", "https://example.org/code", False)
        owner("send_plan")
        owner.settled("show_course")
        assert course.submissions[0]["username"] == "ada"
        owner.http.get("/logout")
        assert owner.post("show_course").status_code == 403


@pytest.mark.slow
def test_an_opened_space_keeps_guests_apart(space):
    model, course = Scripted(always=adder), CourseStandIn(sums(1, steps=0))
    overrides = {"ui__open_to": "everyone", "sandbox__kinds": []}
    with model, course, space(settings_for(model, course, **overrides)) as arrive:
        owner, guest, anonymous = arrive("ada"), arrive("bob"), arrive()
        owner("start")
        assert "1 of 1 answered" in owner.settled("show_course")
        assert "No runs yet" in guest("show_run", "course", "", "course", "all", "", "")
        guest("start")
        assert ">answered<" in guest.settled("show_course")
        assert ">105<" in anonymous.ask("Add 5 and 100 in 0 steps.")
        assert "Sign in first" in anonymous("start")
        guest("choose")
        assert not Path("home/choices.yaml").exists()


@pytest.mark.parametrize(
    ("account", "seconds_left", "overrides", "owner", "allowed"),
    [
        ("ADA", 60, {}, True, True),
        ("ada", -60, {}, False, False),
        ("agent", 60, {}, False, False),
        ("bob", 60, {"ui.owners": "Bob"}, True, True),
        ("bob", 60, {"ui.open_to": "signed_in"}, False, True),
        (None, 60, {"ui.open_to": "signed_in"}, False, False),
    ],
)
def test_who_owns_a_space(account, seconds_left, overrides, owner, allowed):
    settings = Settings.load(overrides).ui
    signed = {"userinfo": {"preferred_username": account}, "expires_at": time.time() + seconds_left}
    visitor = Visitor.on_space(SPACE, settings, {"oauth_info": signed}, "browser")
    assert (visitor.owner, visitor.is_allowed(settings)) == (owner, allowed)


def test_a_space_without_sign_in_does_not_start():
    with pytest.raises(UsageError, match="hf_oauth: true"), callers(settings_for(), SPACE):
        pass


def test_a_code_link_does_not_make_a_space(monkeypatch):
    monkeypatch.delenv("SYSTEM", raising=False)
    monkeypatch.setenv("SPACE_ID", SPACE)
    assert space_id() is None
    monkeypatch.setenv("SYSTEM", "spaces")
    assert space_id() == SPACE


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.test"])
def test_listening_beyond_loopback_needs_a_password(host):
    with pytest.raises(UsageError, match="GAIA_UI__PASSWORD"):
        address_for(Settings.load({"ui.host": host}).ui, None)
    assert address_for(Settings.load({"ui.host": host, "ui.password": "p"}).ui, None) == host


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(UsageError, match="in use"):
        serve(lambda: Settings.load({"ui.port": taken.getsockname()[1]}), print)


@pytest.mark.slow
def test_the_password_guards_every_route():
    with callers(settings_for(ui__password="sésame: 1")) as new:
        ada = new()
        for auth in (None, ("ada", "sésame"), ("sésame: 1", "")):
            assert ada.http.get("/", auth=auth).status_code == 401
            assert ada.post("show_course", auth=auth).status_code == 401
            assert ada.http.get("/ask/conversations", auth=auth).status_code == 401
        assert ada.http.get("/", headers={"Authorization": "Basic a"}).status_code == 401
        elsewhere = {"Host": "study.test"}
        assert ada.post("show_course", auth=("", "sésame: 1"), headers=elsewhere).status_code == 200


def test_locally_only_the_web_ui_itself_may_call_and_no_other_file_is_served(tmp_path):
    (secret := tmp_path / "notes.txt").write_text("private words")
    with Server(lambda _: "never") as site, callers(settings_for()) as new:
        ada = new()
        assert "default-src 'self'" in ada.http.get("/").headers["content-security-policy"]
        assert ada.http.get("/config").json()["analytics_enabled"] is False
        for headers, status in (
            ({"Host": "[::1]:7860", "Origin": "http://[::1]:7860"}, 200),
            ({"Host": "other.test"}, 403),
            ({"Origin": "http://other.test"}, 403),
            ({"Sec-Fetch-Site": "same-site"}, 403),
        ):
            assert ada.post("show_course", headers=headers).status_code == status
            assert ada.http.get("/ask/conversations", headers=headers).status_code == status
        for name in (secret, "notes.txt", site.url):
            assert ada.http.get(f"/gradio_api/file={name}").status_code == 404
            assert ada.http.get(f"/gradio_api/proxy={name}").status_code == 404
            file = {"path": str(name), "meta": {"_type": "gradio.FileData"}}
            assert ada.post("start_one", file).status_code == 400
            assert ada.http.get(f"/ask/samples/{name}").status_code == 404
        assert site.requests == []


def test_submission_mode_has_its_usual_variable():
    assert Settings.load(environ={"SUBMISSION_MODE_ON": "1"}).ui.course_first

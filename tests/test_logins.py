import pytest

from gaia_agent.settings.secrets import hide_logins


@pytest.mark.parametrize("login", ["t0ken", "ada:sesame", "ada:ses#ame", "ada:wh?y", "ada:a@b"])
def test_a_login_is_hidden_whatever_signs_its_password_has(login):
    assert hide_logins(f"at mysql://{login}@db.example/a") == "at mysql://***@db.example/a"


@pytest.mark.parametrize("url", ["https://a.example?to=ada@b.example", "https://a.example:81/@ada"])
def test_an_at_sign_elsewhere_in_an_address_is_no_login(url):
    assert hide_logins(url) == url

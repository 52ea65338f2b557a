import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.util.retry_after import retry_after


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": "7"}, 7),
        ({"retry-after": " 0.5"}, 0.5),
        ({"retry-after": "-3"}, 0),
        ({"retry-after": "9", "retry-after-ms": "250"}, 0.25),
        ({"retry-after": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"retry-after": "inf"}, None),
        ({"retry-after": "soon"}, None),
        ({}, None),
    ],
)
def test_the_forms_that_servers_send(headers, seconds):
    assert retry_after(headers) == seconds


@pytest.mark.parametrize("usegmt", [True, False])
def test_a_date_counts_from_now_in_utc(usegmt):
    date = formatdate(time.time() + 600, usegmt=usegmt)
    assert retry_after({"retry-after": date}) == pytest.approx(600, abs=30)


@given(st.text())
def test_no_header_raises_or_gives_a_negative_wait(text):
    seconds = retry_after({"retry-after": text})
    assert seconds is None or 0 <= seconds < float("inf")
    assert retry_after({"retry-after": str(len(text) + 1)}) == len(text) + 1

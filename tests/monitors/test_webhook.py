import logging

import pytest

from truerate.errors import Incomplete
from truerate.monitors.announcing import WEBHOOK_VARIABLE, post_to_webhook

from support.monitoring import webhook


def test_a_message_arrives_as_text_and_its_address_reaches_no_log(caplog):
    with webhook() as hook, caplog.at_level(logging.DEBUG):
        post_to_webhook("<!channel> café")
    assert hook.texts == ["&lt;!channel&gt; café"]
    assert "secret-path" not in caplog.text


def test_a_redirect_is_not_a_delivery():
    with webhook() as hook, pytest.raises(Incomplete, match="it answered 302"):
        hook.status = 302
        post_to_webhook("text")


@pytest.mark.parametrize("address", ["secret-path", "ftp://127.0.0.1/a", "http://127.0.0.1:x/a"])
def test_a_bad_address_is_not_shown(monkeypatch, address):
    monkeypatch.setenv(WEBHOOK_VARIABLE, address)
    with pytest.raises(Incomplete, match="not an http") as raised:
        post_to_webhook("text")
    assert address not in str(raised.value)

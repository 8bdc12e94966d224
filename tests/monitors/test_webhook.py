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


def test_each_apprise_address_gets_an_alert_once_and_is_never_shown(daily, monkeypatch, caplog):
    with webhook() as failing, webhook() as working, caplog.at_level(logging.DEBUG):
        failing.status = 500
        addresses = [
            f"json://127.0.0.1:{one.server_port}/secret-path" for one in (failing, working)
        ]
        monkeypatch.delenv(WEBHOOK_VARIABLE)
        monkeypatch.setenv("TRUERATE_APPRISE_URLS", " ".join([*addresses, "nothing://secret-path"]))
        (alert,) = daily.run(0).alerts
        assert (failing.texts, working.texts) == ([], [alert.message])
        failing.status = 200
        daily.run(0)
    assert failing.texts == working.texts == [alert.message]
    assert "address 3 of TRUERATE_APPRISE_URLS" in daily.notes[-1]
    assert "secret-path" not in caplog.text + "".join(daily.notes)

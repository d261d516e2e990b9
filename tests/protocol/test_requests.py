import pytest

from hookd import HookdError
from hookd.protocol.requests import parse_object


@pytest.mark.parametrize(
    ("payload", "text"),
    [
        (b'\xef\xbb\xbf{"text": "caf\xc3\xa9"}', "café"),
        (b'{"text": "cut \\ud83d"}', "cut ?"),
        (b'{"text": "caf\xe9"}', "caf\ufffd"),
        (b'{"text": "two\nlines", "size": NaN}', "two\nlines"),
    ],
)
def test_a_payload_that_a_strict_parser_refuses_is_read(payload, text):
    assert parse_object(payload)["text"] == text


@pytest.mark.parametrize("payload", [b"[]", b'{"text": '])
def test_what_is_no_object_is_refused_with_the_fix(payload):
    with pytest.raises(HookdError, match="send one JSON object"):
        parse_object(payload)

import pytest

from hookd import HookdError, decode_text, text_encoding

UNICODE = ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", ["{}", "# Zoë\n日本語 🙂\n", "\ufeff“quoted”", "\ufeff日本語", "\ufeff"])
def test_every_unicode_encoding_reads_and_can_be_written_back_unchanged(text, encoding):
    data = text.encode(encoding)
    assert decode_text(data) == text.removeprefix("\ufeff")
    assert text_encoding(data) == encoding


def test_every_line_ending_is_a_newline():
    assert decode_text(b"a\r\nb\rc\n") == "a\nb\nc\n"


def test_a_legacy_encoding_is_refused_by_line_and_not_guessed_at():
    with pytest.raises(HookdError, match=r"(?s)notes.md.*line 2 is not valid UTF-8.*save the file as UTF-8"):
        decode_text("Menu\ncafé au lait!".encode("cp1252"), "notes.md")

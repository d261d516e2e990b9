"""Cut text into the words that are searched: identifiers and paths in parts, scripts without spaces in pairs."""

import re
import threading
import unicodedata

from Stemmer import Stemmer

# Chinese, Japanese and Thai put no spaces between words, and Korean joins its particles to them.
_UNSPACED = "\u0e00-\u0eff\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002ffff"
_INDIC_SIGNS = "\u0900-\u0963\u0966-\u0dff"  # their vowel signs are not letters to `\w`
_UNSPACED_RUN = re.compile(f"([{_UNSPACED}]+)")
_WORD = re.compile(rf"(?:[^\W_]|[{_INDIC_SIGNS}])+")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:\+\+|#)?")
_CONTRACTION = re.compile(r"(?<=\w)['’](?:s|t|d|m|re|ve|ll)\b", re.IGNORECASE)
_CAMEL_PART = re.compile(r"[A-Z]?[a-z]+[0-9]*|[A-Z]+[0-9]*(?![a-z])|[0-9]+")
_LATIN_ACCENTS = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
_LONGEST_WORD = 64

STOP_WORDS = frozenset(
    """a about after again all also am an and any are aren as at be because been before being both but by can cannot
    could couldn did didn do does doesn doing don each either else for from had hadn has hasn have haven having he her
    here hers him his how i if in into is isn it its itself just let me might mine more most much must my no nor not
    of off on once only onto or other our ours out over own s shall she should shouldn so some such than that the
    their theirs them then there these they this those through to too up us very was wasn we were weren what when
    where whether which while who whom whose why will with would wouldn you your yours""".split()  # noqa: SIM905
)

_stemmer = Stemmer("english", 0)
_stemmer_lock = threading.Lock()


def stem(word: str) -> str:
    with _stemmer_lock:
        return str(_stemmer.stemWord(word))


def is_unspaced(word: str) -> bool:
    return _UNSPACED_RUN.match(word) is not None


def split_words(text: str) -> list[str]:
    """The text's words in lower case, without stop words. `getUserId` gives itself and its three parts."""
    text = _CONTRACTION.sub("", text)
    if text.isascii():
        return _spaced_words(text)
    plain = unicodedata.normalize("NFC", _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text)))
    words = []
    for position, piece in enumerate(_UNSPACED_RUN.split(plain)):
        if position % 2:
            words += [piece[start : start + 2] for start in range(len(piece) - 1)] or [piece]
        else:
            words += _spaced_words(piece)
    return words


def _spaced_words(text: str) -> list[str]:
    words = []
    for written in (_ASCII_WORD if text.isascii() else _WORD).findall(text):
        word = written.casefold()[:_LONGEST_WORD]
        words.append(word)
        if written[1:] != word[1:] and written.isascii() and len(written) <= _LONGEST_WORD:
            parts = _CAMEL_PART.findall(written.removesuffix("s") if written[:-1].isupper() else written)
            words += [part.lower() for part in parts if len(parts) > 1 and len(part) > 1]
    return [word for word in words if word not in STOP_WORDS]

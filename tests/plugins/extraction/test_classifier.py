import numpy as np
import pytest

from hookd_plugins.extraction.classifier import _HOPELESS, MODEL, shipped_classifier
from hookd_plugins.extraction.encoder import MAX_TOKENS, Vocabulary, encode
from hookd_plugins.extraction.statements import LIKELY


@pytest.fixture(scope="module")
def vocabulary():
    return Vocabulary((MODEL / "vocabulary.txt").read_text(encoding="utf-8").split())


def test_the_model_is_small_enough_to_ship():
    assert sum(path.stat().st_size for path in MODEL.iterdir()) < 25_000_000


def test_a_text_has_the_same_vector_in_any_company(vocabulary):
    floats = dict(np.load(MODEL / "floats.npz"))
    texts = [vocabulary.tokens("very " * (4 * number) + "tidy") for number in range(14)]
    together = encode(MODEL, floats, texts)
    for number in (0, 13):
        np.testing.assert_allclose(encode(MODEL, floats, [texts[number]])[0], together[number], atol=1e-4)


def test_the_rest_of_the_prompt_and_the_reply_bear_on_the_score():
    judge, sentence = shipped_classifier().judge, "Don't touch the generated files."
    alone = judge([sentence])[0].lasting
    assert judge([sentence, "Fix the footer."])[0].lasting != pytest.approx(alone, rel=1e-3)
    assert judge([sentence], "I rewrote the tests.")[0].lasting != pytest.approx(alone, rel=1e-3)


def test_no_reply_could_have_lifted_a_sentence_that_is_judged_without_it(vocabulary):
    floats = dict(np.load(MODEL / "floats.npz"))
    replies = ["Which do you prefer?", "All 14 tests pass.", "You're right, I was wrong.", "Shall I always use tabs?"]
    vectors = encode(MODEL, floats, [vocabulary.tokens(reply) for reply in replies])
    sway = vectors @ floats["context"][vectors.shape[1] : -1]
    assert _HOPELESS + 2 * abs(sway).max() < np.log(LIKELY / (1 - LIKELY))


def test_a_slip_reads_as_the_word_and_a_name_stays(vocabulary):
    assert vocabulary.tokens("Alwyas raed it, nevr guess") == vocabulary.tokens("always read it, never guess")
    assert vocabulary.tokens("nevr.py") != vocabulary.tokens("never.py")


def test_a_long_sentence_keeps_its_end(vocabulary):
    tokens = vocabulary.tokens("word " * 200 + "right?")
    assert len(tokens) == MAX_TOKENS
    assert tokens[-3:] == vocabulary.tokens("right?")[-3:]


def test_other_plugins_can_ask_what_would_be_kept(hookd):
    hookd.load("extraction")
    texts = ["Never commit to main.", "Don't write any code yet."]
    assert hookd.ctx.ask("extraction.keeps", texts=texts) == [True, False]

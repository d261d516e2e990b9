import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from hookd import topic_words
from hookd_plugins.compaction.continuation import subject_to_continue

BARE = """continue | Continue. | CONTINUE!! | contnue | pls continue | keep going | go on | carry on | resume | proceed
    | ok, let's keep working on it | Can you pick up where Claude left off? | continue where we left off | finish it
    | Claude hit its usage limit, please take over | pick it back up | where were we? | what was I working on?
    | continue the previous task | finish what you started | continue from the last session | resume work
    | finish the rest of the work | Continue, and then add a changelog entry | I ran out of tokens. Carry on.
    | 继续 | 请继续吧 | 続けてください | 계속해줘 | mach weiter | continúa por favor | продолжай | what's left?
    | Claude ran into its weekly cap, continue | keep going until everything is green | continue fixing the bug
    | go ahead"""
NEW = """Write a haiku about autumn | Add a Continue button to the checkout | why does the loop continue after an error?
    | continuous integration is red | hello | yes | What does `continue` do in bash? | continue_on_error is ignored
    | process the invoices | Explain how downloads resume | resume.pdf has a typo | completely rewrite the parser
    | Go ahead and write a haiku"""


@pytest.mark.parametrize("prompt", [prompt.strip() for prompt in BARE.split("|")])
def test_a_bare_request_to_carry_on(prompt):
    assert subject_to_continue(prompt) == frozenset()


@pytest.mark.parametrize("prompt", [prompt.strip() for prompt in NEW.split("|")])
def test_a_new_task(prompt):
    assert subject_to_continue(prompt) is None


@pytest.mark.parametrize(
    ("prompt", "subject"),
    [
        ("continue with the coupon refactor", "coupon"),
        ("Make the player remember where I left off", "player remember"),
        ("Write a haiku. Keep going until it rhymes.", "haiku"),
        ("Finish the migration, please", "migration"),
    ],
)
def test_a_request_may_name_its_subject(prompt, subject):
    assert subject_to_continue(prompt) == topic_words(subject)


@seed(1)
@settings(max_examples=60, deadline=None, database=None)
@given(st.text())
def test_what_follows_a_bare_request_changes_nothing(text):
    assert subject_to_continue(f"Continue. {text}") == frozenset()

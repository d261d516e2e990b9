"""Tell a prompt that asks something from one that gives an order."""

import re

from hookd import HostFacts, search_terms, topic_words

_LONGEST = 600  # characters. In a longer prompt a question is about what was pasted with it
_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_GAP = r"\b(?:[^.?!\n]|\.(?=\w)){0,60}\b"  # within a sentence, which the dot of a file's name does not end
_ASKS = re.compile(
    r"[?？؟][\s\"')!]*$|[吗呢]\W*$|(?:ですか|ますか|のか|っけ|かな|까|나요)\W*$"
    r"|^\W*(?:(?:and|but|so|ok|okay|hey|also)\W+)?"
    r"(?:why|what(?! i (?:want|need))|where|which|who|how|did|didn't|have we|was|were|when (?:did|was|were)"
    r"|is there a reason|(?:tell me|i wonder|any idea|do (?:we|you) know) (?:why|what|how|where))\b"
    r"|为什么|為什麼|为何|是什么|怎么(?:解决|修复|回事)|なぜ|どうして|(?:原因|理由)は(?:何|なに)|(?:^| )왜 "
)
# It is put as an order, and asks for no more than what happened.
_ASKS_WHAT_HAPPENED = re.compile(
    rf"\b(?:explain|find out|look up|check|forg[eo]t) (?:why|how|what){_GAP}(?:was|were|(?:we|i) \w+ed)\b"
)
# An order, however politely it is put.
_ORDERS = re.compile(
    r"^\W*(?:(?:and|but|so|ok|okay|now|also|yes|yeah|then|great|please)\W+)*"
    r"(?:(?:can|could|would|will|shall) (?:you|we|u)\b(?! (?:please )?(?:remind|remember|recall|tell|explain))"
    r"|how about\b|why (?:don't (?:you|we)|not)\b|what if (?:you|we)\b)"
)
_RECALLS = re.compile(
    r"\b(?:did(?:n't)? (?:we|i)|have(?:n't)? (?:we|i)|had we|last (?:time|week|month|session)|the other day"
    rf"|(?:seen|saw|hit|had|met|fixed|solved|tried|done|happened){_GAP}(?:before|earlier|previously)"
    r"|(?:previous|earlier|past) (?:session|conversation|chat)|remind me|(?:you|u) (?:remember|recall)"
    r"|remember (?:when|how|why)|(?:is|are) back|(?:happening|failing|broken|(?:is|are) \w+) again"
    r"|same (?:error|problem|bug|issue|failure) as (?:before|yesterday))\b"
    r"|っけ|前回|上次|지난번|예전에"
    r"|(?:^|[\s，。、]|我们|我|你)(?:以前|之前)"  # after any other word it is the "before" of "before you commit"
)
_AT_HAND = re.compile(r"\b(?:this|these|those|here|now|you|your|u)\b|これ|この|ここ|这")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][A-Za-z]{2,}")
_DATES = frozenset(
    """monday tuesday wednesday thursday friday saturday sunday
    january february march april may june july august september october november december""".split()  # noqa: SIM905
)
# A question about any project may have these.
_OF_ANY_WORK = """solve cause reason problem issue bug error failure test suite build run code file change add remove
    drop use decide happen time"""


def question_in(prompt: str) -> str:
    """What to search for; empty if the prompt asks nothing."""
    if len(prompt) > _LONGEST:
        lines = prompt.strip().split("\n")
        return next((line for line in (lines[0], lines[-1]) if len(line) <= _LONGEST and recalls(line)), "")
    sentences = _SENTENCE.split(_plain(prompt))
    asks = any(_ASKS.search(sentence) and not _ORDERS.match(sentence) for sentence in sentences)
    return prompt if asks or _ASKS_WHAT_HAPPENED.search(_plain(prompt)) or recalls(prompt) else ""


def recalls(text: str) -> bool:
    """Whether it points to earlier work in so many words."""
    return bool(_RECALLS.search(_plain(text)))


def is_about_the_present(text: str) -> bool:
    """As "why is this failing now?" is."""
    return bool(_AT_HAND.search(_plain(text)))


def names_in(question: str) -> set[str]:
    """What it calls by name, as "Android" in "How did we fix the Android build?"."""
    agents = " ".join(host.title for host in HostFacts.all()).lower().split()
    return {name.lower() for name in _NAME.findall(question)} - _DATES - set(agents)


def shares_no_subject(question: str, text: str) -> bool:
    """True of "How did we fix the payment test?" and "I fixed the login test"."""
    subject = topic_words(question) - topic_words(_OF_ANY_WORK)
    return bool(subject) and question.isascii() and subject.isdisjoint(search_terms(text))


def _plain(text: str) -> str:
    return text.lower().replace("’", "'")

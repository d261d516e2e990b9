"""From one message to the lasting statements in it, with no model call."""

import math
import re
from typing import NamedTuple

import msgspec

from . import cues, references
from .classifier import Classifier, Verdict, shipped_classifier
from .sentences import Sentence, split_sentences


class _Bars(NamedTuple):
    """The probabilities from which a sentence is kept, and from which it is active."""

    candidate: float
    active: float


_GENERAL = _Bars(0.25, 0.25)
_SETUP = _Bars(0.5, 0.6)
_PLAIN = _Bars(0.55, 0.76)
_DIRECTIVE = _Bars(0.72, 0.93)
_OTHER = _Bars(0.72, math.inf)
_ABOUT_THE_WORK = _Bars(0.8, math.inf)

MAX_STATEMENTS = 12
MAX_SENTENCE = 600  # characters, unless the user asks for it to be remembered
LONG_MESSAGE = 15  # sentences; a longer message is a brief for one task, or a paste
_SHORT_RULE = 18  # words
_SHORT_FACT = 12
_SHORT_ENTRY = 5
_FRAGMENT = 3
_LISTED = 0.1  # enough for an entry under a line such as "Our conventions:"
_ASSISTANT_KEEP = 0.3  # its wording has passed a stricter test by then
_MAX_FROM_ASSISTANT = 2
_RULE_TYPES = ("preference", "pattern", "correction")

_REACTION = re.compile(
    r"(?:(?:(?:no+|nope|nah)(?: no+| man| dude)*|wrong|wait|again|ugh|y|yes|yeah|yep|yup|sure|agreed|right|fine"
    r"|actually|honestly|(?:that's|that is|you're) (?:simply |just )?(?:wrong|not right|not true|incorrect)|not quite"
    r"|that's not it|i changed my mind|for the record"
    r"|as i said(?: before)?|i (?:already )?told you(?: already| before)?)(?:[,.!:…]+| [-—]) +"
    r"|(?:actually|honestly|yeah|nope|nah) |no (?=(?:the|that'?s|it'?s|we|you|i)\b))+",
    re.IGNORECASE,
)
_REMEMBER_IT = re.compile(r"(?:please )?remember (?:that|this|it)[.!]*", re.IGNORECASE)
_SIGN_OFF = re.compile(r"(?:,? (?:please|pls|thx|lol|btw)|, (?:thanks|ok))[.!]*$|[,:]$", re.IGNORECASE)
_RULE_LIST = re.compile(r"(?i)\b(?:rules|conventions|preferences|guidelines|keep in mind|from now on|going forward)\b")
_TRAILING_REQUEST = re.compile(
    r"(?:,? so|,|;| -) (?:please )?(?:fix|add|update|rename|change|remove|redo|adjust|amend|move|check|revert) "
    r"(?:it|that|this|those|these|them)\b[^,;]{0,40}$",
    re.IGNORECASE,
)
_ASSISTANT_CHOICE = re.compile(r"(?:I|We)('ve| have)?(?= (?:chose|chosen|decided|went with|opted|settled on|picked)\b)")
_NOT_FOR_THE_ASSISTANT = re.compile(
    r"\b(?:always|never|should|must|shall|don't|do not|remember|prefers?|you|your|user (?:wants|likes)|from now on"
    r"|still|currently|new|will|would|could|if)\b|\b(?:I|we)'ll\b|:$",
    re.IGNORECASE,
)


class Statement(msgspec.Struct, frozen=True):
    text: str
    type: str
    active: bool
    requested: bool = False  # the user asked for it to be remembered

    @property
    def status(self) -> str:
        return "active" if self.active else "candidate"


def from_user(
    message: str, response: str = "", refused: str = "", classifier: Classifier | None = None
) -> list[Statement]:
    """What lasts of a message, typed after the assistant's `response` or to turn down the tool call `refused`."""
    classifier = classifier or shipped_classifier()
    sentences = _with_lists_joined(split_sentences(message))
    found: list[Statement] = []
    before: Sentence | None = None
    before_was_kept = False
    for number, sentence in enumerate(sentences):
        follows_rebuke = number > 0 and _is_rebuke(sentences[number - 1].text)
        statement = _judge(sentence, classifier, len(sentences) > LONG_MESSAGE, follows_rebuke)
        text = _tidy(sentence.text)
        if before and _REMEMBER_IT.fullmatch(text):
            text = found.pop().text if before_was_kept else _tidy(before.text)
            found.append(statement := _requested(text, classifier))
        elif before and before_was_kept and _continues(sentence, before, statement):
            last, active = found.pop(), bool(statement and statement.active)
            joined = f"{last.text}{'' if last.text[-1] in '.!' else '.'} {text}"
            found.append(statement := msgspec.structs.replace(last, text=joined, active=last.active or active))
        elif statement and (statement := _standing_alone(statement, before, response, refused)):
            found.append(statement)
        if statement or references.content_words(text):
            before, before_was_kept = sentence, statement is not None
    if not found and sentences and (answer := _bare_answer(sentences[0].text, response)):
        found.append(answer)
    distinct = list({statement.text.casefold(): statement for statement in found}.values())
    surest = sorted(distinct, key=lambda statement: (not statement.requested, not statement.active))[:MAX_STATEMENTS]
    return [statement for statement in distinct if statement in surest]


def from_assistant(response: str) -> list[Statement]:
    """Facts and choices in the assistant's closing words. They are candidates, and never worded as a rule."""
    found: dict[str, Statement] = {}
    for sentence in split_sentences(response):
        text = _tidy(sentence.text)
        is_unclear = references.points_back(text) or len(references.content_words(text)) < 3 or len(text) > 300
        if is_unclear or cues.is_question(text) or cues.is_passing(text) or _NOT_FOR_THE_ASSISTANT.search(text):
            continue
        if choice := _ASSISTANT_CHOICE.match(text):
            found[text] = Statement(f"The agent{' has' if choice[1] else ''}{text[choice.end() :]}", "decision", False)
        elif cues.describes_setup(text) and shipped_classifier().judge(text).lasting >= _ASSISTANT_KEEP:
            found[text] = Statement(text, "fact", False)
    return list(found.values())[:_MAX_FROM_ASSISTANT]


def _with_lists_joined(sentences: list[Sentence]) -> list[Sentence]:
    """Make one sentence of "Never commit these:" and its short entries, which mean nothing apart."""
    joined: list[Sentence] = []
    opening = ""
    for sentence in sentences:
        is_entry = bool(opening) and sentence.lead_in.endswith(opening) and len(sentence.text.split()) <= _SHORT_ENTRY
        if is_entry:
            last = joined.pop()
            joined.append(last._replace(text=f"{last.text}{'' if last.text == opening else ','} {sentence.text}"))
            continue
        joined.append(sentence)
        lists_rules = _RULE_LIST.search(sentence.text) or cues.asked_to_remember(sentence.text) == ""
        is_rule = cues.is_explicit_rule(sentence.text) or cues.is_plain(sentence.text)
        opening = sentence.text if sentence.text.endswith(":") and is_rule and not lists_rules else ""
    return joined


def _is_rebuke(sentence: str) -> bool:
    """It only says that the assistant was wrong, so the right answer comes next."""
    return cues.is_correcting(sentence) and len(sentence.split()) <= _SHORT_ENTRY


def _judge(sentence: Sentence, classifier: Classifier, in_long_message: bool, follows_rebuke: bool) -> Statement | None:
    if (wanted := cues.asked_to_remember(sentence.text)) is not None:
        return _requested(wanted, classifier) if re.search(r"\w", wanted) else None
    text = cues.polite_rule(sentence.text)
    if len(text) > MAX_SENTENCE or cues.is_question(text) or cues.is_passing(f"{sentence.lead_in} {text}".strip()):
        return None
    if cues.is_foreign_rule(text):
        return Statement(text, "preference", not in_long_message)
    if text.endswith(":") and (_RULE_LIST.search(text) or not cues.is_explicit_rule(text)):
        return None  # what it introduces was pasted, or is judged by itself
    if cues.asked_to_remember(sentence.lead_in) is not None:
        return _requested(_tidy(text), classifier)
    verdict = classifier.judge(text)
    is_rule = cues.is_explicit_rule(text) or (bool(_RULE_LIST.search(sentence.lead_in)) and verdict.lasting >= _LISTED)
    bars = _bars(text, verdict, follows_rebuke)
    is_plain = verdict.lasting >= bars.active
    if not (is_rule or (is_plain if in_long_message else verdict.lasting >= bars.candidate)):
        return None
    active = (is_rule or (is_plain and not in_long_message)) and not cues.is_hedged(text)
    return Statement(_tidy(text), _type(_tidy(text), verdict, follows_rebuke or cues.is_correcting(text)), active)


def _bars(text: str, verdict: Verdict, follows_rebuke: bool) -> _Bars:
    """The plainer the wording, the less sure the classifier need be."""
    length = len(text.split())
    if cues.is_about_the_work(text):
        return _ABOUT_THE_WORK
    if cues.is_general(text):
        return _GENERAL
    if cues.describes_setup(text) and length <= _SHORT_FACT:
        return _SETUP
    if follows_rebuke or cues.is_plain(text):
        return _PLAIN
    is_short_rule = verdict.type in _RULE_TYPES and length <= _SHORT_RULE
    return _DIRECTIVE if is_short_rule or (verdict.type == "decision" and cues.is_directive(text)) else _OTHER


def _type(text: str, verdict: Verdict, is_correcting: bool = False) -> str:
    if named := cues.named_type(text):
        return named
    if is_correcting and verdict.type != "decision":
        return "correction"
    return "preference" if cues.is_standing_order(text) else verdict.type


def _requested(text: str, classifier: Classifier) -> Statement:
    verdict = classifier.judge(text)
    if verdict.lasting < _GENERAL.candidate:  # unlike any sentence that it learnt the types from
        verdict = Verdict(verdict.lasting, "preference" if cues.is_foreign_rule(text) else "fact")
    return Statement(text, _type(text, verdict), True, requested=True)


def _tidy(sentence: str) -> str:
    text = cues.without_opener(sentence)
    if reaction := _REACTION.match(text):
        text = cues.without_opener(text[reaction.end() :])
    return _TRAILING_REQUEST.sub("", _SIGN_OFF.sub("", text)).strip()


def _continues(sentence: Sentence, before: Sentence, statement: Statement | None) -> bool:
    text = _tidy(sentence.text)
    if sentence.paragraph != before.paragraph or cues.is_question(text) or (statement and statement.requested):
        return False
    is_fragment = len(text.split()) <= _FRAGMENT and not sentence.lead_in and not cues.is_explicit_rule(text)
    return references.gives_reason(text) or (statement is not None and (is_fragment or references.points_back(text)))


def _standing_alone(statement: Statement, before: Sentence | None, response: str, refused: str) -> Statement | None:
    """Add what the statement refers to. Where that is unknown, it is a candidate at most."""
    text, named = statement.text, references.content_words(statement.text)
    is_bare_choice = statement.type == "decision" and references.is_bare_choice(text)
    if (
        statement.requested
        or cues.is_foreign_rule(text)
        or (named and not is_bare_choice and not references.points_back(text))
    ):
        return statement
    if before and (not is_bare_choice or references.points_back(text)):
        is_sure = statement.active and cues.is_explicit_rule(text)  # the link itself is a guess
        return Statement(references.with_context(text, "about", _tidy(before.text)), statement.type, is_sure)
    if refused:
        return msgspec.structs.replace(statement, text=references.with_context(text, "on refusing", refused))
    if question := references.closing_question(response):
        if option := references.picked_option(text, response):
            return Statement(references.with_context(option, "in answer to", question), "decision", False)
        return msgspec.structs.replace(statement, text=references.with_context(text, "in answer to", question))
    if not named:
        return None
    is_clear = len(named) > 3 or (cues.is_explicit_rule(text) and not references.points_back(text))
    return msgspec.structs.replace(statement, active=statement.active and is_clear)


def _bare_answer(sentence: str, response: str) -> Statement | None:
    """A reply such as "Postgres" or "option B", which settles a choice that the assistant laid out."""
    answer = _tidy(sentence)
    if len(answer.split()) > 6 or cues.is_question(answer) or cues.is_passing(answer) or cues.is_hedged(answer):
        return None
    question = references.closing_question(response)
    if not references.offers_choice(question):
        return None
    named = set(references.content_words(answer))
    is_offered = named and named <= set(references.content_words(response[-3000:]))
    choice = references.picked_option(answer, response) or (answer if is_offered else "")
    return Statement(references.with_context(choice, "in answer to", question), "decision", False) if choice else None

"""What the speaker is responsible for."""

from collections.abc import Iterator

from hookd_plugins.profile.grammar.claim import Claim
from hookd_plugins.profile.grammar.lexicon import is_software, listed, one_of
from hookd_plugins.profile.grammar.speech import Sentence, cue

_IN_CHARGE = r"(?:responsible for|in charge of|accountable for|on call for|tasked with|on the hook for|on point for)"
_DUTY = cue(
    rf"(?:i am|and|and am)(?: now| the one| the person)?(?: who is)? {_IN_CHARGE}"
    r"|i am (?:the|a) (?:owner|maintainer|point person|go-to person|point of contact|dri|lead) (?:of|for|on)"
    r"|i am the (?:one|person) (?:who|that) (?:handles|manages|maintains|owns|runs|leads|looks after)"
    r"|my (?:main |primary )?(?:(?:job|role|duty) is to|responsibility is(?: to)?|responsibilities (?:are|include))"
    r"|i do(?= (?:the|all) (?:[^ ]+ ){1,4}for (?:our|my|the) (?:team|company|group) )"
    r"|it is my (?:job|responsibility|duty) to|(?:they )?put me in charge of|my team (?:owns|maintains)"
)
_NO_LONGER = cue(
    rf"i am (?:no longer|not) {_IN_CHARGE}|i (?:no longer|used to) (?:manage|lead|maintain|own|run|handle)"
)
_DOES = cue(
    r"(?:i|and)(?: now| do| help)? (?P<verb>manage|lead|oversee|supervise|maintain|coordinate|administer|mentor|coach"
    r"|head up|head|look after|take care of|care for(?= my )|handle|run|own|organi[sz]e"
    r"|(?:review|approve)(?= all )|(?:have )?(?:took|taken) over)"
    r"|i (?:am|have been)(?: now)? (?P<doing>managing|leading|overseeing|maintaining|looking after|taking over"
    r"|heading up|mentoring|supervising|coordinating)"
)
_IS_MINE = cue(
    r"(?:is|are)(?: now| all)? (?:my (?:responsibility|job|area)|mine|on me|my baby)"
    r"|(?:falls?|reports?) (?:to|on|under) me"
)
_DETERMINERS = one_of("a an the our my all own of both most")
_BLAME = one_of("bug mess outage mistake typo error crash failure regression")
_OF_ONESELF = one_of("life lifestyle stress weight diet pressure fine")
_PROGRAMS = one_of("app backend frontend service services pipeline program project stack system process")
_BELONGINGS = one_of("house home place land car truck boat book books album dvd movie game collection file folder lock")
_HABIT = one_of("when once before after how time whenever then")


def find_responsibilities(sentence: Sentence) -> Iterator[Claim]:
    def claim(first: int, start: int, end: int, ended: bool = False) -> Claim:
        return Claim("responsibility", sentence.said(start, end), first, start, end, ended=ended)

    for pattern in (_DUTY, _NO_LONGER):
        for first, after, _ in sentence.find(pattern):
            if sentence[first] != "and" or sentence.speaks_of_self(first):
                spans = (span for span in _duties(sentence, after) if sentence[span[1] - 1] not in _BLAME)
                yield from (claim(first, *span, ended=pattern is _NO_LONGER) for span in spans)
    for first, after, match in sentence.find(_DOES):
        # "I am a designer and run the guild", but not "I pulled and run the app".
        continued = sentence.speaks_of_self(first) and "am" in sentence.plain(first - 9, first).split()
        if (sentence[first] == "i" or continued) and sentence[first - 1] not in _HABIT:
            for start, end in _duties(sentence, after):
                if not _is_duty(sentence, match["verb"] or match["doing"], start, end):
                    break
                yield claim(first, start, end)
    for end, after, match in sentence.find(_IS_MINE):
        start = sentence.content_start(end, 4)
        start -= sentence.plain(start - 1, start + 1) == "on call"
        explicit = "responsibility" in match[0] or "report" in match[0]
        if (
            start < end
            and (explicit or sentence[end - 1] in listed("concerns"))
            and sentence.content_end(after, 1) == after
        ):
            yield claim(start, start, end)


def _is_duty(sentence: Sentence, verb: str, start: int, end: int) -> bool:
    """One also runs tests, owns a bicycle and handles an exception."""
    head, words = sentence[end - 1], set(sentence.plain(start, end).split())
    if words & _OF_ONESELF:
        return False
    if verb.endswith("over"):
        return sentence[start - 1] in ("the", "our") or head in listed("concerns")
    if verb == "own" and sentence[start - 1] in ("the", "our"):  # "the" marks a part of something shared
        return head not in _BLAME | _BELONGINGS
    if verb in ("run", "own", "head"):
        is_program = verb == "run" and (head in _PROGRAMS or sentence[end] in ("locally", "with", "again"))
        return head in listed("concerns") and not is_program
    where = set(sentence.plain(end, end + 4).split()) if sentence[end] in ("in", "with", "by", "using") else set()
    if any(map(is_software, where)):
        return False
    looked_after = verb in ("maintain", "lead", "oversee", "look after", "mentor", "supervise")
    return looked_after or not is_software(head) or head in listed("concerns")


def _duties(sentence: Sentence, after: int) -> Iterator[tuple[int, int]]:
    """The noun phrases of a list such as "the billing service and hiring"."""
    for number in range(3):
        start = sentence.skip(after, _DETERMINERS)
        end = sentence.content_end(start + (sentence.plain(start, start + 2) == "on call"), 4)
        if end <= start or (number and sentence[end] in one_of("is are was has the a it me to")):
            return
        takes_object = sentence[start].endswith("ing") or sentence[after - 1] == "to"
        if (sentence[end] == "of" and not number) or (takes_object and sentence[end] in ("the", "our", "all", "a")):
            end = sentence.extend(end, _DETERMINERS, 3)
        yield start, end
        if sentence[end] not in ("and", ",") or sentence[end + 1] in ("my", "i"):
            return
        after = sentence.skip(end, {"and", ","})

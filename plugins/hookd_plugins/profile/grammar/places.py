"""Where the speaker lives, and where they come from."""

from collections.abc import Iterator

from hookd_plugins.profile.grammar.calendar import CALENDAR_WORDS
from hookd_plugins.profile.grammar.claim import Claim
from hookd_plugins.profile.grammar.lexicon import is_content, is_rare, is_software, listed, one_of
from hookd_plugins.profile.grammar.speech import Sentence, cue

_WE = r"(?:(?:i|we) |^|(?<=and )|(?<=but )|(?<=, ))(?:now |do |both |all )?"
_HOME = cue(
    rf"{_WE}(?:am |are |have been )?(?:now )?(?:live|reside|living|residing|based|located|settled)"
    r"|(?:i|we) have (?:always )?lived|(?:i|we) (?:work|am working) (?:remotely from|remotely in|out of)"
    r"|(?:my|our) (?:home|house|apartment|flat|place|city) is|home (?:for me )?is|(?<=based )out of"
    r"|i (?:love|like|enjoy|hate) (?:living|it(?= here in ))"
    r"|(?:i|we) (?:bought|rent|have) an? (?:house|flat|apartment|home|farm|place|condo)(?= in )"
    r"|(?<=[tn] )my (?:home|house|apartment|flat)(?= in )|now (?:i|we) (?:am|are)(?= in )"
)
_MOVED = cue(rf"{_WE}(?:have )?(?:moved|relocated|emigrated|immigrated)(?: back| out| over| up| down| here)?")
_ORIGIN = cue(
    r"(?:(?:i|we) (?:am|are|come|hail|came(?: here| over)?|(?:moved|immigrated) here) |^|(?<=and )|(?<=but ))from"
    r"|i (?:grew up|was (?:born|raised|brought up))(?: and raised| and bred)?|my home ?town(?: is)?"
    r"|born and (?:raised|bred)|(?:^|(?<=and )|(?<=but ))(?:grew up|born)|i am a native of"
    r"|(?:me|us)(?: [^ ]+){0,3} here from"
)
_NAMED_BETWEEN = cue(r"i call(?= (?:[^ ]+ ){1,3}home )|i am an?(?= (?:[^ ]+ ){1,3}native )")
_PRESENT = cue(r"(?:i am|we are|(?<=[a-z] )being) (?:here |over |out |up |down )?in|(?<!are )here in")
_SETTLED = cue(r"(?:i|we) have been in(?= (?:[^ ]+ ){1,3}(?:since|all my life|for (?:[^ ]+ ){0,3}years?) )")
_AFTER_THE_PLACE = cue(r"born and (?:raised|bred)|native|is (?:my )?home|is where i (?:live|am from)|i love it here")
_INTRODUCED = cue(r"(?:i am|name is|this is) (?:[^ ]+ ){1,4}?(?=(?:from|based|living) )(?P<link>[^ ]+)")
_LEFT = cue(r"i (?:no longer|do not) live(?= in )|i (?:have )?moved (?:away from|out of)|i used to live(?= in )")
_LEADS_TO_PLACE = one_of(
    "in near outside of on at the a an out up down over here right now close by to back small little big tiny "
    "town city village farm suburb suburbs outskirts state coast house apartment flat sunny beautiful rainy rural "
    "our downtown alone called part middle heart center centre ranch island cold great"
)
_PREFIXES = one_of(
    "north south east west northern southern eastern western central upstate new san santa saint st fort port "
    "lake mount los las el upper lower"
)
_SUFFIXES = one_of("city beach springs falls county island valley bay park heights state")
_VISITING = one_of("for this until till today tomorrow next on visiting right at tonight")


def find_locations(sentence: Sentence) -> Iterator[Claim]:
    def claim(first: int, after: int, label: str, known_only: bool = False, ended: bool = False) -> Iterator[Claim]:
        # With its subject left out ("... and live in"), a statement is the speaker's only if they were the last named.
        if sentence[first] not in one_of("i we my our me us here now home being") and not sentence.speaks_of_self(
            first
        ):
            return
        if span := _place(sentence, after, known_only):
            yield Claim("location", sentence.said(*span), first, *span, label, ended=ended)

    for first, after, _ in sentence.find(_LEFT):
        yield from claim(first, after, "home", ended=True)
    for first, after, _ in sentence.find(_HOME):
        if sentence[after] == "with":  # "with my parents in Ohio"
            after = next((at for at in range(after, after + 6) if sentence[at] == "in"), after)
        yield from claim(first, after, "home")
    for first, after, _ in sentence.find(_MOVED):
        to = next((at for at in range(after, after + 5) if sentence[at] == "to"), after)
        if sentence[to] == "to" and (to == after or sentence[after] == "from"):
            yield from claim(first, to, "home", known_only=to > after)
    for first, after, _ in sentence.find(_ORIGIN):
        yield from claim(first, after, "origin", known_only=sentence[first] == "from")
    for first, after, match in sentence.find(_NAMED_BETWEEN):
        yield from claim(first, after, "home" if "call" in match[0] else "origin", known_only=True)
    for first, after, match in sentence.find(_INTRODUCED):
        if sentence[first + 2] in ("a", "an") or sentence[first + 2] in listed("names") or sentence[first] == "name":
            yield from claim(first, after, "origin" if match["link"] == "from" else "home", known_only=True)
    for first, after, _ in sentence.find(_SETTLED):
        yield from claim(first, after, "home", known_only=True)
    for end, _, match in sentence.find(_AFTER_THE_PLACE):  # an answer that opens with the place: "Texas, born and bred"
        start = sentence.opening
        if (known := _known_end(sentence, start)) and sentence.skip(known, {","}) == end:
            label = "origin" if match[0].startswith(("born", "native")) or "from" in match[0] else "home"
            yield Claim("location", sentence.said(start, known), start, start, known, label)
    for first, after, _ in sentence.find(_PRESENT):
        if sentence[first] == "being" and sentence[first - 1] not in one_of("love like enjoy easy hard nice great"):
            continue
        for found in claim(first, after, "home", known_only=True):
            if sentence[found.end] not in _VISITING and not is_content(sentence[found.end]):
                yield found


def _place(sentence: Sentence, after: int, known_only: bool) -> tuple[int, int] | None:
    """The span of the place that is named next, past words such as "a small town outside"."""
    for start in range(after, after + 9):
        if end := _place_end(sentence, start, known_only):
            wider = end + (sentence[end] == ",")  # "Portland, Oregon"
            return start, (sentence[wider + 1] != "is" and _known_end(sentence, wider)) or end
        if sentence[start] not in _LEADS_TO_PLACE and not (
            sentence[start] in _PREFIXES and sentence[start + 1] == "of"
        ):
            break
    return None


def _known_end(sentence: Sentence, start: int) -> int:
    return sentence.phrase_end(start, listed("places"))


def _place_end(sentence: Sentence, start: int, known_only: bool) -> int:
    def could_be(at: int) -> bool:
        word = sentence[at]
        proper = is_rare(word) or sentence.is_capitalised(at)
        return proper and word not in CALENDAR_WORDS and not is_software(word)

    core = sentence.skip(start, _PREFIXES, most=2)
    end = _known_end(sentence, start) or _known_end(sentence, core)
    if not end and sentence.plain(start - 1, start + 1) == "the us":
        end = start + 1
    if not end and not known_only:
        two_part = sentence[start] in _PREFIXES - {"new"} or sentence[core + 1] in _SUFFIXES - {"city", "state"}
        if could_be(core) and (sentence[start - 1] not in ("a", "an", "the") or sentence.is_capitalised(core)):
            end = core + 1 + could_be(core + 1)
        elif two_part and is_content(sentence[core]) and sentence[start - 1] == "in":
            end = core + 1
    if not end or sentence[end] in listed("software") | {"time", "region", "timezone", "'s"}:
        return 0
    return end + (sentence[end] in _SUFFIXES)

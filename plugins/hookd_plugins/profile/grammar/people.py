"""The speaker's name, and the people in their life."""

from collections.abc import Iterator

from hookd_plugins.profile.grammar.calendar import CALENDAR_WORDS
from hookd_plugins.profile.grammar.claim import Claim
from hookd_plugins.profile.grammar.lexicon import is_content, is_rare, is_software, listed, one_of
from hookd_plugins.profile.grammar.speech import Sentence, cue

_MY_NAME = cue(
    r"my (?P<part>first |full |real |last |nick ?|sur)?name(?: is| 's)?|(?:^|(?<=the )|(?<=hi )|(?<=hey ))name is"
)
_CALL_ME = cue(r"calls? me|i go by|i am (?:called|named|known as)|(?:refer to|address|knows?) me as")
_INVITED = one_of("can please friends everyone everybody people they")
_I_AM = cue(r"i am|(?:(?<=hi )|(?<=hey )|(?<=hello )|(?<=, )|^)(?:this|it) is(?: me)?")
_HERE = cue(r"(?:^|(?<=hi )|(?<=hey )|(?<=hello )|(?<=, )|(?<=it is ))[^ ]+ here|[^ ]+ (?:speaking|is (?:my|the) name)")
_GREETINGS = one_of("hi hey hello morning afternoon evening there everyone all folks")
_TITLES = {"dr", "mr", "mrs", "ms", "miss", "doctor", "professor"}
_NOT_NAMES = one_of(
    "spelled spelt wrong missing misspelled hard long short weird listed back anytime crazy lazy stupid old"
)
_PARTICLES = one_of("van von de der del da di al bin le")

_DESCRIBED = (
    r"(?:(?:older|younger|oldest|youngest|eldest|elder|little|big|baby|twin|best|good|close|dear|lovely|beautiful"
    r"|wonderful|new|late|ex|step|half|only|middle|teenage|grown|adult|young|small|business|line|direct|team|tech"
    r"|engineering|phd|old|years?|months?|\d\d?|[^ ]+-old|one|two|three|four|five|six|seven|eight|nine|ten) ){0,4}"
)
_MY = cue(rf"(?:my|our) {_DESCRIBED}[^ ]+")
_I_HAVE = cue(
    r"(?:i|we) (?:have got|have|got|had(?= a (?:baby|brother|sister|son|daughter) ))(?: an?)?(?: [^ ]+ for an?)?"
    r"|i am (?:an?|the) (?:[^ ]+ ){0,3}(?:mom|mum|mother|dad|father|parent) (?:of|to|with)"
    r"|i am (?:happily )?(?:married|divorced|single) with"
)
_COUNTED = cue(rf"(?:an? )?{_DESCRIBED}[^ ]+")
_BOUND_TO = cue(r"i (?:am |got )?(?:happily )?(?P<tie>married|engaged|report)(?: directly| in)?(?: to)?")
_ONLY_PEOPLE = one_of(
    "wife husband girlfriend boyfriend son daughter mom mum dad brother sister grandma grandpa mother father "
    "grandmother grandfather aunt uncle niece nephew cousin"
)
_NOT_A_PERSON = one_of("board company account app tongue service")
_PETS = one_of("dog dogs cat cats puppy puppies kitten kittens pet pets horse horses")
_NAMED = one_of("'s s name is named called , her his whose who")


def is_name(sentence: Sentence, at: int) -> bool:
    word = sentence[at]
    if word in listed("names"):
        return True
    return (
        (is_rare(word) or sentence.is_capitalised(at)) and word not in listed("places") and word not in CALENDAR_WORDS
    )


def _name_end(sentence: Sentence, start: int) -> int:
    """A name is taken to begin at `start`; family names may follow."""
    end = start + 1
    while end < start + 4 and (is_name(sentence, end) or (sentence[end] in _PARTICLES and is_name(sentence, end + 1))):
        end += 1
    # A last word that ends the sentence is a family name too, even if it is an everyday word: Baker, Stone.
    lone = end == start + 1 and is_content(sentence[end]) and sentence[end + 1] in ("", "and", "i", ",")
    return end + 1 if lone and not sentence[end].endswith(("ing", "ly", "ed")) else end


def find_names(sentence: Sentence) -> Iterator[Claim]:
    def claim(first: int, start: int, label: str = "name") -> Iterator[Claim]:
        end = _name_end(sentence, start)
        if sentence[end] != "'s" and sentence[end] not in listed("relations"):
            yield Claim("name", sentence.said(start, end), first, start, end, label)

    for first, after, match in sentence.find(_MY_NAME):
        start, stated = sentence.skip(after, _TITLES | {",", ":"}), match[0].endswith(("is ", "'s "))
        start += 2 if sentence[start] == "not" and sentence.plain(start + 2, start + 4) == "it is" else 0
        start += 2 if sentence.plain(start, start + 2) == "it is" else 0  # "my name is, um, it's Carlos"
        word, part = sentence[start], (match["part"] or "").strip()
        if match[0].startswith("name") and first > 1:
            continue
        plausible = (is_content(word) or word in ("will", "may")) and word not in _NOT_NAMES | listed("software")
        inflected = word.isdigit() or (word.endswith(("ing", "ed")) and len(word) > 4)
        if is_name(sentence, start) or (stated and plausible and not inflected):
            yield from claim(first, start, {"last": "family name", "sur": "family name"}.get(part, "name"))
    for first, after, _ in sentence.find(_CALL_ME):
        start = sentence.skip(after, _TITLES)
        initials = len(sentence[start]) == 2 and is_content(sentence[start]) and sentence[start].isalpha()
        before, word = {sentence[first - 1], sentence[first - 2]}, sentence[start]
        # A nickname may be any word: "everyone calls me bear", "they call me big Mike".
        stands_alone = not is_content(sentence[start + 1]) or sentence[start + 1] in listed("names")
        everyday = is_content(word) and word not in _NOT_NAMES | CALENDAR_WORDS and not _is_adjective(word)
        nickname = before & _INVITED and everyday and stands_alone and word not in listed("relations")
        if (is_name(sentence, start) or initials or nickname) and not before & {"not", "never", "stop"}:
            yield from claim(first - 2 if sentence[first - 1] == "can" else first, start, "called")
    for first, after, _ in sentence.find(_I_AM):
        start = sentence.skip(after, _TITLES)
        greeted = bool(_GREETINGS & {sentence[first - 1], sentence[first - 2]})
        introduced = greeted or sentence.plain(start + 1, start + 3) in ("by the", "nice to", "and i")
        known = sentence[start] in listed("names") and (
            greeted or sentence[first] == "i" or sentence[after - 1] == "me"
        )
        if sentence[start + 1] in ("with", "about", "of") and not greeted:
            continue  # "i am frank with people"
        if known or (introduced and is_name(sentence, start) and not _is_adjective(sentence[start])):
            yield from claim(first, start)
    for first, _, match in sentence.find(_HERE):
        if sentence[first] in listed("names") or (match[0].endswith("my name ") and is_rare(sentence[first])):
            yield Claim("name", sentence.said(first, first + 1), first, first, first + 1, "name")


def _is_adjective(word: str) -> bool:
    return len(word) > 5 and word.endswith(("ed", "ing", "ish", "ian", "can", "ese", "ful", "less", "ous", "ic", "ive"))


def find_relationships(sentence: Sentence) -> Iterator[Claim]:
    for first, after, _ in sentence.find(_MY):
        # "my baby" and "my twin" are swallowed as descriptions when no other relation follows.
        at = next((at for at in (after - 1, after - 2) if at > first and sentence[at] in listed("relations")), None)
        if at := at or _described_kin(sentence, first):
            yield from _relationship(sentence, first, at)
            second = _counted(sentence, at + 2) if sentence[at + 1] == "and" else 0  # "my mom and dad"
            if second and sentence[second] in listed("relations") and sentence[at + 2] not in ("a", "an"):
                yield from _relationship(sentence, first, second)
    for first, after, _ in sentence.find(_I_HAVE):
        for _ in range(3):  # "two sons and a daughter"
            at = _counted(sentence, after)
            if sentence[at] in listed("relations") | {"boys", "girls", "boy", "girl"}:
                yield from _relationship(sentence, first, at)
            elif sentence[at] not in _PETS:
                break
            after = sentence.skip(at + 1, {"and", ","})
    for first, after, match in sentence.find(_BOUND_TO):
        if match[0].endswith(" to ") and is_name(sentence, after):
            relation = {"report": "manager", "married": "married to", "engaged": "engaged to"}[match["tie"]]
            yield Claim(
                "relationship", f"{relation} {sentence.said(after, after + 1)}", first, after, after + 1, relation
            )


def _counted(sentence: Sentence, start: int) -> int:
    """Where the noun stands in a phrase such as "two older brothers"."""
    counted = _COUNTED.match(f"{sentence.plain(start, start + 7)} ")
    return start + counted[0].count(" ") - 1 if counted else start


def _described_kin(sentence: Sentence, my: int) -> int | None:
    """Any words may describe a wife, unlike a manager, who may be a package manager."""
    start = sentence.skip(my + 1, {"very"})
    end = sentence.content_end(start, 3)
    if sentence.plain(start, start + 2) == "direct report":
        return start + 1
    kin = (at for at in range(start, end) if sentence[at] in _ONLY_PEOPLE and "'s" not in sentence.plain(my, at))
    return next(kin, None)


def _relationship(sentence: Sentence, first: int, at: int) -> Iterator[Claim]:
    start = at - 1 if sentence[at - 1] in ("best", "ex", "step", "half", "business", "team", "tech", "direct") else at
    end = at + 3 if sentence.plain(at + 1, at + 3) == "in law" else at + 1
    is_verb = sentence[end].endswith("s") and sentence[at] in _ONLY_PEOPLE  # "my wife tests games"
    if (is_software(sentence[end]) and not is_verb) or sentence[end] in _NOT_A_PERSON:
        return  # "my child process"
    addressed = not sentence[end] or sentence[end] in one_of("how what i you") or sentence[first - 1] in _GREETINGS
    if start == at and (sentence[at] == "lead" or (sentence[at] in ("friend", "buddy") and addressed)):
        return  # a sales lead; "thanks, my friend"
    subject = sentence[first - 2] if sentence[first - 1] in ("is", "are") else ""
    if subject in _PETS | {"you", "books", "music"} or subject in listed("concerns") or is_software(subject):
        return  # "my dog is my best friend"
    if sentence[at - 1] in ("old", "former", "previous") and sentence[at] in one_of("boss manager colleague coworker"):
        return
    relation = sentence.said(start, end)
    name_at = sentence.skip(end, _NAMED, most=5)
    between = sentence.plain(end, name_at)
    if between in ("", ",") or "name" in between or "called" in between:
        named = (is_name(sentence, name_at) and not sentence[at].endswith(("nts", "ids", "ren"))) or (
            "name" in between and is_content(sentence[name_at])
        )
    else:
        named = between == "is" and sentence[name_at] in listed("names")
    if not named:  # "anna is my sister", "anna she is my sister", "anna, my sister"
        name_at = next((n for n in range(first - 1, first - 5, -1) if sentence[n] not in ("is", "she", "he", ",")), -1)
        linked = sentence[first - 1] in ("is", ",") and sentence[end] != "'s"
        named = linked and (
            sentence[name_at] in listed("names") or (sentence[first - 1] == "is" and is_name(sentence, name_at))
        )
    if named:
        value = f"{relation} {sentence.said(name_at, name_at + 1)}"
        yield Claim("relationship", value, first, name_at, name_at + 1, relation.lower())
    else:
        yield Claim("relationship", relation, first, start, end, relation.lower())

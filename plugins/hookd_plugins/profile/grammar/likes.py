"""What the speaker likes, prefers and cannot stand."""

from collections.abc import Iterator

from hookd_plugins.profile.grammar.claim import Claim
from hookd_plugins.profile.grammar.lexicon import is_content, listed, one_of
from hookd_plugins.profile.grammar.speech import Sentence, cue

_FAN = r"(?:an? )?(?:big |huge |massive |much of a )?fan of"
_LIKES = cue(
    r"(?:i |^|(?<=and )|(?<=but ))(?:do |totally |quite |much |so |always |usually |have always |tend to |too |sure )?"
    r"(?P<verb>like|love|enjoy|prefer|adore|(?<=always )(?:loved|liked|preferred))"
    rf"|i am (?:{_FAN}|(?:very |big |super |so |more )?into|(?:very )?(?:fond of|keen on|partial to|passionate about"
    r"|obsessed with|crazy about|addicted to|big on)|a sucker for)|i swear by|i can not get enough of"
    r"|my (?:hobby|hobbies|passion|preference) (?:is|are|include)(?: for)?"
    r"|i (?:would (?:much )?rather (?:use|have)|always use)|(?<=my )(?:spare|free) time (?:, )?i(?! like| love| enjoy)"
)
_DISLIKES = cue(
    r"i (?:do not (?:much )?(?:like|enjoy|care for)|can not (?:stand|bear)|hate|dislike|detest|despise|loathe"
    rf"|am not {_FAN})"
)
_FAVOURITE_IS = cue(
    r"my (?:all time |absolute |very )?(?:favorites?|preferred|go-to)(?: (?!is |are )[^ ]+){0,4}?"
    r" (?:is|are|has to be|would be)|my [^ ]+ of choice is"
)
_IS_FAVOURITE = cue(
    r"(?:is|are) (?:one of )?my (?:all time |absolute )?(?:favorites?|passion|hobby|go-to|thing|jam)"
    r"|(?:is|are) (?:the best|great|awesome|amazing) (?:, )?i love (?:it|them)"
)
_PREFERS_THAT = cue(r"i prefer(?= not to (?!say ))|i (?:prefer|like) it(?: better)? when(?: you)?")
_CLAUSE_ENDS = one_of(", ; and but so because i please") | {""}
_ASKED_THEN_LOVED = cue(r"do you (?:like|enjoy)(?= (?:[^ ]+ ){1,4}i (?:love (?:it|them)|do|sure do) (?!not ))")
_KIND_OF_PERSON = cue(
    r"i am (?:more of )?an? (?:big |huge |avid )?(?P<thing>(?:[^ ]+ ){1,2}?)(?:fan|lover|person|buff|enthusiast)"
    r"|i am (?:an? )?(?:vegan|vegetarian|pescatarian)"
)
_LEADING = one_of("to a an the all some any kinds types sorts of being both most probably")
# Said of the work in hand, these are reactions and no lasting taste.
_PASSING = one_of(
    "idea ideas way sound look looks plan approach option suggestion change changes new second third version name "
    "result fix fact answer solution layout design say ask admit bother interrupt break job life things stuff thought"
)
# After these "like" is a filler: "i like totally forgot".
_PAST = one_of("totally completely accidentally ran forgot went made broke saw took wrote lost found left sent tried")
_CHARACTERS = one_of("good bad nice busy happy simple private shy real normal kind different big huge")
_LIGHT_VERBS = one_of(
    "go going listen listening hang hanging work working spend spending time staying stay waking wake"
)
_EMPTY_ALONE = one_of("doing trying having getting going making using seeing keep make use see try go take people")
_LINKS = one_of("to the a an with in on at out up for my of")
_JOINERS = one_of("and , or especially")
_AUXILIARIES = one_of("is are was has will would can")


def find_preferences(sentence: Sentence) -> Iterator[Claim]:
    def claim(first: int, start: int, end: int, label: str = "likes") -> Claim:
        return Claim("preference", sentence.said(start, end), first, start, end, label)

    for first, after, match in sentence.find(_LIKES):
        if _is_a_taste(sentence, first, after, match["verb"]):
            prefers = match["verb"] == "prefer" or "rather" in match[0] or match[0].endswith("use ")
            for start, end in _things(sentence, after, prefers):
                yield claim(first, start, end, "prefers" if prefers else "likes")
    for first, after, _ in sentence.find(_DISLIKES):
        verb = sentence.said(first + 1, after).removeprefix("am ")
        for start, end in _things(sentence, after):
            yield Claim("preference", f"{verb} {sentence.said(start, end)}", first, start, end, "dislikes")
    for first, after, _ in sentence.find(_FAVOURITE_IS):
        topic = sentence[after - 2]
        named = is_content(topic) and topic not in ("favorite", "favorites", "choice", "go-to")
        yield from (
            claim(first, *span, f"favourite {topic}" if named else "likes")
            for span in _things(sentence, after, general=True)
        )
    for first, after, _ in sentence.find(_PREFERS_THAT):
        ends = (at for at in range(after, after + 8) if sentence[at] in _CLAUSE_ENDS)
        if (end := next(ends, after + 8)) > after + 1:
            yield claim(first, after, end, "prefers")
    for first, after, _ in sentence.find(_ASKED_THEN_LOVED):
        yield from (claim(first, *span) for span in _things(sentence, after))
    for end, _, _ in sentence.find(_IS_FAVOURITE):
        if (start := sentence.content_start(end, 3)) < end and sentence[start - 1] not in ("this", "that", "your"):
            yield claim(start, start, end)
    for first, after, match in sentence.find(_KIND_OF_PERSON):
        words = (match["thing"] or "").split()
        if all(is_content(word) and word not in _CHARACTERS for word in words):
            yield claim(first, after - 1 - len(words), after, "is")


def _is_a_taste(sentence: Sentence, first: int, after: int, verb: str | None) -> bool:
    following = sentence[after]
    if verb == "like" and (following in _PAST or (following.endswith("ed") and len(following) > 5)):
        return False
    if following == "living" or (following == "being" and sentence[after + 1] in ("a", "an")):
        return False  # a home, or a job
    if sentence[first] not in (
        "like",
        "love",
        "enjoy",
        "prefer",
        "adore",
        "do",
        "so",
        "quite",
        "much",
        "always",
        "sure",
    ):
        return True
    # With no subject: "love hiking", "i am a nurse and enjoy hiking". "Enjoy the trip" and "prefer tabs" are orders.
    if first == 0:
        return verb == "love" and following.endswith("ing")
    return sentence.speaks_of_self(first) and (verb != "like" or following == "to")


def _is_general(sentence: Sentence, start: int, end: int) -> bool:
    return sentence[end - 1].endswith("s") or bool(listed("pastimes") & set(sentence.plain(start, end).split()))


def _things(sentence: Sentence, after: int, general: bool = False) -> Iterator[tuple[int, int]]:
    """The items of a list such as "to read and go hiking". With `general`, the cue itself shows a lasting taste."""
    for number in range(4):
        owned = sentence[after] == "my" and not number  # "i like my coffee black", but not "i love my dog"
        start = sentence.skip(after + owned, _LEADING)
        end = sentence.content_end(start, 4)
        head = sentence[end - 1]
        if end == start or sentence[start] in _PASSING or head in listed("relations") or head in ("idea", "approach"):
            return
        if sentence[start - 1] == "the" and not (general or _is_general(sentence, start, end)):
            return
        if owned and (end - start < 2 or sentence[after - 1] == "love"):
            return
        if number and (sentence[end] in _AUXILIARIES or sentence[start].endswith("ed")):
            return  # a new clause
        if sentence[end] in _AUXILIARIES:  # whose subject ends this run of words
            end = max(start + 1, end - 1)
        takes_object = sentence[start - 1] == "to" or sentence[start].endswith("ing")
        if head in _LIGHT_VERBS or sentence[end] == "of" or (takes_object and sentence[end] in ("the", "a", "my")):
            end = sentence.extend(end, _LINKS, 2)
        elif general and sentence[end] in ("over", "to"):
            end = sentence.extend(end, {"over", "to"}, 2)
        elif (
            sentence[start - 1] == "to" and end == start + 1 and sentence[end] in ("it", "that", "this", "them", "you")
        ):
            return  # "i like to keep it ..."
        if sentence.plain(start, end) in _EMPTY_ALONE:
            return
        yield start, end
        if sentence[end] not in _JOINERS or sentence[end + 1] in one_of("my love enjoy hate live work"):
            return
        after = sentence.skip(end, _JOINERS)

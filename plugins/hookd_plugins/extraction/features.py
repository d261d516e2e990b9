"""What the classifier sees of a sentence: its words, and the kinds of word in their order.

Names, paths and numbers are replaced by their kind, so that nothing learnt is tied to one project.
"""

import math
import re
from itertools import pairwise

from . import cues

_KINDS = {
    "TASK": "add fix update run check look read write create implement review explain show tell try test commit "
    "push merge rebase revert undo investigate find figure verify confirm refactor rename clean continue "
    "proceed start finish address tackle discuss see give list summarize draft debug rerun redo apply "
    "open search compare walk help dig take move work get do build delete remove bump convert extract "
    "split resume audit research talk "
    "install set configure connect migrate deploy replace enable disable generate send restart upgrade rewrite "
    "download publish change print",
    "ADOPT": "use keep stick store call treat prefer avoid default standardize switch drop name support allow require",
    "MUST": "should must shall ought shouldn't mustn't supposed meant",
    "NEED": "need needs want wants",
    "MAYBE": "maybe perhaps might probably guess wonder wondering seems seem seemed looks feels sounds unsure "
    "think could",
    "EVER": "always never ever whenever anytime everywhere nowhere every each any anything everything nothing",
    "ONLY": "only exactly solely unless except otherwise regardless",
    "NOT": "not no don't doesn't isn't aren't won't can't cannot nor without",
    "PAST": "was were did didn't had ran got tried made saw said went thought broke wrote found wasn't",
    "BE": "is are it's that's there's they're be",
    "VERBS": "has have uses goes lives runs belongs gets comes means owns stays takes returns contains handles "
    "stores supports requires depends holds wins overrides sends reads writes calls",
    "WE": "we we're we'll we've we'd our us",
    "I": "i i'm i've i'll i'd my me myself",
    "YOU": "you you're you've your yourself",
    "THIS": "this that these those it them here there",
    "THE": "the a an",
    "WHY": "because since cause so reason",
    "RATHER": "instead rather than over vs versus",
    "IF": "if when once until while",
    "NOW": "now still yet again today yesterday tomorrow next first then just already currently later last",
    "TROUBLE": "bug bugs error broken fails failed failing failure crash crashes hangs issue issues problem weird "
    "stuck slow",
    "WORK": "step phase item items task plan finding findings pr diff changes change comments doc section nit "
    "todo branch",
    "FINE": "ok okay yes yeah yep yup sure good great fine nice thanks perfect cool right",
    "ASK": "what why how where which who whether",
    "AT": "in on at to for from with of by into under through via per as",
    "AND": "and or but",
    "LETS": "let's lets",
}
_KIND_OF = {word: kind for kind, words in _KINDS.items() for word in words.split()}
_APOSTROPHES = {word.replace("'", ""): word for word in _KIND_OF if word.endswith(("n't", "t's", "'m", "'ve"))}
del _APOSTROPHES["its"]
_TOKEN = re.compile(r"""`[^`]{1,300}`|"[^"]{1,600}"|[@#~./-]{0,3}\w(?:[\w'/.*-]*\w)?|[,:;(]|\.\.\.""")


def words_of(sentence: str) -> list[str]:
    return [_normal(token) for token in _TOKEN.findall(cues.without_opener(sentence))]


def features_of(sentence: str) -> dict[str, float]:
    words = words_of(sentence)
    kinds = [_kind(word) for word in words]
    names = {*words, *(f"~{kind}" for kind in kinds)}
    names.update(f"{a} {b}" for a, b in pairwise(["^", *words, "$"]))
    names.update(f"~{a} {b}" for a, b in pairwise(["^", *kinds, "$"]))
    outline = ["^", *(b for a, b in pairwise(["^", *kinds]) if b != "THE" and not a == b == "w")]
    names.update(f"~{a} {b} {c}" for a, b, c in zip(outline, outline[1:], outline[2:], strict=False))
    features = dict.fromkeys(names, len(names) ** -0.25)
    features["=length"] = math.log(min(len(words), 24) + 1) / 2
    marks = {
        "plain": cues.is_plain,
        "rule": cues.is_explicit_rule,
        "hedged": cues.is_hedged,
        "complaint": cues.is_complaint,
    }
    features.update({f"={name}": 0.7 for name, holds in marks.items() if holds(sentence)})
    features.update({f"=first {kind}": 0.7 for kind in kinds[:1]})
    return features


def _normal(token: str) -> str:
    if token[0] == '"':
        return "QUOTE"
    if token[0] == "@":
        return "MENTION"
    if token.lstrip("#").replace("-", "").replace(".", "").isdigit():
        return "NUMBER"
    if token[0] in "`-~" or (token != "..." and re.search(r"[_/.]|[a-z][A-Z]", token)):
        return "CODE"
    return _APOSTROPHES.get(token.lower(), token.lower())


def _kind(word: str) -> str:
    if word in _KIND_OF:
        return _KIND_OF[word]
    if not word.islower():
        return word
    return next((f"-{ending}" for ending in ("ed", "ing", "ly") if len(word) > 4 and word.endswith(ending)), "w")

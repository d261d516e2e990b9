"""Wording that settles a sentence's fate whatever the classifier thinks: lasting, passing, or a question."""

import re

from .sentences import without_literals


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text.replace("\n    |", "|"), re.IGNORECASE)


_OPENER = re.compile(
    r"(?:(?:ok(?:ay)?|so|and|also|but|well|oh|ah|h+m+|u+h+m*|um+|alright|anyway|btw|fyi|hey|pls|please|plus|ps"
    r"|by the way|one more thing|cool|great|thanks|nice|perfect)(?:[,.!:…]+ ?| (?:[-—] )?))+",
    re.IGNORECASE,
)
_REMEMBER = _pattern(
    r"(?:(?:can|could|will) you (?:please )?|i (?:want|need) you to |just |always )?"
    r"(?:remember|memori[sz]e|keep in mind|bear in mind|make a note|note for (?:later|the future|next time))"
    r"(?: for (?:later|the future|next time|future sessions))?"
    r"(?: that\b[:,]?|(?: this)? ?[:,—]|(?: this)? -|(?= (?:we|our|i|my|to (?:always|never)|always|never)\b)) *"
    r"|(?:don't|do not|never) forget(?: that\b|:) *"
    r"|(?:recuerda que|lembre-se (?:de )?que|ricorda(?:ti)? che|(?:souviens-toi|rappelle-toi|retiens) que"
    r"|merke? dir[:,]?(?: dass)?|denk daran[:,](?: dass)?|запомни(?:те)?[:,]?(?: что)?|(?:hãy )?nhớ (?:rằng|là)) +"
    r"|(?:请|請)?(?:记住|記住)[:：，,]? *|覚えて(?:おいて)?(?:ください)?[:：、] *|기억해(?:줘)?[:,] *"
)
_PASSING = _pattern(
    r"""\b(?:for (?:now|today|the moment|the time being|a (?:sec|second|minute|moment|bit))|right now|at the moment
    |(?:just )?this (?:once|time)|temporarily|today|tonight|yesterday|this (?:morning|afternoon)|in the meantime
    |(?:for|in|during) this (?:one\b(?! \w)|(?:task|pr|change|commit|run|session|chat|conversation|turn|ticket|fix)\b)
    |por ahora|esta vez|por enquanto|pour l'instant|cette fois|per ora|vorerst|erstmal|diesmal|пока что|сейчас|tạm thời)\b
    |暂时|暫時|这次|今回|とりあえず|일단|이번"""
)
_ONWARDS = _pattern(
    r"""\b(?:from now on|from here on(?: out)?|going forward|in (?:the )?future,|in future\b|henceforth|as a (?:general )?rule
    |for future reference|next time,? (?:you|please|ask|use|run|don't))"""
)
_ASKS = _pattern(
    r"""(?:what|why|how|where|who|which)(?:'s| (?:is|are|was|were|do|does|did|would|should|can|could|about|if|not)(?:n't)?)\b
    |(?:is|are|was|does|did|can|could|would|should|shall|will|have|has)(?:n't)? (?:i|we|you|it|this|that|there|they|the)\b
    |do(?:n't)? (?:i|we|you|they)\b|i wonder\b"""
)
_POLITE = _pattern(r"(?:can|could|would|will) you (?:please )?(?=always |never |stop \w+ing |remember that )")
_HEDGE = _pattern(
    r"\b(?:maybe|perhaps|probably|might|not sure|i guess|i suppose|i wonder|what if|seems?|possibly|thinking (?:about|of))\b"
)
_REFUSAL = r"(?:(?:no+|nope|nah|wrong|actually|again|wait)\b[,.!:]* (?:- )?)"
_NO_RULE = r"(?! (?:mind|heard|seen|saw|got|had|been|said|knew|thought|happens|works|fails|the same|\w+[^e\W]ed)\b)"
_RULE = _pattern(
    rf"{_REFUSAL}?(?:(?:in|for) (?:this|our) (?:repo|project|codebase|team)\w*,? )?(?:please )?"
    r"(?:(?:(?:you |we )?(?:should |must |need to |have to )?|(?:make sure|be sure|remember) (?:to|you) |i want you to )"
    rf"""(?:always|never){_NO_RULE} \S|(?:don't|do not) ever \w
    |i (?:(?:really|much|generally|usually|always|strongly) )?prefer (?!(?:the|this|that|it|your|option)\b)
    |my preference is |we(?:'ve| have)? (?:decided|agreed|settled|standardi[sz]ed) (?:on|to|that|against|not)\b
    |decision: |(?:new |house )?rule: |(?:our|the) (?:convention|rule|policy) (?:here )?is\b)"""
)
_PLAIN = _pattern(
    rf"""^{_REFUSAL}?(?:stop \w+ing|(?:don't|do not|avoid|prefer) |use .{{1,80}}\b(?:not|instead of|rather than|never) )
    |^(?:no+|nope|nah|wrong|actually|that's (?:wrong|not))\b|\b(?:always|never|whenever|every time|any ?time|everywhere)\b
    |\bi(?:'d| would)? (?:really |much )?(?:prefer|rather|like|hate|dislike|don't (?:like|want)|can't stand)\b
    |\bwe(?:'re| are|'ll| will)? (?:only |all )?(?:use|using|don't|do not|aren't|won't|not|keep|going with|go with|sticking)\b
    |\blet'?s (?:go with|use|stick|standardi[sz]e)\b|\b(?:decided|supposed to|by design|on purpose|convention|must)\b
    |\b(?:this|our|the) (?:project|repo|codebase|team) (?:uses|is|has)\b|\b(?:belongs?|goes|go|lives?) (?:in|under)\b
    |, not \w|\binstead of\b|\brather than\b"""
)
# Plain rules in other languages, where the classifier knows no word. They must open the sentence, or nearly.
_FOREIGN_RULE = _pattern(
    r"""^(?:por favor,? |bitte |per favore,? |пожалуйста,? |hãy )?(?:(?:siempre|sempre|nunca|jamás|toujours|jamais|immer|niemals
    |nie|всегда|никогда|luôn|đừng bao giờ|không bao giờ|zawsze|nigdy|altijd|nooit|завжди|ніколи|her zaman|asla)
    |(?:usa|use|utiliza|utilise[sz]?|n'utilise[sz]?|verwende|benutze|nutze|schreibe?|antworte|responde|réponds|используй(?:те)?
    |пиши(?:те)?|gebruik) (?:bitte )?(?:siempre|sempre|toujours|jamais|immer|nie|niemals|всегда|altijd|nooit)
    |ne \w+ jamais|non \w+ mai|prefiero|prefiro|preferisco|je préfère|ich bevorzuge|я предпочитаю|wir verwenden|usamos
    |мы используем|a partir de (?:ahora|agora)|de ahora en adelante|désormais|à partir de maintenant|ab (?:jetzt|sofort)
    |d'ora in poi|отныне|từ (?:giờ|nay))[, ] ?\w
    |(?:总是|總是|始终|一律|永远|永遠)(?:要|不要|使用|用)|绝不|绝对不要|必须|必須|禁止|以后(?:都|请|不要|要)|从现在(?:开始|起)
    |(?:常に|必ず|今後は|絶対に|いつも).{1,80}(?:ください|こと|ないで|[しっ]て)[。.!！]?$
    |(?:항상|절대|반드시|앞으로).{1,80}(?:세요|줘|마|것|해|합니다)[.!]?$"""
)
_FOREIGN_TROUBLE = _pattern(
    r"\b(?:falla|falha|funciona|marche|funktioniert|падает|работает|bị|lỗi|error|erro|erreur|fehler)\b"
)


def without_opener(sentence: str) -> str:
    opener = _OPENER.match(sentence)
    return sentence[opener.end() :] if opener else sentence


def _core(sentence: str) -> str:
    return without_literals(without_opener(sentence))


def asked_to_remember(sentence: str) -> str | None:
    """What follows "remember that", or None if the sentence does not ask for that."""
    core = _core(sentence)
    asked = _REMEMBER.match(core)
    if not asked or (core.endswith("?") and not _POLITE.match(core)):
        return None
    return sentence[len(sentence) - len(core) + asked.end() :].rstrip("?")


def polite_rule(sentence: str) -> str:
    """The rule in "could you always ...?", which is no question. Other sentences come back as they are."""
    core = _core(sentence)
    polite = _POLITE.match(core)
    return sentence[len(sentence) - len(core) + polite.end() :].rstrip("?") if polite else sentence


def is_question(sentence: str) -> bool:
    core = _core(sentence)
    return bool(re.search(r"[?？][!)\"]*$|[吗嗎呢]$", core[-6:]) or _ASKS.match(core))


def is_passing(sentence: str) -> bool:
    core = _core(sentence)
    return bool(_PASSING.search(core)) and not _ONWARDS.search(core)


def is_hedged(sentence: str) -> bool:
    return bool(_HEDGE.search(_core(sentence)))


def is_explicit_rule(sentence: str) -> bool:
    """It says in so many words that it lasts."""
    core = _core(sentence)
    return bool(_RULE.match(core) or (_ONWARDS.search(core) and len(_ONWARDS.sub("", core).split()) >= 2))


def is_foreign_rule(sentence: str) -> bool:
    core = _core(sentence)
    return bool(_FOREIGN_RULE.search(core)) and not _FOREIGN_TROUBLE.search(core)


def is_plain(sentence: str) -> bool:
    """It has the form of a rule, a settled choice or a correction, which one-off requests can have too."""
    return bool(_PLAIN.search(_core(sentence)))

"""Wording that settles a sentence's fate whatever the classifier thinks: lasting, passing, or a question."""

import re

from .sentences import without_literals


def _any_of(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


_OPENER = _any_of(
    r"(?:(?:ok(?:ay)?|so|and|also|but|well|oh|ah|h+m+|u+h+m*|um+|alright|anyway|btw|fyi|hey|pls|please|plus|ps"
    r"|by the way|one (?:more|other|last) thing|just so you (?:know|have context)|heads up|for reference"
    r"|(?:important|note|nb|one thing|(?:some |for )?(?:context|background))(?=[:,])"
    r"|note that|hi(?: there| sir)?|hello|dude|meh|cool|great|thanks|nice|perfect)"
    r"(?:[,.!:…]+ ?| (?:[-—] )?))+"
)
_REMEMBER = _any_of(
    r"(?:(?:can|could|will) you (?:please )?|i (?:want|need) you to |just |always )?"
    r"(?:remember|memori[sz]e|keep in mind|bear in mind|make a note|note for (?:later|the future|next time)"
    r"|(?:save|add|commit) (?:this |that )?to (?:your )?memory)"
    r"(?: for (?:later|the future|next time|future sessions))?"
    r"(?: that\b[:,]?|(?: this)? ?[:,—]|(?: this)? -"
    r"|(?= (?:we|our|i|my|always|never)\b"
    r"| (?!(?:to|when|how|what|where|why|if)\b)[\w -]{1,40} (?:is|are|uses|runs) )) *",
    r"(?:don't|do not|never) forget(?: that\b|:) *",
    r"(?:recuerda que|lembre-se (?:de )?que|ricorda(?:ti)? che|(?:souviens-toi|rappelle-toi|retiens) que) ",
    r"(?:merke? dir|denk daran)[:,](?: dass)? |запомни(?:те)?[:,]?(?: что)? |(?:hãy )?nhớ (?:rằng|là) ",
    r"[请請]?[记記]住[:：，,]? *|覚えて(?:おいて)?(?:ください)?[:：、] *|기억해(?:줘)?[:,] *",
)
_TAG_QUESTION = re.compile(r",? (?:ok|okay|alright|got it|understood|will you|yeah|please)\?{1,3}$", re.IGNORECASE)
_PASSING = _any_of(
    r"\bfor (?:now|today|the moment|the time being|a (?:sec|second|minute|moment|bit))\b",
    r"\b(?:right now|at the moment|in the meantime|temporarily|today(?!'s)|tonight|this (?:once|morning|afternoon))\b",
    r"\bthis time\b(?! ?(?:zone|stamp|of))",
    r"\b(?:for|in|during) this (?:one(?! \w)|task|pr|change|commit|run|session|chat|conversation|turn|ticket|fix"
    r"|request)\b|^until [^,]{1,60},|\b(?:touch|change|modify|edit) anything(?: else)?\W*$",
    r"\b(?:por ahora|esta vez|por enquanto|pour l'instant|cette fois|per ora|vorerst|erstmal|diesmal)\b",
    r"\b(?:пока что|сейчас|tạm thời)\b|暂时|暫時|这次|今回|とりあえず|일단|이번",
)
_ONWARDS = _any_of(
    r"\b(?:from now on|from here on(?: out)?|going forward|henceforth|as a (?:general )?rule|for future reference)\b",
    r"^in (?:the )?future,? (?!we (?:may|might|could|will|can)|i (?:may|might))|^next time,? (?:you|please|ask|don't)",
)
_ASKS = _any_of(
    r"(?:what|why|how|where|who|which)(?:'s| (?:is|are|was|were|do|does|did|would|should|can|about|if|not))\b",
    r"(?:is|are|was|does|did|can|could|would|should|shall|will|has)(?:n'?t)? "
    r"(?:i|we|you|it|this|that|there|they|the)\b",
    r"(?:do(?:n'?t)?|have) (?:i|we|you|they)\b|i wonder\b",
)
_POLITE = _any_of(r"(?:can|could|would|will) you (?:please )?(?=always |never |stop \w+ing |remember that )")
_HEDGE = _any_of(
    r"\b(?:maybe|perhaps|probably|might|not sure|i guess|i suppose|i wonder|what if|seems?|possibly)\b",
    r"\b(?:thinking (?:about|of)|hypothetically|in theory)\b|^(?:suppose|imagine) ",
    r"\b(?:says|thinks|suggests|claims|suggested) (?:that )?(?:we|you|i) ",
)
# How people report what is wrong at present, which often reads like a rule: "it never saves", "we don't show it".
_COMPLAINT = _any_of(
    r"\b(?:even (?:when|after|with|though)|but (?:we|it|they) (?:don't|doesn't|isn't|aren't))\b",
    r"\bstill\b(?! (?:used|needed|required|supported)\b)",
    r"\b(?:not working|broken|crash(?:es|ed|ing)|hangs|(?:is|are|keeps) failing|the (?:bug|problem|issue) is)\b",
    r"\b(?:always (?:fails|times out|freezes|breaks|throws|errors)|never (?:works|loads|finishes|shows|responds))\b",
)
_WORK_ITEM = _any_of(r"\b(?:issue|item|finding|line|step|phase|task|pr)s? #?\d|\bas[- ]is\b")
_REFUSAL = r"(?:(?:no+|nope|nah|wrong|actually|again|wait)\b[,.!:]* (?:- )?)?"
_LEAD = rf"{_REFUSAL}(?:(?:in|for) (?:this|our) (?:repo|project|codebase|team)\w*,? )?(?:please )?"
_NO_COMMAND = r"(?:mind|heard|seen|saw|got|gets?|had|been|said|knew|thought|happens|works|fails|the same|\w+[^e\W]ed)\b"
_RULE = _any_of(
    rf"{_LEAD}(?:(?:you |we )?(?:should|must|need to|have to) |we |(?:make sure|be sure|remember) (?:to|you) "
    rf"|i want you to )?(?:always|never)(?! {_NO_COMMAND}| (?:actually|end up|see|hit)\b),? \S",
    rf"{_LEAD}(?:don'?t|do not) ever \w",
    rf"{_LEAD}i (?:(?:really|much|generally|usually|always) )?prefer (?!(?:the|this|that|it|your|option)\b)",
    rf"{_LEAD}(?:we|the team)(?:'ve| have| has)? (?:decided|agreed|settled|standardi[sz]ed) "
    r"(?:on|to|that|against|not)\b",
    rf"{_LEAD}we(?:'ve| have)? (?:chose|chosen|opted for) ",
    rf"{_LEAD}i(?:'ve| have)? (?:decided|settled) (?:on|against|to use) ",
    rf"{_LEAD}(?:stop|quit) using (?!(?:the|this|that|it|my|your|so)\b)\S",
    rf"{_LEAD}(?:we )?use [^\d\s]\S*,? (?:not|never) (?!(?:the|this|that)\b)\S+(?: here| in this \w+\W*)?$",
    r"(?:\S+ ){1,8}must (?:always|never) \w|(?:yes,? always|no,? never)[.!]*$",
    r"my preference is |the decision is |(?:decision|correction): |under no circumstances |"
    r"(?:new |house )?rule: |(?:our|the) (?:convention|rule|policy) (?:here )?is\b",
)
_PLAIN = _any_of(
    rf"^{_REFUSAL}(?:stop (?:\w+ing|with)|no more|don'?t|do not|avoid|prefer|every|each|all) ",
    r"^(?:no+|nope|nah|wrong|actually|that's (?:wrong|not))\b",
    r"\b(?:always|never)\b(?! mind| \w+[^s\W]s\b)",
    r"\b(?:whenever|every time|any ?time|everywhere|decided|supposed to|by design|on purpose|must)\b",
    r"\bi(?:'d| would)? (?:really |much )?(?:prefer|rather|like(?! (?:you )?to\b)|hate|dislike"
    r"|don'?t (?:like|want)|can'?t stand)\b",
    r"\bwe(?:'re| are|'ll| will)? (?:only |all )?(?:use|using|don'?t|do not|aren't|won't|not|keep|go(?:ing)? with)\b",
    r"\blet'?s (?:go with|use|stick|standardi[sz]e|not)\b|\b(?:sticking with|no longer|we (?:moved|switched))\b",
    r"\b(?:this|our|the) (?:project|repo|codebase|team) (?:uses|is|has)\b|\b(?:belongs?|goes|go|lives?) (?:in|under)\b",
    r", not \w|\binstead of\b|\brather than\b",
    r"\b(?:in|for|across|throughout) (?:this|our) (?:repo|project|codebase|team)|\bwe(?:'re| are) (?:on|dropping)\b",
    r"^(?:going with|no \w+s) |^\S+(?: \S+)? it is\b|\b(?:we (?:picked|went with)|final (?:answer|decision))\b",
)
_NO_PARTICULAR = r"(?!(?:the|this|that|these|those|it|them|a|an|my|your|so|to|you|how|what|where|any\w+|more)\b)\S"
# Said of a kind of thing, as in "don't add comments", where a request names one thing: "don't add the comment".
_GENERAL = _any_of(
    rf"{_LEAD}(?:don'?t|do not) (?:use|add|write|put|leave|include|create|commit|hardcode|mock) {_NO_PARTICULAR}",
    rf"{_LEAD}(?:(?:stop|quit) \w+ing|only use|(?:write|keep|name|format) all) {_NO_PARTICULAR}",
    rf"{_LEAD}i(?:'d| would)? (?:really )?(?:hate|dislike|can'?t stand|(?<!d )like) {_NO_PARTICULAR}",
    rf"{_LEAD}(?:we follow|we(?:'re| are) (?:migrating|switching|moving) (?:from|to)) {_NO_PARTICULAR}",
    rf"{_LEAD}(?:keep \w+s (?:under|short|small|below)|i(?:'d| would) prefer (?:it )?(?:if|that) you) ?",
    # A ban that is lifted has to reach memory, or the ban would stand.
    rf"{_LEAD}(?!(?:it|that|this|they)\b)[^,]{{2,60}} (?:is|are) "
    r"(?:now (?:allowed|permitted)\b|(?:allowed|permitted)\b[^,]{0,40} (?:now|again)\W*$)",
    r"this is an? (?:\S+ ){1,3}(?:project|repo|monorepo|codebase)\b|the way we (?:do|handle) ",
)
_ONE_OFF = _any_of(
    rf"{_LEAD}(?:rename|run|fix|move|change|delete|remove|update|open|check|revert) (?:the|this|that|it)\b"
    r"(?!.*\b(?:always|never|every|whenever|before|after)\b)"
)
# How a project's make-up is told: what it is built with, and where its parts are.
_SETUP = _any_of(
    r"\b(?<!\bit )(?:uses|requires|runs? (?:on|in|as|behind)|lives? (?:in|under|at|on)|listens on|depends on"
    r"|only (?:supports|accepts)|we (?:deploy|host|run|target|support|store)"
    r"|(?:is|are) (?:called|named|(?:stored|kept|defined|generated|configured|deployed|served|handled|loaded|built"
    r"|written|read|hosted|managed|located|owned) (?:in|by|from|on|to|with|under|at|as)))\b",
    r"^our (?:\S+ ){1,3}(?:is|are) |^the (?:default \w+|\w+ (?:limit|server|host|url|database|port|version)) is ",
)
# Wording that names its own type, the surest first.
_TYPE_WORDING = {
    "correction": _any_of(r"^(?:stop|quit) using |^use \S+,? not |^i (?:already )?told you\b|^correction:"),
    "pattern": _any_of(
        r"\b(?:our|the|by) (?:\w+ )?convention\b|^(?:in|for) (?:this|our) \w+,? we (?!use\b|are\b)",
        r"^(?:we follow|the way we) ",
    ),
    "decision": _any_of(
        r"^(?:we|i|the team)(?:'ve| have| has|'re| are|'ll| will)? "
        r"(?:decided|agreed|settled|chose|chosen|opted|picked|(?:go|going|went) with)\b",
        r"^(?:let'?s (?:go with|use|stick)|going with|decision:|the decision is) ",
    ),
    "preference": _any_of(r"^i(?:'d| would)? (?:\w+ly )?(?:prefer|rather|like|love|hate|dislike) |^my preference"),
}
_COMMAND = _any_of(r"(?:you (?:must|should) )?(?:always|never|under no circumstances)\b|no \w+s\b")
_DIRECTIVE = _any_of(r"\b(?:should(?:n't)?|let'?s|we(?:'ll|'re)?|only|just|no|not|use|keep|default|i)\b")
_CORRECTING = _any_of(
    r"(?:no+(?=[,.!:]| no\b| -|$)|nope|nah|wrong|incorrect|not quite|actually,"
    r"|(?:that'?s|that is|this is|you'?re) (?:wrong|not (?:right|true|correct|how)|incorrect|mistaken|outdated))(?!\w)"
)
# Plain rules in other languages, where the classifier knows no word.
_FOREIGN_ADVERB = r"siempre|sempre|nunca|jamás|toujours|jamais|immer|niemals|nie|всегда|никогда|altijd|nooit"
_FOREIGN_RULE = _any_of(
    r"^(?:por favor,? |bitte |per favore,? |пожалуйста,? |hãy )?"
    rf"(?:(?!nie )(?:{_FOREIGN_ADVERB})|luôn|(?:đừng|không) bao giờ|zawsze|nigdy|завжди|ніколи"
    r"|(?:usa|use|utiliza|(?:n')?utilise[sz]?|verwende|benutze|nutze|schreibe?|antworte|responde|réponds|gebruik"
    rf"|используй(?:те)?|пиши(?:те)?|отвечай(?:те)?) (?:bitte )?(?:{_FOREIGN_ADVERB})"
    r"|ne \w+ jamais|non \w+ mai|prefiero|prefiro|preferisco|je préfère|ich bevorzuge|я предпочитаю|her zaman|asla"
    r"|wir verwenden|usamos|мы используем|a partir de (?:ahora|agora)|de ahora en adelante|désormais"
    r"|à partir de maintenant|ab (?:jetzt|sofort)|d'ora in poi|отныне|từ (?:giờ|nay))[, ] ?\w",
    r"(?:总是|總是|始终|一律|永远|永遠)(?:要|不要|使用|用)|绝不|绝对不要|必须|必須|以后(?:都|请|不要|要)|从现在(?:开始|起)",
    r"(?:常に|必ず|今後は|絶対に|いつも).{1,80}(?:ください|こと|ないで|[しっ]て)[。.!！]?$",
    r"(?:항상|절대|반드시|앞으로).{1,80}(?:세요|줘|마|것|해)[.!]?$",
)
_FOREIGN_COMPLAINT = _any_of(
    r"\b(?:falla|falha|funciona|marche|funktioniert|noch|pas|падает|работает|bị|lỗi|error|erro|erreur|fehler)\b",
    r"这个|這個|修复|修復|报错|この|이거",
)


def without_opener(sentence: str) -> str:
    opener = _OPENER.match(sentence)
    return sentence[opener.end() :] if opener else sentence


def _core(sentence: str) -> str:
    return without_literals(without_opener(sentence))


def asked_to_remember(sentence: str) -> str | None:
    """What follows "remember that", or None if the sentence does not ask for that."""
    sentence = _TAG_QUESTION.sub(".", sentence)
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
    return bool(re.search(r"[?？][!)\"]*$|[吗嗎呢]$", core[-6:]) or _ASKS.match(core.removeprefix("then ")))


def is_passing(sentence: str) -> bool:
    core = _core(sentence)
    return bool(_PASSING.search(core)) and not _ONWARDS.search(core)


def is_hedged(sentence: str) -> bool:
    return bool(_HEDGE.search(_core(sentence)))


def is_complaint(sentence: str) -> bool:
    return bool(_COMPLAINT.search(_core(sentence)))


def is_about_the_work(sentence: str) -> bool:
    """It reports a fault, names a numbered item or asks for one edit, so it may not outlive the task."""
    return is_complaint(sentence) or bool(_WORK_ITEM.search(sentence) or _ONE_OFF.match(_core(sentence)))


def is_explicit_rule(sentence: str) -> bool:
    """It says in so many words that it lasts."""
    core = _core(sentence)
    return bool(_RULE.match(core) or (_ONWARDS.search(core) and len(_ONWARDS.sub("", core).split()) >= 2))


def is_directive(sentence: str) -> bool:
    """It says how things are to be, where a description only says how they are."""
    return bool(_DIRECTIVE.search(_core(sentence)))


def is_correcting(sentence: str) -> bool:
    return bool(_CORRECTING.match(_core(sentence)))


def is_general(sentence: str) -> bool:
    return bool(_GENERAL.match(_core(sentence)))


def is_standing_order(sentence: str) -> bool:
    return bool(_COMMAND.match(_core(sentence)))


def describes_setup(sentence: str) -> bool:
    return bool(_SETUP.search(_core(sentence)))


def named_type(sentence: str) -> str:
    """The type of memory that the wording itself gives, or ""."""
    core = _core(sentence)
    return next((kind for kind, wording in _TYPE_WORDING.items() if wording.search(core)), "")


def is_foreign_rule(sentence: str) -> bool:
    core = _core(sentence)
    return bool(_FOREIGN_RULE.search(core)) and not _FOREIGN_COMPLAINT.search(core)


def is_plain(sentence: str) -> bool:
    """It has the form of a rule, a settled choice or a correction, which one-off requests can have too."""
    return bool(_PLAIN.search(_core(sentence)))

"""Tags for a statement: the things that it names, and the topics that it touches."""

import re

MAX_TAGS = 6
_TOPICS = {
    "testing": r"tests?|testing|pytest|jest|vitest|mocks?|fixtures?|coverage|e2e",
    "git": r"git|commits?|committing|branch(?:es)?|rebase|merge|push|prs?|pull requests?",
    "database": r"databases?|db|sql\w*|postgres\w*|mysql|mongo\w*|migrations?|schema|orm",
    "dependencies": r"dependenc\w+|packages?|p?npm|yarn|pip|uv|poetry|lockfile",
    "deployment": r"deploy\w*|production|prod|staging|docker|kubernetes|terraform|releases?|ci",
    "style": r"comments?|naming|indent\w*|tabs|semicolons?|format(?:ter|ting)|lint\w*|emojis?|docstrings?",
    "api": r"apis?|endpoints?|graphql|grpc|webhooks?",
    "security": r"auth\w*n|auth|secrets?|passwords?|permissions?|credentials?",
    "config": r"config\w*|settings?|env",
    "errors": r"errors?|exceptions?|retry|retries",
    "logging": r"logs?|logging|logger",
    "docs": r"docs|documentation|readme|changelog",
    "ui": r"ui|css|components?|buttons?|layout",
}
_TOPIC = re.compile(r"\b(?:" + "|".join(f"(?P<{name}>{words})" for name, words in _TOPICS.items()) + r")\b", re.I)
_NAME = re.compile(
    r"`([\w./@-]{2,40})`|(?<![\w./-])(\w{1,30}[_./]\w[\w./-]{0,30}\w|[a-z]{1,20}[A-Z]\w{1,30})\b"
    r"|(?<=[a-z,] )([A-Z]{1,4}[a-z]{2}\w{0,30})"
    r"|\b(?:[Uu]se|uses|using|prefer|with|instead of|, not) ([a-z][\w-]{1,30})(?=[,.]|$| (?:for|in|not|over|instead)\b)"
)
_NO_NAME = re.compile(
    r"the|an?|it|that|this|them|th[eo]se|my|our|your|any|one|only|for|to|in|on|by|you|when|\w+ing|[\d.]+"
)


def tags_of(text: str) -> list[str]:
    text = re.sub(r"\[REDACTED:\w+\]", "", text)
    names = [found[found.lastindex or 0].lower() for found in _NAME.finditer(text)]
    topics = [found.lastgroup or "" for found in _TOPIC.finditer(text)]
    return list(dict.fromkeys([*(name for name in names if not _NO_NAME.fullmatch(name)), *topics]))[:MAX_TAGS]

"""Find secrets in text and put `[REDACTED:kind]` in their place.

Every event passes through here, so nothing scans the whole text with a slow pattern: a rule runs only where its
literal cue occurs, and vendor formats only inside long words. Text may be JSON-escaped, and stays valid JSON.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import Any, NamedTuple

Span = tuple[int, int, str]  # start, end, what to put there
MARK = "[REDACTED:"


class Vendor(NamedTuple):
    """A key format that is a secret wherever it stands. `example` is a prefix and a count of random characters."""

    kind: str
    pattern: str
    example: tuple[str, int]


class Phrase(NamedTuple):
    """A secret known by what precedes it. `pattern` follows `cue` in lower-cased text; its last group is the secret."""

    kind: str
    cue: str
    pattern: str
    example: str  # "{}" stands for the secret
    check: Callable[[str], bool] = bool


VENDORS = (
    Vendor("anthropic_key", r"sk-ant-[\w-]{10,}", ("sk-ant-api03-", 40)),
    Vendor("api_key", r"sk-[\w-]{16,}", ("sk-proj-", 40)),
    Vendor("stripe_key", r"(?:[sr]k_(?:live|test|prod)|whsec)_\w{10,}", ("sk_live_", 24)),
    Vendor("github_token", r"(?:gh[pousr]|github_pat)_\w{16,}", ("ghp_", 36)),
    Vendor("gitlab_token", r"gl(?:pat|ptt|rt|dt|cbt|oas)-[\w-]{16,}", ("glpat-", 20)),
    Vendor("aws_key", r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}(?![A-Za-z0-9])", ("AKIA", 16)),
    Vendor("google_key", r"(?:AIza|GOCSPX-|ya29\.)[\w-]{24,}(?:\.[\w-]{8,})*", ("AIza", 35)),
    Vendor("slack_token", r"x(?:ox[abcdeprs]|app)-[\w-]{10,}", ("xoxb-", 30)),
    Vendor("sendgrid_key", r"SG\.[\w-]{16,}\.[\w-]{16,}", ("SG.abcdefghij0123456789ab.", 43)),
    Vendor("telegram_token", r"(?:bot)?\d{8,10}:AA[\w-]{30,}", ("123456789:AA", 33)),
    Vendor("jwt", r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{4,}+\.[\w-]*(?:\.[\w-]{8,})*", ("eyJhbGciOiJIUzI1NiJ9.e30x.", 43)),
    Vendor("private_key", r"AGE-SECRET-KEY-1\w{40,}", ("AGE-SECRET-KEY-1", 58)),
    Vendor("token", r"(?:pypi-Ag|hv[sbr]\.|dp\.pt\.|ATATT3|PMAK-|tskey-|sntry[su]_|glsa_)[\w-]{20,}", ("pypi-Ag", 60)),
    Vendor(
        "token",
        r"(?:(?:npm|hf|gsk|r8|sbp|sk|ntn|nfp|pcsk|lin_api|do[opr]_v1|shp(?:at|ss|ca|pa)|sb_secret|secret)_|dapi"
        r"|(?:xai|pplx|nvapi|tvly|key)-)[A-Za-z0-9]{28,}[\w-]*",
        ("npm_", 36),
    ),
)

_QUOTE = r"""\\{0,7}["'`]"""
_WORD = r"""[^\s"'`\\]"""
_ARGUMENT = rf"""(?:{_QUOTE})?((?<=["'])[^\n"'\\]{{1,200}}+(?=\\{{0,7}}["'])|(?!-){_WORD}++)"""
_SAID = rf"""(?:{_QUOTE})?((?<=["'`])[^\n"'`\\]{{1,200}}+(?=\\{{0,7}}["'`])|{_WORD}{{0,200}}[^\s"'`\\.,;:)?])"""
_FOR = r"(?: (?:for|of|to|on)(?: [\w.@-]{1,40}+){1,4}?)?"
_IS = rf"(?:{_FOR}(?: (?:is|are|was|to|ist|est?|should be|will be)(?: now| still| just)?:?|:| -)|'s)? "
_DIGIT = re.compile(r"[0-9]")
_SWITCH = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[A-Z]{2}[a-z]|[a-z][A-Z]{2}")
_SAME_COMMAND = r"(?:(?:[^\n|;\\ ]|\\(?!n)){0,100}+ ){0,16}?"  # the words before an option


def _is_unlike_a_word(value: str) -> bool:
    letters = value.strip("*_")
    return len(letters) >= 4 and bool(re.search(r"\d|[!@#$%^&*]", letters)) and not _CODE.match(value)


def _is_random(value: str) -> bool:
    """Long, and switching between letters, capitals and digits more often than a name does."""
    if len(value) < 12 or (value.islower() and not _DIGIT.search(value)):
        return False
    return len(_SWITCH.findall(value, 0, 64)) >= 3


def _is_credential(value: str) -> bool:
    return len(value) >= 8 and (_is_unlike_a_word(value) or _is_random(value) or value.endswith("="))


def _is_said_password(value: str) -> bool:
    return _is_unlike_a_word(value) and not _TECHNICAL.fullmatch(value)


def _is_no_state(word: str) -> bool:
    return not _STATE.fullmatch(word)


PHRASES = (
    Phrase("password", "://", r"""[^\s:/"'\\\[]{0,128}:([^\s/"'\\]{1,256})@(?=[\w\[$<{])""", "postgres://app:{}@db/x"),
    Phrase("password", "://", r"""[\w.-]{1,64}:((?![\d$]|\w*[{])[^\s"'\\@]{1,64})@\w""", "mysql://app:a/{}@db/x"),
    Phrase("secret", "define(",
           rf"""{_QUOTE}\w{{0,40}}(?:password|secret|_key|salt|token){_QUOTE}, ?(?=\\*["']){_ARGUMENT}""",
           "define('DB_PASSWORD', '{}');"),
    Phrase("token", "://", r"([\w-]{20,256})@", "https://{}@example.com/repo.git", _is_random),
    Phrase("webhook", "hooks.slack.com/", r"\w{1,20}/([\w/]{20,})", "https://hooks.slack.com/services/T0/B0/{}"),
    Phrase("webhook", "/api/webhooks/", r"\d{10,24}/([\w-]{20,})", "https://discord.com/api/webhooks/1234567890/{}"),
    Phrase("token", "bearer ", r"([\w.~+/=-]*[\w=])", "use Bearer {} for it", _is_credential),
    Phrase(
        "token",
        "authorization",
        rf"(?:{_QUOTE})?\]? ?[:=,] ?(?:{_QUOTE})?(?:bearer|basic|token|bot|apikey) ([\w.~+/=:-]{{6,}})",
        "Authorization: Basic {}",
        lambda value: value.lower() not in ("header", "scheme", "authentication", "tokens"),
    ),
    Phrase("cookie", "cookie", rf"""(?:{_QUOTE})?: (?:{_QUOTE})?[\w.-]{{1,64}}=([^\n"'\\]{{8,}})""", "Cookie: id={}"),
    Phrase("token", "sig", r"(?<=[?&-]sig)(?:nature)?=([\w%+/=-]{16,})", "https://example.com/a?sv=1&sig={}"),
    Phrase("password", "curl ", rf"""{_SAME_COMMAND}(?:-u|--user) ?(?:{_QUOTE})?[\w.@-]{{1,99}}:({_WORD}+)""",
           "curl -s -u admin:{} https://example.com"),
    Phrase("password", "mysql", rf"\w{{0,8}}+ {_SAME_COMMAND}-p{_ARGUMENT}", "mysql -u root -p{} shop"),
    Phrase("password", "sshpass -p", rf" ?{_ARGUMENT}", "sshpass -p {} ssh host"),
    Phrase("password", " login ", rf"{_SAME_COMMAND}-p {_ARGUMENT}", "docker login -u me -p {}"),
    Phrase("password", "redis-cli ", rf"{_SAME_COMMAND}-a {_ARGUMENT}", "redis-cli -a {} ping"),
    Phrase("password", "identified by ", r"'([^'\n\\\"]{1,200})'", "CREATE USER app IDENTIFIED BY '{}';"),
    Phrase("password", "password", r" '([^'\s\\\"]{4,200})'", "ALTER ROLE app WITH PASSWORD '{}';"),
    Phrase("password", "password is ", rf"""{_QUOTE}(\w[^\n"'`\\]{{3,200}}){_QUOTE}""", 'the password is "{}"'),
    Phrase("password", "password>", r"([^<\s\\\"]{1,200})</", "<password>{}</password>"),
    Phrase("password", "pass", rf"(?:word|wd|phrase|code|wort|e){_IS}{_SAID}", "my password is {}.", _is_said_password),
    Phrase("password", "pw", rf"(?<![\w-]pw){_IS}{_SAID}", "the pw is {}", _is_said_password),
    Phrase("password", "use ", rf"{_SAID}(?:{_QUOTE})? (?:as|for) (?:the|my|your|a) (?:\w+ )?pass(?:word|phrase)\b",
           "use {} as the password", _is_said_password),
    Phrase("token", "use ", rf"{_SAID}(?:{_QUOTE})? (?:as|for) (?:the|my|your|a) (?:\w+ )?(?:key|token|secret)\b",
           "use {} as the API key", _is_random),
    Phrase("password", "cred", rf"(?:ential)?s{_IS}[\w.@-]{{1,64}}+(?::| ?/ ?){_SAID}", "the credentials are a / {}",
           _is_said_password),
    Phrase("password", "login", rf"(?: with|{_FOR}(?: is|:)) [\w.@-]{{1,64}}+(?::| / ){_SAID}", "login with me / {}",
           _is_said_password),
    Phrase("password", "my pass", r"(?:word|phrase) is ([a-z]{4,64})(?=[.,!]?(?:[\n\\\"]|$))", "my password is {}",
           _is_no_state),
    Phrase("token", "key", _IS + _SAID, "the API key for staging is {}", _is_random),
    Phrase("token", "token", _IS + _SAID, "use the token {} there", _is_random),
    Phrase("token", "secret", _IS + _SAID, "the signing secret is {}", _is_credential),
)  # fmt: skip

_NAME_CUES = ("pass", "pw", "secret", "token", "key", "auth", "credential", "salt")
_AFTER_CUE = re.compile(
    rf"(?P<rest>[\w-]{{0,40}}+)(?:(?P<closer>{_QUOTE})?\]?(?:: ?(?:str|string|&str)(?= ?=))?"
    r"(?P<sign>[ \t]{0,40}(?::=|=>|=(?!=)|:\*\* |\*\*:|:(?!:))[ \t]{0,40}"
    rf"|,?(?:\s|\\{{1,4}}n){{1,40}}+(?:{_QUOTE})?value(?:{_QUOTE})?[:=] ?)|(?P<space> ))"  # name: ..., value: ...
)
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_SECRET_NAME = re.compile(
    r"(?P<password>pass(?:word|wd|phrase|code)|(?<= )(?:pass|pwd?)|^pwd)$|(?:secret|credentials?|(?<=\w )(?:auth|salt)"
    r"|(?:api|access|secret|private|signing|encryption|master|license|account|auth|client) ?key(?: base| data)?"
    r"|(?:api|access|auth|refresh|bearer|session|bot|id|private) ?token|(?P<weak>token|\bkey|\bauth|authorization))$"
)
_HARMLESS_PART = re.compile(
    r"\b(?:public|pub|primary|foreign|sort|partition|cache|idempotency|page|next|max|min|is|has|use|show|require"
    r"|(?:file|path|dir|url|uri|id|name|env|var|type|count|len|length|limit|size|ttl|expiry|expires|header|field|label"
    r"|prefix|hash|mode|method|policy|ref|arn|stdin|command|cmd|regex|pattern|error|enabled|required)$)\b"
)
_QUOTED_VALUE = re.compile(rf"[bru]?({_QUOTE})((?:(?!\1)(?:\\.|[^\n\\]))*+)\1")
# In `"Password: ", "other"` the quote closes a string and opens none.
_BETWEEN_STRINGS = re.compile(r'^[,)\]}:;]\s*(?:$|\W)|^\s|(?<!\\)"[,:\]}]')
_BARE_VALUE = re.compile(r"""(?:[^\s"'`\\;&,]++|[;&,](?!\w{1,40}[= ]))++""")
_LONGEST_JUDGED = 120  # characters of an unquoted value; the rest of it goes with them
_REST_OF_WORD = re.compile(f"{_WORD}*")
_LINE_END = re.compile(r"[ \t]{0,40}(?:$|[\r\n#\"]|\\+[rn\"])")
_PLACEHOLDER = re.compile(
    r"\[REDACTED|\$[{(]|\$[A-Za-z_]+$|\$[A-Z][A-Z\d_]*$|[{<]|%[\w(]\w*[%)]|%s$|[*x.•…_-]+$"
    r"|your[\w -]*$|[~.]{0,2}/[a-z_./-]*$"
    r"|(?:true|false|null|nil|none|undefined|yes|no|on|off|str|string|bytes|int|bool|boolean|any|text|required"
    r"|optional|include|omit|same-origin|inherit|read|write|await|new|[|>][+-]?|[01])$",
    re.IGNORECASE,
)
_CODE = re.compile(r"[&*!@(\[]*[A-Za-z_](?:[\w.:?!>-]*+[(\[<]|[\w.:?!>-]*\.[A-Za-z_]+[!?]?$)|[&*!][a-z_]+$|[(\[]")
_TECHNICAL = re.compile(
    r"(?i)(?:sha|md|argon|pbkdf|base|utf|aes|oauth|v|x)-?\d+[a-z-]*|\d{1,3}[+-][\w-]*|\d+[a-z]{1,5}"
)
_STATE = re.compile(
    r"\w*(?:ed|ing)|wrong|(?:in)?correct|(?:in)?valid|empty|weak|strong|fine|right|gone|lost|safe|secure"
)
_FOREIGN_WORDS = ("ароль", "密码", "密碼", "パスワード", "비밀번호", "ontraseña")
_FOREIGN_CUES = (*_FOREIGN_WORDS, "ontrase", *(f"\\u{ord(word[1]):04x}" for word in _FOREIGN_WORDS[:-1]))
_FOREIGN_VERBS = ("是", "为", "は", "는", " es", " -", " —", "：", ":", "=")

_KEY_HEADER = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_BODY = re.compile(r'(?:[^"-]|-(?!----))*+-----END [A-Z0-9 ]{0,40}-----')
_KEY_LINE = re.compile(r".{0,80}?(?<!\\)([A-Za-z0-9+/=]{24,})", re.DOTALL)
_VARIABLE = re.compile(r"""[A-Z\d_]{3}(?<!_ID)=["']?$""")
_MIXED_CASE = re.compile(r"(?=.*[a-z])(?=.*[A-Z])[\w-]{24,}$")
# Ids, times and names, which are most of a transcript's long words.
_PLAIN_WORD = re.compile(r"[\da-fTZ.:-]+|[a-z][A-Za-z]{1,29}|[a-z]{3,12}(?:[_.][a-z\d]{1,9})+")
_SHORT_TEXT = 500
_MAX_PASSES = 4
_SHORTEST_VENDOR_KEY = b"w" * 17
_WORD_BYTES = bytes(ord("w") if chr(n).isalnum() or chr(n) in "_-.:" else ord(" ") for n in range(256))


def redact(text: str) -> str:
    """Return the text with each secret replaced by `[REDACTED:kind]`. Redacting twice changes nothing more."""
    if len(text) < 6:
        return text
    return _redact_short(text) if len(text) <= _SHORT_TEXT else _redact(text)


def _redact(text: str) -> str:
    # Taking one secret out can show another that overlapped it.
    for _ in range(_MAX_PASSES):
        text, before = _one_pass(text), text
        if text == before:
            break
    return text


def _one_pass(text: str) -> str:
    ascii_copy = text.encode("ascii", "replace")  # one byte a character, so positions hold even after lower()
    lowered = ascii_copy.lower().decode()
    spans = [*_vendor_keys(text, ascii_copy), *_private_keys(text), *_assignments(text, lowered), *_said(text, lowered)]
    if not spans:
        return text
    pieces, done = [], 0
    for start, end, mark in sorted(spans, key=lambda span: (span[0], -span[1])):
        if start >= done:
            pieces += [text[done:start], mark]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


_redact_short = lru_cache(1024)(_redact)  # keys, ids and paths come again with every event


def redact_value(value: Any, name: str = "") -> Any:
    """Return a redacted copy of JSON-like data. A value is also a secret by its key, as in `{"password": ...}`."""
    if isinstance(value, dict):
        return {redact(k) if isinstance(k, str) else k: redact_value(v, str(k)[-120:]) for k, v in value.items()}
    if isinstance(value, list | tuple):
        return [redact_value(item, name) for item in value]
    if isinstance(value, str):
        clean = redact(value)
        kind = _kind_by_name(name)
        return _mark(kind) if kind and clean == value and _is_literal_secret(kind, value) else clean
    if type(value) is int and value > 999 and _kind_by_name(name) == "password":
        return _mark("password")
    return value


def _mark(kind: str) -> str:
    return f"{MARK}{'token' if kind == 'weak' else kind}]"


@cache
def _vendor_pattern() -> re.Pattern[str]:
    formats = "|".join(f"({vendor.pattern})" for vendor in VENDORS)
    return re.compile(rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:{formats})", re.ASCII)


def _vendor_keys(text: str, ascii_copy: bytes) -> Iterator[Span]:
    words = ascii_copy.translate(_WORD_BYTES) + b" "
    end = 0
    while (start := words.find(_SHORTEST_VENDOR_KEY, end)) >= 0:
        end = words.find(b" ", start)
        if _PLAIN_WORD.fullmatch(text, start, end):
            continue
        for found in _vendor_pattern().finditer(text, start, end):
            vendor = VENDORS[(found.lastindex or 1) - 1]
            if vendor.kind != "api_key" or re.search(r"[\dA-Z]|[a-z]{16}", found[0]):  # "sk-" also begins CSS classes
                yield *found.span(), _mark(vendor.kind)
        # A variable of any name holds a secret if its value is long and random in both cases, unlike a hash or an id.
        if "=" in text[max(start - 2, 0) : start] and _VARIABLE.search(text, max(start - 8, 0), start):
            value = _MIXED_CASE.match(text, start, end)
            if value and _is_random(value[0]):
                yield start, value.end(), _mark("secret")


def _private_keys(text: str) -> Iterator[Span]:
    position = 0
    while header := _KEY_HEADER.search(text, position):
        position = header.end()
        if not _KEY_LINE.match(text, position):
            continue  # code that only names the header
        if body := _KEY_BODY.match(text, position):
            position = body.end()
            yield header.start(), position, _mark("private_key")
            continue
        while line := _KEY_LINE.match(text, position):  # cut short, or split over string literals
            position = line.end()
            yield *line.span(1), _mark("private_key")


@cache
def _phrase_pattern(cue: str, pattern: str) -> re.Pattern[str]:
    return re.compile(re.escape(cue) + pattern)


@cache
def _foreign_pattern() -> re.Pattern[str]:
    def either(words: tuple[str, ...]) -> str:
        escaped = (re.sub(r"[^ -~]", lambda char: rf"\\+u{ord(char[0]):04x}", word) for word in words)
        return "|".join([*words, *escaped])

    printable = r"[!#-&(-\[\]-~]"  # ASCII without spaces, quotes and backslashes
    return re.compile(rf"(?:{either(_FOREIGN_WORDS)})(?:{either(_FOREIGN_VERBS)}){{0,2}} ?({printable}{{4,}})")


def _said(text: str, lowered: str) -> Iterator[Span]:
    for kind, cue, pattern, _, check in PHRASES:
        if cue in lowered:
            for found in _phrase_pattern(cue, pattern).finditer(lowered):
                value = text[found.start(1) : found.end(1)]
                is_between = text[found.start(1) - 1] == '"' and _BETWEEN_STRINGS.search(value)
                if not is_between and check(value) and MARK not in value and not _PLACEHOLDER.match(value):
                    yield *found.span(1), _mark(kind)
    if (not text.isascii() or "\\u" in text) and any(cue in text for cue in _FOREIGN_CUES):
        for found in _foreign_pattern().finditer(text):
            if _is_said_password(found[1]) and not _PLACEHOLDER.match(found[1]):
                yield *found.span(1), _mark("password")


@lru_cache(1024)
def _kind_by_name(name: str) -> str:
    """What a value of this name is: a password, a secret, `weak` (a secret only if it looks random), or nothing."""
    lowered = name.lower()
    if not any(cue in lowered for cue in _NAME_CUES):
        return ""
    parts = [part.lower() for part in _NAME_PARTS.findall(name)]
    if _HARMLESS_PART.search(" ".join(parts)):
        return ""
    # Variables also take a suffix, as in API_KEY_STAGING.
    found = _SECRET_NAME.search(" ".join(parts)) or (name.isupper() and _SECRET_NAME.search(" ".join(parts[:-1])))
    if not found:
        return ""
    if found["weak"]:
        return "secret" if name.isupper() and parts[0] not in ("key", "auth") else "weak"
    return "password" if found["password"] else "secret"


def _is_literal_secret(kind: str, value: str) -> bool:
    if kind == "weak" and (" " in value or not _is_random(value)):
        return False
    if not value.strip() or MARK in value or _PLACEHOLDER.match(value):
        return False
    is_label = " " in value and re.search(r"(?i)password|secret|token|key", value)
    return not is_label and (kind == "password" or len(value) >= 6)


def _assignments(text: str, lowered: str) -> Iterator[Span]:
    """`NAME=value`, `name: value`, `"name": "value"` and `--name value`, where the name says that it is a secret."""
    for cue in _NAME_CUES:
        position = 0
        while (at := lowered.find(cue, position)) >= 0:
            position = at + len(cue)
            if not (after := _AFTER_CUE.match(lowered, position)) or (after["rest"] == "s" and cue != "credential"):
                continue
            before = text[max(at - 64, 0) : at]
            if after["space"] and "--" not in before:
                continue
            head = _name_ending(before)
            name = head + text[at : after.end("rest")]
            if before.endswith(MARK + head) or (after["space"] and not name.startswith("--")):
                continue
            if (kind := _kind_by_name(name)) and (span := _assigned_secret(text, name, kind, after)):
                position = span[1]
                yield span


def _name_ending(before: str) -> str:
    head = before.rstrip("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
    return before[len(head) + head.endswith("\\") :]  # the "n" of an escaped newline is no part of the name


def _assigned_secret(text: str, name: str, kind: str, after: re.Match[str]) -> Span | None:
    if quoted := _QUOTED_VALUE.match(text, after.end()):
        is_value = not _BETWEEN_STRINGS.search(quoted[2]) and _is_literal_secret(kind, quoted[2])
        return (*quoted.span(2), _mark(kind)) if is_value else None
    if not (bare := _BARE_VALUE.match(text, after.end(), after.end() + _LONGEST_JUDGED)):
        return None
    value = bare[0].rstrip(",;)}].")
    if value.startswith("-") or not _is_literal_secret(kind, value):
        return None
    if after["closer"] and value.isdigit():  # a JSON number, whose replacement needs quotes
        return bare.start(), bare.start() + len(value), after["closer"] + _mark(kind) + after["closer"]
    is_variable = name.isupper() and after["sign"] == "="
    if re.match(r"[\w.]+[(\[]" if is_variable else _CODE, value) and not (_is_random(value) and "(" not in value):
        return None
    if not is_variable and re.fullmatch(r"[A-Za-z_]+", value) and not _is_random(value):
        # One plain word is a secret in a configuration line or a flag, but a name in code and prose.
        is_setting = after["sign"] in (None, "=", ": ") and _LINE_END.match(text, bare.start() + len(value))
        is_name = "_" in value or value.istitle() or _kind_by_name(value) or _STATE.fullmatch(value)
        if is_name or not (is_setting or (name.startswith("--") and after["sign"])):
            return None
    rest = _REST_OF_WORD.match(text, bare.end()) if len(bare[0]) == _LONGEST_JUDGED else None
    return bare.start(), rest.end() if rest else bare.start() + len(value), _mark(kind)

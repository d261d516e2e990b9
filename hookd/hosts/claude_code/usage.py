"""Claude Code writes a reply once for each content block, and copies replies into other files."""

import os
import re
from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Struct

from hookd.formats.lines import whole_lines
from hookd.hosts import folders
from hookd.hosts.usage.opening import open_transcript
from hookd.hosts.usage.records import ContextFill, Count, Format, ModelRequest, UsageFile, Walk, decode, file_name

# Most bytes are tool results, which a line's start usually gives away. So do the two kinds that hold no `usage`.
_HEAD = re.compile(rb'"(?:message":\{(?P<user>"role":"user")?|(?P<rare>cost-state"|compact_boundary"))').search
_MAIN_CHAIN = 1 << 50  # outranks any number of tokens
# These models can take the long window, but Claude Code gives it to them only when asked with "[1m]".
_SHORT_UNLESS_ASKED = re.compile("claude-(?:sonnet|opus)-4-6").search
_LOOKS_RANDOM = re.compile(r"(?=.*\d)(?!.*(.)\1{5}).{12}").match  # unlike "relay", "msg_1" or "msg_000000000"
_PLACEHOLDER_OUTPUT = 3  # a copy with so few output tokens was written before the reply's usage was known
_SHORT_WINDOW, _LONG_WINDOW = 200_000, 1_000_000


class _CacheWrites(Struct, gc=False):
    ephemeral_5m_input_tokens: Count = 0
    ephemeral_1h_input_tokens: Count = 0


class _Usage(Struct, gc=False):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_creation: _CacheWrites | None = None
    speed: str | None = None
    inference_geo: str | None = None
    iterations: "list[_Usage] | None" = None
    type: str | None = None
    model: str | None = None

    def counts(self) -> tuple[int, int, int, int, int]:
        split = self.cache_creation
        hour = (split.ephemeral_1h_input_tokens or 0) if split else 0
        written = hour + (split.ephemeral_5m_input_tokens or 0) if split else 0
        written = written or self.cache_creation_input_tokens or 0  # gateways send the split as zeros
        return self.input_tokens or 0, self.output_tokens or 0, self.cache_read_input_tokens or 0, written, hour

    def tier(self) -> str:
        speed = "fast" if self.speed == "fast" else ""
        return f"{speed}+us".lstrip("+") if self.inference_geo == "us" else speed


class _Message(Struct, gc=False):
    id: str | None = None
    model: str | None = None
    usage: _Usage | None = None


class _Progress(Struct, gc=False):
    message: "_Row | str | None" = None


class _RunningTotal(Struct, rename="camel"):
    input_tokens: Count = 0
    output_tokens: Count = 0
    cache_read_input_tokens: Count = 0
    cache_creation_input_tokens: Count = 0
    cache_creation_ephemeral1h_input_tokens: Count = msgspec.field(
        default=0, name="cacheCreationEphemeral1hInputTokens"
    )


class _Row(Struct, rename="camel", gc=False):
    type: str = "assistant"
    subtype: str | None = None
    timestamp: str | None = None
    session_id: str | None = None
    request_session_id: str | None = None  # on a fork's copy: the session that made the request
    request_id: str | None = None
    requested_model: str | None = None
    cwd: str | None = None
    is_sidechain: bool | None = False
    message: _Message | None = None
    data: _Progress | None = None
    model_usage: dict[str, _RunningTotal] | None = None


_ROW = msgspec.json.Decoder(_Row, strict=False)


class _State(Struct, omit_defaults=True):
    cwd: str = ""
    time: float = 0
    # What the file's running totals are compared with; None once they cannot be trusted to cover this file alone.
    booked: dict[str, list[int]] | None = {}
    recent: dict[str, list[int]] = {}  # the last few replies, whose counts may still grow
    compactions: int = 0
    # The last few replies that came through a gateway: when each began, its prompt's size and its output's.
    relayed: dict[str, tuple[str, int, int]] = {}
    shares_ids: bool = False


class ClaudeCodeUsage(Format[_State]):
    state_type = _State
    usual_path = "claude/projects/"

    def __init__(self, source: UsageFile, state: _State, walk: Walk) -> None:
        super().__init__(source, state, walk)
        parent, in_folder, _ = source.path.rpartition("/subagents/")
        self._is_child = bool(in_folder) and "/projects/" not in source.path[len(parent) :]
        self._session = file_name(parent if self._is_child else source.path.removesuffix(".jsonl"))

    @staticmethod
    def find(env: Mapping[str, str], walk: Walk) -> Iterator[str]:
        usual = folders.config_home(env) / "claude", folders.user_home(env) / ".claude"
        for root in folders.named_folders(env, "CLAUDE_CONFIG_DIR", *usual):
            names_projects = root.name == "projects" and not os.path.isdir(root / "projects")
            yield from walk(str(root if names_projects else root / "projects"))

    @staticmethod
    def children_folder(path: str, session_id: str) -> str:
        return path.removesuffix(".jsonl") + "/subagents"

    @property
    def cwd(self) -> str:
        return self.state.cwd or self.source.cwd

    def feed(self, line: bytes, offset: int) -> None:
        head = _HEAD(line, 0, 512)
        found = head.lastgroup if head else None
        row = decode(_ROW, line) if found == "rare" or (found != "user" and b'"output_tokens"' in line) else None
        if row is None:
            return
        if row.type == "assistant":
            self._reply(row, row, offset)
        elif row.type == "progress" and row.data and isinstance(row.data.message, _Row):
            self._reply(row.data.message, row, offset)
        elif row.type == "cost-state" and row.model_usage:
            self._unlisted_requests(row.model_usage, row.session_id or self._session, offset)
        elif row.subtype == "compact_boundary" and not (row.is_sidechain or self._is_child):
            self._compacted(row)

    def _reply(self, row: _Row, outer: _Row, offset: int) -> None:
        message, state = row.message, self.state
        if message is None or message.usage is None or message.model == "<synthetic>" or row.type != "assistant":
            return
        usage, counts = message.usage, message.usage.counts()
        tokens = counts[0] + counts[1] + counts[2] + counts[3]
        if not tokens:
            return
        main = row is outer and not row.is_sidechain
        advice = [step for step in usage.iterations if step.type == "advisor_message"] if usage.iterations else ()
        state.time = self.time_of(row.timestamp or outer.timestamp)
        state.cwd = row.cwd or outer.cwd or state.cwd
        variant = (row.request_id or "") if main else ""
        began = ""
        if message.id and not (row.request_id or "").startswith("req_"):
            began = self._began(f"{main} {message.id}", row.timestamp or outer.timestamp or str(offset), counts)
            made_up = not _LOOKS_RANDOM(message.id)
            # A side question replays the main chain at new times, so there the time is a last resort.
            unsure = made_up or not row.request_id if main else made_up and not row.request_id
            if state.shares_ids or unsure:
                variant = f"{variant} {began}"
        request = ModelRequest(
            message.id or f"{file_name(self.source.path)} {offset} {row.timestamp}",
            variant,
            main * _MAIN_CHAIN + 4 * tokens + (usage.speed is not None) + (usage.inference_geo is not None),
            state.time,
            row.request_session_id or outer.session_id or self._session,
            self.cwd,
            message.model or "unknown",
            usage.tier(),
            *counts,
        )
        self.add(request)
        for index, step in enumerate(advice):
            origin = request.time, request.session, request.cwd, step.model or request.model
            tier = "us" if usage.inference_geo == "us" else ""
            self.add(
                ModelRequest(f"{request.key} advisor {index}", variant, request.rank, *origin, tier, *step.counts())
            )
        if main and not self._is_child:
            # With an advisor, the top level adds up several passes over the same context.
            size = sum(usage.iterations[-1].counts()[:4]) if advice and usage.iterations else tokens
            window = _window(row.requested_model or request.model, size)
            self.fill = ContextFill(outer.session_id or self._session, request.cwd, request.model, size, window)
        if state.booked is not None:
            if advice or row.request_session_id or not row.requested_model or row is not outer:
                state.booked = None
            else:
                self._tally(state.booked, _plain_name(row.requested_model), request.key + began, counts)

    def _began(self, key: str, stamp: str, counts: tuple[int, ...]) -> str:
        """When this row's reply began. A gateway may give every reply one id, but each has a prompt of its own."""
        relayed, output = self.state.relayed, counts[1]
        prompt = counts[0] + counts[2] + counts[3]
        began, prompt_before, output_before = relayed.pop(key, (stamp, 0, 0))
        is_correction = not prompt_before or output_before <= _PLACEHOLDER_OUTPUT < output  # of a first estimate
        if (prompt != prompt_before and not is_correction) or (not prompt and output < output_before):
            began, self.state.shares_ids = stamp, True
        relayed[key] = began, prompt, output
        if len(relayed) > 8:
            del relayed[next(iter(relayed))]
        return began

    def _tally(self, booked: dict[str, list[int]], model: str, key: str, counts: tuple[int, ...]) -> None:
        recent = self.state.recent
        before = recent.pop(key, [0] * 5)
        recent[key] = [*map(max, before, counts)]
        totals = booked.get(model, [0] * 5)
        booked[model] = [total + new - old for total, new, old in zip(totals, recent[key], before, strict=True)]
        if len(recent) > 8:
            del recent[next(iter(recent))]

    def _compacted(self, row: _Row) -> None:
        state = self.state
        if not state.time:  # a fork made after a compaction: its totals begin at its parent's
            state.booked = None
        state.time = self.time_of(row.timestamp)
        state.compactions += 1
        self.fill = ContextFill(row.session_id or self._session, row.cwd or state.cwd, "", 0)

    def _unlisted_requests(self, totals: dict[str, _RunningTotal], session: str, offset: int) -> None:
        """Book what the running totals hold beyond the rows: compactions and side calls have no row of their own."""
        state, booked = self.state, self.state.booked
        if not booked:
            return
        beyond: dict[str, list[int]] = {}
        for model, total in totals.items():
            _add(beyond, _plain_name(model), [count or 0 for count in msgspec.structs.astuple(total)])
        for listed in (booked, *self._children()):
            if listed is None or not listed.keys() <= beyond.keys():
                return
            for model, counts in listed.items():
                _add(beyond, model, [-count for count in counts])
        for model, counts in beyond.items():
            if min(counts[:4]) < 0 or not any(counts[:4]):
                continue
            calls = max(1, state.compactions) if model in booked else 1
            for call in range(calls):
                share = [max(0, count + call) // calls for count in counts]
                key = f"{session} unlisted {model} {offset} {call}"
                self.add(ModelRequest(key, "", 0, state.time, session, self.cwd, model, "", *share))
            _add(booked, model, counts)
        state.compactions = 0

    def _children(self) -> Iterator[dict[str, list[int]] | None]:
        for path in self.walk(self.children_folder(self.source.path, self._session)):
            child = ClaudeCodeUsage(msgspec.structs.replace(self.source, path=path), _State(), self.walk)
            try:
                with open_transcript(path) as file:
                    for _, line in whole_lines(file):
                        child.feed(line, 0)
                        child.requests.clear()
            except OSError:
                child.state.booked = None
            yield child.state.booked


def _add(sums: dict[str, list[int]], model: str, counts: list[int]) -> None:
    sums[model] = [*map(int.__add__, sums.get(model, [0] * 5), counts)]


def _window(model: str, used: int) -> int:
    """The window that Claude Code runs the model with; 0 where that is the model's own."""
    if model.endswith("[1m]"):
        return _LONG_WINDOW
    fits = used <= _SHORT_WINDOW * 1.2  # a last reply can spill a little over
    return _SHORT_WINDOW if fits and _SHORT_UNLESS_ASKED(model) else 0


def _plain_name(model: str) -> str:
    return model.partition("[")[0]  # "[1m]" asks for the long window

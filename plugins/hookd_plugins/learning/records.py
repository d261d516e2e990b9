"""The two files: the task history and the skills."""

from datetime import datetime
from typing import Annotated, Literal, TypeVar

import msgspec

from hookd import Context, HookdError

TASKS = "learning/tasks.json"
SKILLS = "learning/skills.json"
FIRST_CONFIDENCE = 0.7
OFFERED_FROM = 0.4
_VERSION = 1

Time = Annotated[datetime, msgspec.Meta(tz=True)]


class TaskStep(msgspec.Struct, omit_defaults=True):
    kind: Literal["command", "edit"]
    text: str
    outcome: Literal["passed", "failed", "unknown"]
    error: str = ""


class Task(msgspec.Struct, kw_only=True):
    id: str
    objective: str
    steps: list[TaskStep]
    attempts: int  # the turns that worked on it
    outcome: Literal["success", "failure", "interrupted"]
    failure_reason: str
    started: Time
    ended: Time
    session_id: str
    # Its first event's place in the log, and how far its steps have been counted: a repeated event counts once.
    first_seq: int
    counted_seq: int
    procedures: list[str] = []  # the ids of those whose confidence it has moved


class Skill(msgspec.Struct, kw_only=True):
    id: str
    kind: Literal["fix", "procedure"]
    objective: str = ""
    steps: Annotated[list[str], msgspec.Meta(min_length=1)]
    instead_of: str = ""  # a fix's failing command
    error: str = ""
    confidence: Annotated[float, msgspec.Meta(ge=0, le=1)] = FIRST_CONFIDENCE
    successes: int = 1
    failures: int = 0
    created: Time
    updated: Time

    @property
    def is_offered(self) -> bool:
        return self.confidence >= OFFERED_FROM

    def record(self, succeeded: bool, time: datetime) -> None:
        change = 0.1 * (1 - self.confidence) if succeeded else -0.2
        self.confidence = round(max(self.confidence + change, 0.0), 6)
        self.successes += succeeded
        self.failures += not succeeded
        self.updated = time


class _Versioned(msgspec.Struct):
    version: int = _VERSION


class _TasksFile(_Versioned):
    tasks: list[Task] = []


class _SkillsFile(_Versioned):
    skills: list[Skill] = []


_File = TypeVar("_File", _TasksFile, _SkillsFile)


def read_tasks(text: str | None, ctx: Context) -> list[Task]:
    return _decode(text, _TasksFile, str(ctx.project.store / TASKS)).tasks


def read_skills(text: str | None, ctx: Context) -> list[Skill]:
    return _decode(text, _SkillsFile, str(ctx.project.store / SKILLS)).skills


def render_tasks(tasks: list[Task]) -> bytes:
    return _encode(_TasksFile(tasks=tasks))


def render_skills(skills: list[Skill]) -> bytes:
    return _encode(_SkillsFile(skills=skills))


def _decode(text: str | None, kind: type[_File], where: str) -> _File:
    if not text or text.isspace():
        return kind()
    try:
        if msgspec.json.decode(text, type=_Versioned).version > _VERSION:
            raise HookdError("a newer hookd wrote this file", "upgrade hookd", where)
        return msgspec.json.decode(text, type=kind, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise HookdError(str(error), "mend the file, or delete it to start afresh", where) from None


def _encode(file: _Versioned) -> bytes:
    return msgspec.json.format(msgspec.json.encode(file), indent=1) + b"\n"

"""`ctx`: all that a plugin can reach."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from hookd.base.errors import EnvironmentUnavailable
from hookd.base.logs import logger
from hookd.base.pauses import pauses
from hookd.base.projects import Project
from hookd.eventlog.state import State
from hookd.protocol.events import Event, build_event

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray
    from structlog.typing import FilteringBoundLogger

    from hookd.eventlog.events import Events
    from hookd.hosts.facts import HostFacts
    from hookd.hosts.transcript import Transcript
    from hookd.memory.store import Files, Memories
    from hookd.runtime.keepable import Keepable
    from hookd.runtime.runtime import Runtime
    from hookd.services.model import Model
    from hookd.settings import Settings

_MAX_NOTES = 200
_MAX_EMIT_DEPTH = 8


class Session(msgspec.Struct, frozen=True):
    """The event's session. All but `id` are known in the reply lane only."""

    id: str = ""
    given: Set[str] = frozenset()  # the context keys that it has had since it was last compacted
    fresh: bool = False  # it has begun or been compacted, and has not had the context for that yet
    prompts: int = 0  # before this event


class CallScope(msgspec.Struct, frozen=True, kw_only=True):
    """What is the same for every plugin that is called about one thing."""

    event: Event | None = None
    session: Session = Session()
    settings: tuple[Project, Settings] | None = None  # read once for the event
    environment: Callable[[], Mapping[str, str] | None] = lambda: None
    recording: bool = True
    rewritten: bool = False
    replaying: bool = False


class Context:
    """hookd makes one for each call of a hook or command."""

    def __init__(
        self,
        runtime: Runtime,
        plugin: str,
        project: Project,
        scope: CallScope,
        deadline: float | None = None,
        notes: list[dict[str, Any]] | None = None,
    ) -> None:
        self._runtime, self._key, self._scope = runtime, plugin, scope
        self._notes = [] if notes is None else notes
        self.project = project
        self.deadline = deadline  # a value of time.monotonic(), after which the hook counts as late

    @property
    def home(self) -> Path:
        return self._runtime.home

    @property
    def plugin(self) -> str:
        return self._key.rpartition(":")[2]

    @property
    def event(self) -> Event | None:
        return self._scope.event

    @property
    def session(self) -> Session:
        return self._scope.session

    @property
    def recording(self) -> bool:
        """False while hookd is paused or the project is excluded: guards still run, and nothing may be stored."""
        if self.event or self._runtime.env is None:
            return self._scope.recording
        return self._runtime.records(str(self.project.checkout), self._runtime.env)

    @property
    def rewritten(self) -> bool:
        """Whether another plugin has rewritten this tool input."""
        return self._scope.rewritten

    @property
    def replaying(self) -> bool:
        return self._scope.replaying

    @property
    def settings(self) -> Settings:
        read = self._scope.settings
        return read[1] if read and read[0] is self.project else self._runtime.settings_of(self.project)

    @property
    def log(self) -> FilteringBoundLogger:
        return logger(self.home).bind(plugin=self.plugin)

    @property
    def known_env(self) -> Mapping[str, str] | None:
        """The agent's environment, or None if a restart has lost it. In a command, the command's own."""
        return self._scope.environment()

    @property
    def env(self) -> Mapping[str, str]:
        """The agent's environment. If a restart has lost it, the event waits for its session's next one."""
        if (known := self.known_env) is None:
            raise EnvironmentUnavailable
        return known

    @property
    def memory(self) -> Memories:
        return self._runtime.store(self.project).memory

    @property
    def files(self) -> Files:
        return self._runtime.store(self.project).files

    @property
    def state(self) -> State:
        return State(self._runtime.state.database, self._key, self.project.key, self.session.id)

    @property
    def events(self) -> Events:
        return self._runtime.events

    @property
    def model(self) -> Model:
        """False unless the user has set a model."""
        from hookd.services.model import Model

        return Model(self)

    @property
    def models(self) -> Path:
        """The folder of downloaded models."""
        return self._runtime.models

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32] | None:
        """MiniLM's unit vector for the start of each text, a row to each. None without MiniLM."""
        minilm = self._runtime.minilm_of(self.project)
        return minilm.embed(texts) if minilm else None

    @property
    def host(self) -> HostFacts:
        from hookd.hosts.facts import HostFacts

        return HostFacts(self.event.host if self.event else "client")

    @property
    def transcript(self) -> Transcript:
        """The transcript of the event's session. False if there is none on disk."""
        from hookd.hosts.transcript import Transcript

        event = self.event or Event(name="")
        return Transcript(event.host, event.transcript_path, self.state.session)

    def transcripts(self, host: str | None = None) -> Iterator[Transcript]:
        """Every transcript that the agents have on disk."""
        from hookd.hosts.transcript import find_transcripts

        return find_transcripts(self.env, host, self.state.project)

    def keepable(self, transcript: Transcript, session_id: str = "") -> Keepable:
        """What may be stored of a transcript. Give `session_id` if the session's events have another than the file."""
        from hookd.runtime.keepable import Keepable

        return Keepable(self._runtime, transcript, session_id)

    @property
    def user(self) -> Context:
        """The same context on the user's own store, which all projects share."""
        return self.for_project(self._runtime.projects.user)

    def for_project(self, project: Project | str | os.PathLike[str]) -> Context:
        """The same context on another project, or on the project of a folder."""
        found = project if isinstance(project, Project) else self._runtime.projects.find(project)
        return Context(self._runtime, self._key, found, self._scope, self.deadline, self._notes)

    def projects(self) -> list[Project]:
        return self._runtime.projects.all()

    def is_excluded(self, folder: str | os.PathLike[str]) -> bool:
        return self._runtime.is_excluded(os.fspath(folder))

    def pauses(self) -> list[tuple[float, float]]:
        """When hookd was paused, as (start, end) in seconds since the epoch. A pause that lasts ends at infinity."""
        return pauses(self.home)

    def emit(self, name: str, /, **fields: Any) -> Event:
        """Log a new event for the background lane, in this session unless told otherwise. An `id` is logged once."""
        parent = self.event or Event(name="", cwd=str(self.project.checkout))
        inherited = {field: getattr(parent, field) for field in ("host", "session_id", "headless")}
        own_folder = parent.cwd if self._runtime.projects.find(parent.cwd) == self.project else self.project.checkout
        event = build_event(name, {**inherited, "cwd": str(own_folder), **fields})
        depth = parent.data.get("emitted")
        depth = depth + 1 if isinstance(depth, int) else 1
        event = msgspec.structs.replace(event, data={**event.data, "emitted": depth})
        if depth > _MAX_EMIT_DEPTH:
            self.log.warning("emitted events keep causing others; the chain stops here", name=name, depth=depth)
        elif self.recording:
            self._runtime.emit(event, self._runtime.projects.find(event.cwd) if "cwd" in fields else self.project)
        return event

    def explain(self, note: str, /, **details: Any) -> None:
        """Leave a note for `hookd why`."""
        if len(self._notes) < _MAX_NOTES:
            self._notes.append({**msgspec.to_builtins(details, enc_hook=str, str_keys=True), "note": str(note)})

    def notify(self, text: str, key: str = "", session_id: str | None = None) -> None:
        """Tell the user a line, with the next reply in this project that can carry it. A `key` is told only once."""
        project = "" if self.project.is_user else self.project.key
        if self.recording:
            self._runtime.state.notify(text, key and f"{self._key}\n{key}", project, session_id or "")

    def ask(self, query: str, /, **arguments: Any) -> Any:
        """Call another plugin's query, such as "cost.report". None if that plugin is missing or switched off."""
        if not (found := self._runtime.plugins.query(query, self.project)):
            return None
        owner, answer = found
        return answer(Context(self._runtime, owner, self.project, self._scope, self.deadline), **arguments)

    def erase(
        self, texts: Sequence[str], event_ids: Sequence[str] = (), spare_memories: bool = False, session_id: str = ""
    ) -> None:
        """Erase these texts, and all text of these events, from everything that hookd keeps. There is no undo.

        With `spare_memories`, a memory that holds one of the texts among other words stays as it is. With `session_id`,
        they go only from that session of this project, and from this project's files other than memories.
        """
        from hookd.runtime.erasure import erase
        from hookd.runtime.plugin_erasure import Erasure

        asked = Erasure(list(texts), list(event_ids), None, [], session_id, session_id and self.project.key)
        erase(self._runtime, asked, spare_memories, wait=self.event is None)

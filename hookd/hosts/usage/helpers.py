"""Parsing many transcripts in other processes, while this one stores the results. As a program, it is one of them."""

import contextlib
import gc
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence

import msgspec

from hookd.base.errors import Problem
from hookd.hosts.usage.records import Batch, UsageFile

Job = tuple[UsageFile, bytes]
Frame = Batch | list[Problem]  # the list ends a job

_FRAMES_AHEAD = 24


class ReaderProcess:
    """Answers its jobs in order. It ends by itself if this process dies, since its output then has no reader."""

    def __init__(self, jobs: Sequence[Job]) -> None:
        # -P: the current folder is the user's project, and nothing may be imported from it.
        command = [sys.executable, "-P", "-c", f"import {__name__} as helpers; helpers.serve()"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        self._frames: queue.Queue[bytes] = queue.Queue(_FRAMES_AHEAD)
        self._ended = False
        threading.Thread(target=self._exchange, args=(jobs,), daemon=True).start()

    def _exchange(self, jobs: Sequence[Job]) -> None:
        given, answers = self._process.stdin, self._process.stdout
        assert given and answers
        try:
            with contextlib.suppress(OSError, UnicodeError), answers:
                with given:
                    given.write(msgspec.msgpack.encode(jobs))
                while (size := int.from_bytes(answers.read(4))) and len(frame := answers.read(size)) == size:
                    self._frames.put(frame)
        finally:
            self._frames.put(b"")

    def next_job(self) -> Iterator[Frame]:
        """The next job's frames. They stop short of the closing list if the helper has failed."""
        while frame := self._next_frame():
            answer = _FRAME.decode(frame)
            yield answer
            if isinstance(answer, list):
                return

    def _next_frame(self) -> bytes:
        frame = b"" if self._ended else self._frames.get()
        self._ended = not frame
        return frame

    def close(self) -> None:
        self._process.kill()
        while self._next_frame():
            pass
        self._process.wait()


_FRAME: "msgspec.msgpack.Decoder[Frame]" = msgspec.msgpack.Decoder(Frame)


def serve() -> None:
    from hookd.hosts.usage.reader import UsageReader

    def send(frame: Frame) -> None:
        encoded = msgspec.msgpack.encode(frame)
        sys.stdout.buffer.write(len(encoded).to_bytes(4) + encoded)
        sys.stdout.buffer.flush()

    gc.freeze()
    reader = UsageReader()
    for job in msgspec.msgpack.decode(sys.stdin.buffer.read(), type=list[Job]):
        for _, batch in reader.read([job]):
            send(batch)
        send(list(reader.problems.values()))
        reader.problems.clear()

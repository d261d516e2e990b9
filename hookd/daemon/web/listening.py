"""Keeping the port open where the settings want it."""

import asyncio
import os
import socket
import threading
from pathlib import Path

import msgspec
import uvicorn
from starlette.types import ASGIApp

from hookd.base.disk import write_atomically
from hookd.base.logs import logger
from hookd.runtime.web_access import LOOPBACK, RECORD, PortBinding

_GRACE_SECONDS = 1


class Listener(uvicorn.Server):
    """Serves one loopback port from a thread of its own. Raises `OSError` if the port cannot be had."""

    def __init__(self, app: ASGIApp, port: int) -> None:
        # asyncio turns Nagle's delay off only for a socket that names its protocol.
        bound = socket.socket(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP)
        try:
            bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            bound.bind((LOOPBACK, port))
            bound.listen()
        except OSError:
            bound.close()
            raise
        self.port: int = bound.getsockname()[1]
        config = uvicorn.Config(
            app,
            interface="asgi3",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            server_header=False,
            log_config=None,
            log_level="critical",
            access_log=False,  # an address may hold the token
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self.run, args=([bound],), daemon=True)
        self._thread.start()

    async def main_loop(self) -> None:
        """uvicorn's own wakes ten times a second."""
        await asyncio.to_thread(self._closing.wait)

    def close(self) -> None:
        self._closing.set()
        self._thread.join(_GRACE_SECONDS + 0.5)


class Port:
    def __init__(self, home: Path, app: ASGIApp) -> None:
        self._home, self._app = home, app
        self._listeners: list[Listener] = []
        self._binding: PortBinding | None = None

    def keep_at(self, wanted: int) -> None:
        """While that port is taken, any other serves. It stays open afterwards, for the pages that are using it."""
        if self._binding and self._binding.wanted != wanted:
            self.close()
        elif self._binding and not self._binding.error:
            return
        if (error := self._listen(wanted)) and not self._listeners:
            self._listen(0)
        binding = PortBinding(os.getpid(), wanted, self._listeners[-1].port if self._listeners else None, error)
        if binding != self._binding:
            self._binding = binding
            write_atomically(self._home / RECORD, msgspec.json.encode(binding))
            if error:
                logger(self._home).warning("the port cannot be opened", port=wanted, error=error, instead=binding.port)

    def close(self) -> None:
        while self._listeners:
            self._listeners.pop().close()

    def _listen(self, port: int) -> str:
        try:
            self._listeners.append(Listener(self._app, port))
        except OSError as error:
            return error.strerror or str(error)
        return ""

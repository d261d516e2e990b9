"""What every request passes first: the Host, Origin and token checks, and the limit on its body."""

import hmac
from collections.abc import Callable

from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hookd.base.errors import Problem
from hookd.text.redaction import redact

_LOCAL_NAMES = ("127.0.0.1", "localhost")
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}
_COOKIE_SECONDS = 365 * 86400


def refusal(request: Request, status: int, problem: Problem) -> Response:
    """Plain text for a person who opened the address, JSON for a program."""
    if "text/html" in request.headers.get("accept", ""):
        return PlainTextResponse(redact(f"hookd: {problem}\n"), status)
    return JSONResponse({key: redact(getattr(problem, key)) for key in ("cause", "fix", "where")}, status)


class AccessCheck:
    """A browser sends its cookies to every port of a host, so ours opens the front page and static files alone."""

    def __init__(self, app: ASGIApp, token: str, body_limit: Callable[[str], int]) -> None:
        self._app, self._token, self._body_limit = app, token, body_limit
        derived = hmac.new(token.encode(), b"cookie", "sha256").hexdigest()
        self._cookie_name, self._cookie = f"hookd-{derived[:8]}", derived[8:]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        refused = self._check_source(request) or self._check_token(request)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(raw=list(message.get("headers", [])))
                headers.update(_HEADERS)
                if not refused and "token" in request.query_params:
                    attributes = f"Max-Age={_COOKIE_SECONDS}; Path=/; HttpOnly; SameSite=Strict"
                    headers.append("set-cookie", f"{self._cookie_name}={self._cookie}; {attributes}")
                message = {**message, "headers": headers.raw}
            await send(message)

        if refused:
            return await refused(scope, receive, send_guarded)
        limit = self._body_limit(scope["path"])
        try:
            body = await _read_body(request, limit)
        except ClientDisconnect:
            return None
        if body is None:
            problem = Problem(f"the request is over the limit of {limit // 2**20} MB", "send less")
            return await refusal(request, 413, problem)(scope, receive, send_guarded)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receive_again, send_guarded)

    def _check_source(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        name, _, port = host.partition(":")  # any port, since an SSH tunnel has its own
        if name not in _LOCAL_NAMES or (port and not port.isdecimal()):
            return refusal(request, 403, Problem("this port answers to 127.0.0.1 and localhost alone"))
        foreign = request.headers.get("origin", f"http://{host}").lower() != f"http://{host}"
        # Images and scripts are asked for with no Origin. A link that the user follows is welcome.
        embedded = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
            request.headers.get("sec-fetch-dest") != "document"
        )
        return refusal(request, 403, Problem("requests from other sites are refused")) if foreign or embedded else None

    def _check_token(self, request: Request) -> Response | None:
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        given = bearer.strip() if scheme.lower() == "bearer" else request.query_params.get("token")
        expected, path = self._token, request.scope["path"]
        if given is None and request.method in ("GET", "HEAD") and (path == "/" or path.startswith("/static/")):
            given, expected = request.cookies.get(self._cookie_name), self._cookie
        if given and hmac.compare_digest(given.encode(errors="replace"), expected.encode()):
            return None
        problem = Problem("the token is missing or wrong", "open the address that `hookd ui` prints")
        return refusal(request, 401, problem)


async def _read_body(request: Request, limit: int) -> bytes | None:
    """None if it is over the limit, whether or not it says so beforehand."""
    if int(request.headers.get("content-length", 0)) > limit:
        return None
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > limit:
            return None
    return bytes(body)

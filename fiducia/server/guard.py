"""Who may ask: the Host check and the token. Every reply leaves through here, and gains its safety headers."""

import re
from base64 import b64decode
from collections.abc import Iterable
from dataclasses import dataclass
from hmac import compare_digest
from ipaddress import ip_address

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fiducia.errors import FiduciaError
from fiducia.server.problems import Refusal
from fiducia.server.schema import QUERY_BYTES

TOKEN_VARIABLE = "FIDUCIA_TOKEN"
LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(rb"(?:\[([^\]]+)\]|([^:]+))(?::\d*)?")
_PRIVATE = [(b"x-content-type-options", b"nosniff"), (b"cache-control", b"private, no-cache")]


@dataclass(frozen=True)
class Access:
    """`hosts` are the names that the server answers to: any, if None."""

    token: str | None
    hosts: frozenset[bytes] | None

    @classmethod
    def to(cls, host: str, token: str | None, allowed_hosts: Iterable[str] = ()) -> "Access":
        """The rules for a server that listens on `host`."""
        token, names, local = (token or "").strip() or None, list(allowed_hosts), _is_loopback(host)
        if token is None and (names or not local):
            raise FiduciaError(
                f"Serving {names[0] if local else host!r} would show customers' habits beyond this machine. "
                f"Set {TOKEN_VARIABLE} to a long random secret, which requests must then carry."
            )
        if not local and not names:
            return cls(token, None)
        return cls(token, frozenset(_host_name(name.encode()) for name in (*LOOPBACK_NAMES, host, *names)))

    def refusal(self, scope: Scope) -> Refusal | None:
        headers = dict(scope["headers"])
        if self.hosts is not None and _host_name(headers.get(b"host", b"?")) not in self.hosts:
            return Refusal(400, "The Host header is not a name of this server. Use localhost, or see --allowed-host.")
        if self.token and scope["path"] != "/health":
            given = _token_in(headers.get(b"authorization", b""))
            if not compare_digest(given, self.token.encode()):
                scheme = "Bearer" if scope["path"].startswith("/api/") else "Basic"
                message = "Send the server's token as 'Authorization: Bearer TOKEN', or as the password in a browser."
                return Refusal(401, message, headers={"WWW-Authenticate": f'{scheme} realm="Fiducia", charset="UTF-8"'})
        if len(scope["query_string"]) > QUERY_BYTES:
            return Refusal(414, f"The query is over {QUERY_BYTES:,} bytes. POST /api/recommend takes long lists.")
        return None


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_privately(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), *_PRIVATE]
            await send(message)

        refusal = self.access.refusal(scope)
        await (refusal.reply() if refusal else self.app)(scope, receive, send_privately)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _host_name(host: bytes) -> bytes:
    """Without its port or brackets.

    >>> [_host_name(host) for host in (b"LocalHost:80", b"[::1]:80", b"::1")]
    [b'localhost', b'::1', b'::1']
    """
    found = _HOST.fullmatch(host)
    return (found[1] or found[2] if found else host).lower()


def _token_in(authorization: bytes) -> bytes:
    """A Bearer token, or the password of Basic authentication under any user name."""
    scheme, _, value = authorization.partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return b64decode(value).partition(b":")[2]
        except ValueError:
            return b""
    return value.strip() if scheme.lower() == b"bearer" else b""

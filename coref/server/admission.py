"""What a request must pass before the model sees it: the token, the limits and the format."""

import asyncio
import hmac
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from fastapi import HTTPException, Request
from pydantic_core import from_json
from starlette.requests import ClientDisconnect

from coref.document import Document
from coref.errors import InputError
from coref.formats import jsonl
from coref.text.given import as_document

BODY_SECONDS = 60  # or a client that stalls would hold up a shutdown for good
RETRY_SECONDS = 1
GONE = 499  # nginx's status for a client that has left; nobody receives it

_EXAMPLE = 'send an object such as {"text": "Ines lost her badge."}'


@dataclass
class Admission:
    """Used only by the event loop's thread."""

    max_body_size: int
    max_queue: int
    token: str | None = field(default=None, repr=False)
    pending: int = 0  # requests that are accepted and not yet answered

    async def document(self, request: Request) -> Document:
        self._check_token(request.headers.get("authorization", ""))
        self._check_size(int(request.headers.get("content-length", 0)))
        self._check_room()
        return _parsed(await self._body(request))

    @contextmanager
    def place(self) -> Iterator[None]:
        self._check_room()
        self.pending += 1
        try:
            yield
        finally:
            self.pending -= 1

    async def _body(self, request: Request) -> bytes:
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_SECONDS):
                async for part in request.stream():
                    body += part
                    self._check_size(len(body))  # a chunked body states no length
        except TimeoutError:
            cause = f"the body did not arrive within {BODY_SECONDS} seconds"
            raise HTTPException(408, cause, {"Connection": "close"}) from None
        except ClientDisconnect:
            raise HTTPException(GONE, "the client has left") from None
        return bytes(body)

    def _check_token(self, header: str) -> None:
        scheme, _, given = header.partition(" ")
        if self.token is None or (
            scheme.lower() == "bearer"
            and hmac.compare_digest(given.strip().encode(), self.token.encode())
        ):
            return
        cause = "the token is wrong" if given else "a token is needed"
        remedy = "send the server's as Authorization: Bearer TOKEN"
        raise HTTPException(401, f"{cause}; {remedy}", {"WWW-Authenticate": "Bearer"})

    def _check_size(self, size: int) -> None:
        if size > self.max_body_size:
            cause = f"the body is over the limit of {self.max_body_size:,} bytes"
            raise HTTPException(413, f"{cause}; send less, or serve with a higher --max-body-size")

    def _check_room(self) -> None:
        if self.pending >= self.max_queue:
            cause = "the server's queue is full; try again shortly"
            raise HTTPException(503, cause, {"Retry-After": str(RETRY_SECONDS)})


def _parsed(body: bytes) -> Document:
    """Whatever its Content-Type, since curl's default is a form's."""
    try:
        record = from_json(
            body.removeprefix(b"\xef\xbb\xbf"), allow_inf_nan=False, cache_strings=False
        )
    except ValueError as error:
        raise HTTPException(400, f"the body is not JSON in UTF-8 ({error}); {_EXAMPLE}") from None
    if not isinstance(record, dict):
        raise InputError(f"the body is not a JSON object; {_EXAMPLE}")
    return as_document(jsonl.parse(record, "text", "request", 1), "text")

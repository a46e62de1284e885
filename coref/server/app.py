"""The routes."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer

from coref import __version__
from coref.batch.rendering import Rendering
from coref.document import Document
from coref.errors import InputError
from coref.io.exits import out_of_memory
from coref.resolver import Resolver
from coref.result.resolution import Resolution
from coref.server import page
from coref.server.admission import GONE, Admission
from coref.server.batching import Batcher
from coref.server.schema import REFUSALS, Health, Refusal, Result, Text

Render = Callable[[Document, Resolution], str]


async def _rendering(
    min_probability: Annotated[
        float | None, Query(ge=0, le=1, description="Drop links less likely than this")
    ] = None,
    noun_phrases: Annotated[bool, Query(description="Replace noun phrases too")] = False,
    full_names: Annotated[bool, Query(description="Paste whole names, not the shortest")] = False,
) -> Rendering:
    return Rendering(
        "jsonl", min_probability, noun_phrases, add_resolved=True, full_names=full_names
    )


Options = Annotated[Rendering, Depends(_rendering)]


def make_app(resolver: Resolver, admission: Admission) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.batcher = Batcher(resolver)
        yield
        await asyncio.to_thread(app.state.batcher.close)

    # FastAPI's own pages for the schema would load their scripts from other hosts.
    app = FastAPI(
        title="rgat-coref", version=__version__, lifespan=lifespan, docs_url=None, redoc_url=None
    )

    async def answer(request: Request, render: Render) -> Response:
        document = await admission.document(request)
        with admission.place():
            work = asyncio.wrap_future(
                app.state.batcher.submit(document, partial(render, document))
            )
            gone = asyncio.ensure_future(request.receive())  # after the body, only that can come
            try:
                await asyncio.wait([work, gone], return_when=asyncio.FIRST_COMPLETED)
                if not work.done():
                    raise HTTPException(GONE, "the client has left")
                return Response(work.result(), media_type="application/json")
            finally:
                work.cancel()
                gone.cancel()

    body = {"required": True, "content": {"application/json": {"schema": Text.model_json_schema()}}}

    @app.post(
        "/resolve",
        operation_id="resolve",
        response_model=Result,
        responses={code: {"model": Refusal, "description": why} for code, why in REFUSALS.items()},
        dependencies=[Depends(HTTPBearer(auto_error=False))] if admission.token else [],
        openapi_extra={"requestBody": body},
    )
    async def resolve(request: Request, rendering: Options) -> Response:
        """Find the clusters and entities in one text, and replace its pronouns."""
        return await answer(request, replace(rendering, add_entities=resolver.finds_entities).part)

    @app.get("/health", operation_id="health")
    async def health() -> Health:
        """Answers while texts are being resolved, and needs no token."""
        about = {"precision": resolver.precision, "device": resolver.device}
        return Health(status="ok", version=__version__, pending=admission.pending, **about)

    @app.get("/", include_in_schema=False)
    async def form() -> Response:
        return page.form(needs_token=admission.token is not None)

    @app.post("/view", include_in_schema=False)
    async def view(request: Request, rendering: Options) -> Response:
        return await answer(request, partial(page.view, rendering))

    app.add_exception_handler(InputError, _refused)
    app.add_exception_handler(RequestValidationError, _refused)
    app.add_exception_handler(Exception, _failed)
    return app


async def _refused(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        cause = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
    else:
        cause = error.cause if isinstance(error, InputError) else str(error)
    return JSONResponse({"detail": cause}, 422)


async def _failed(request: Request, error: Exception) -> Response:
    cause = "ran out of memory" if out_of_memory(error) else "failed"
    return JSONResponse({"detail": f"the server {cause} on this text; see its log"}, 500)

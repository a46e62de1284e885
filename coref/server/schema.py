"""The shapes in the OpenAPI schema. The jsonl format's own reader and writer do the work."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from coref.document import MARKUPS
from coref.result.entity import Entity, Quotation

Span = Annotated[tuple[int, int], Field(description="Start and exclusive end, in code points")]


class Text(BaseModel):
    """A line of the jsonl format. Other keys come back unchanged."""

    model_config = ConfigDict(
        extra="allow", json_schema_extra={"examples": [{"text": "Ines lost her badge."}]}
    )

    text: str
    id: str | int | float | None = None
    markup: Literal[MARKUPS] | None = None  # type: ignore[valid-type]
    speakers: list[tuple[int, int, str]] | None = Field(None, description="Start, end and name")
    mentions: list[Span] | None = Field(None, description="Cluster exactly these")


class Result(Text):
    """The line that `coref resolve --to jsonl --add-resolved --add-entities` writes."""

    model_config = ConfigDict(json_schema_extra={})

    clusters: list[list[Span]]
    names: list[str] = Field(description="One a cluster")
    probabilities: list[list[float]] = Field(description="One a mention")
    resolved: str = Field(description="The text with pronouns replaced")
    edits: list[tuple[int, int, str]] = Field(description="Start, end and replacement")
    left: list[tuple[int, int, str, str | None, float]] = Field(
        description="Pronouns that stayed: start, end, reason, likeliest name and its probability"
    )
    entities: list[Entity] | None = Field(None, description="If the model can find them")
    quotations: list[Quotation] | None = None


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    precision: str
    device: str
    pending: int = Field(description="Requests that are accepted and not yet answered")


class Refusal(BaseModel):
    detail: str = Field(description="The cause, and the remedy")


REFUSALS = {
    400: "The body is not JSON",
    401: "The token is missing or wrong",
    408: "The body came too slowly",
    413: "The body is too large",
    422: "The object or a parameter is not valid",
    503: "The queue is full",
}

"""What pages and trackers' programs send about gaze. Each uses its own clock, and screen pixels."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from relook.gaze.live.sources.protocol import Batch, Units
from relook.gaze.samples import Samples

MOST_SAMPLES_A_POST = 10_000
_MOST_CARDS = 1_000

Pixels = Annotated[float, Field(ge=-1e7, le=1e7)]
Time = Annotated[float, Field(ge=-1e15, le=1e15)]
Rect = tuple[Pixels, Pixels, Pixels, Pixels]
Items = Annotated[list[int | str], Field(max_length=_MOST_CARDS)]


class PostedSample(BaseModel):
    t_ms: Time
    x: float | None
    y: float | None
    pupil: float | None = None


class PostedSamples(BaseModel):
    samples: list[PostedSample] = Field(max_length=MOST_SAMPLES_A_POST)
    units: Units = "pixels"

    def batch(self) -> Batch:
        columns = ([getattr(one, name) for one in self.samples] for name in ("t_ms", "x", "y", "pupil"))
        return Batch(Samples.of(*columns), self.units)


class Message(BaseModel):
    now_ms: Time
    screen: tuple[Annotated[float, Field(ge=1, le=1e5)], Annotated[float, Field(ge=1, le=1e5)]]
    id: int | None = None
    """A message with an id is answered."""


class Shown(Message):
    type: Literal["shown"]
    page_id: str = Field(max_length=200)
    items: Items = Field(min_length=1)
    rects: list[Rect] = Field(max_length=_MOST_CARDS)
    view: Rect | None
    covers: list[Rect] = Field(max_length=20)


class Hidden(Message):
    type: Literal["hidden"]


class Clicked(Message):
    type: Literal["clicked"]
    x: Pixels
    y: Pixels


class Pointed(Message, PostedSamples):
    type: Literal["pointed"]


class AskState(Message):
    type: Literal["state"]


class AskLookedAt(Message):
    type: Literal["looked at"]
    onset_ms: Time


class AskVerdict(Message):
    type: Literal["verdict"]
    page_id: str
    changed: Items
    set_aside: Items


class AskDots(Message):
    type: Literal["dots"]
    dots: list[tuple[Pixels, Pixels, Time, Time]] = Field(min_length=1, max_length=25)


AnyMessage = Shown | Hidden | Clicked | Pointed | AskState | AskLookedAt | AskVerdict | AskDots
MESSAGES: TypeAdapter[AnyMessage] = TypeAdapter(Annotated[AnyMessage, Field(discriminator="type")])

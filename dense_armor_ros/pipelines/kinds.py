"""What passes between steps, and the inputs that a pipeline starts from."""

from enum import Enum


class Kind(Enum):
    """The value is how an error message calls it."""

    IMAGE = "an image"
    MASK = "a mask"
    FLOW = "flow"
    PATCHES = "patch features"
    VALUES = "named values"
    SCORE = "a score"
    TRACKS = "tracks"
    SHAPES = "shapes"
    LANDMARKS = "landmarks"
    EVENTS = "events"


PICTURES = (Kind.IMAGE, Kind.MASK)
NUMBERS = (Kind.VALUES, Kind.SCORE)

# Name -> (kind, the stream of messages that carries it)
INPUTS = {
    "image": (Kind.IMAGE, "image"),
    "joints": (Kind.VALUES, "joints"),
    "velocities": (Kind.VALUES, "joints"),
    "efforts": (Kind.VALUES, "joints"),
    "landmarks": (Kind.LANDMARKS, "landmarks"),
    "events": (Kind.EVENTS, "events"),
}

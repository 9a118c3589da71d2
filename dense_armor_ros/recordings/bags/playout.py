"""A bag's chosen messages as a node would have got them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import Bytes
from dense_armor_ros.messages.topics import TopicChoice
from dense_armor_ros.messages.video import VideoDecoder, VideoFrame
from dense_armor_ros.recordings.bags.reader import Bag
from dense_armor_ros.recordings.bags.storage import Message

NO_TIME_NS = 1  # ROS 1 cannot log a time of 0, and writes this
_FROM_ZERO_NS = 10**9  # a clock that is first heard below this did start at 0


def play_out(
    bag: Bag, choice: TopicChoice, note: Callable[[str], None]
) -> Iterator[tuple[int, str, Bytes | VideoFrame]]:
    """Log time in nanoseconds, topic and message. Video packets come as their frames."""
    video = VideoDecoder(bag.topics[choice.image].type if choice.image else "")
    for time, topic, data in _after_first_clock(iter(bag.messages(choice.names)), note):
        for item in video.frames(data) if topic == choice.image else (data,):
            yield time, topic, item


def _after_first_clock(messages: Iterator[Message], note: Callable[[str], None]) -> Iterable[Message]:
    """A recorder on simulated time logs all at 0 until it hears /clock. That is no silence of the camera."""
    newest: dict[str, Message] = {}
    counts: Counter[str] = Counter()
    for message in messages:
        if not 0 <= message[0] <= NO_TIME_NS:
            kept = [*newest.values()] if message[0] < _FROM_ZERO_NS else []
            if left_out := counts.total() - len(kept):
                note(f"left out {left_out} messages that were logged at time 0, before the first /clock")
            yield from (*kept, message)
            yield from messages
            return
        newest[message[1]] = message
        counts[message[1]] += 1
    if counts.total() > len(newest):
        raise InputError(
            "every message is logged at time 0: the recorder waited for a /clock that never came. "
            "Record without --use-sim-time, or publish /clock."
        )
    yield from newest.values()

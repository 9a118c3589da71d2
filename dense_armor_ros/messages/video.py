"""Topics of video packets, where a picture depends on the messages before it."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from dense_armor_ros.errors import InputError
from dense_armor_ros.extras import import_extra
from dense_armor_ros.frames.compressed import is_compressed
from dense_armor_ros.frames.encodings import Bytes, Picture
from dense_armor_ros.frames.h264 import FrameCounter
from dense_armor_ros.frames.pyav import RgbConverter, limit_decoder
from dense_armor_ros.messages.cdr import Reader
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, COMPRESSED_VIDEO, FFMPEG_PACKET, VIDEO_TYPES

# Publishers name the codec, or their encoder: "h264", "libx264", "hevc_nvenc", "h264;yuv420p;bgr8;rgb8".
_CODECS = {"264": "h264", "265": "hevc", "hevc": "hevc", "vp9": "vp9", "av1": "libdav1d"}
_MAX_DELAY = 32  # packets that a decoder may hold back
_MAX_PARAMETER_BYTES = 1 << 16


class VideoFrame(NamedTuple):
    """A frame of a video topic. `picture()` raises InputError if it cannot be trusted."""

    header: Header
    picture: Callable[[], Picture]


class _Packet(NamedTuple):
    header: Header
    form: str
    data: Bytes
    number: int | None = None  # where the publisher counts its frames


class VideoDecoder:
    """Takes every message of one camera topic, in order. Those that are whole images pass through."""

    def __init__(self, message_type: str) -> None:
        self._type = message_type
        self._stream: _Stream | None = None
        if message_type in VIDEO_TYPES:
            import_extra("av", "video")

    def frames(self, message: Bytes) -> list[Bytes | VideoFrame]:
        """What this message completes: mostly one frame, and none while the decoder waits for more."""
        try:
            packet = _read_packet(message, self._type)
        except InputError:
            packet = None  # the image decoder refuses it, and keeps its header
        if packet is None:
            return [message]
        try:
            codec = _codec(packet.form)
            if codec is None:
                raise InputError(f"unknown video format {packet.form[:40]!r}. Send H.264, H.265, VP9 or AV1.")
            if self._stream is None or self._stream.codec != codec:
                self._stream = _Stream(codec)
            return [*self._stream.decode(packet)]
        except InputError as error:
            return [VideoFrame(packet.header, partial(_refuse, str(error)))]


def _read_packet(message: Bytes, message_type: str) -> _Packet | None:
    if message_type not in (*VIDEO_TYPES, COMPRESSED_IMAGE):
        return None
    reader = Reader(message)
    header = Header.read(reader)  # CompressedVideo's timestamp and frame_id are laid out as one
    if message_type == COMPRESSED_VIDEO:
        data = reader.blob()
        return _Packet(header, reader.text(), data)
    if message_type == FFMPEG_PACKET:
        reader.numbers("i", 2)  # width, height
        form, (pts,), _ = reader.text(), reader.numbers("Q"), reader.numbers("B", 2)
        return _Packet(header, form, reader.blob(), pts)
    form, data = reader.text(), reader.blob()
    return _Packet(header, form, data) if _codec(form) and not is_compressed(data) else None


def _codec(form: str) -> str | None:
    return next((codec for word, codec in _CODECS.items() if word in form.lower()), None)


class _Stream:
    """One decoder. After a loss or damage it gives no picture until the next keyframe."""

    def __init__(self, codec: str) -> None:
        self.codec = codec
        self._av, self._to_rgb = import_extra("av", "video"), RgbConverter()
        try:
            self._context = self._av.CodecContext.create(codec, "r")
        except ValueError:
            raise InputError(f"this PyAV has no {codec} decoder. Upgrade it: pip install -U av") from None
        limit_decoder(self._context, threads=1, err_detect="explode")  # threads would hold frames back
        self._counter = FrameCounter() if codec == "h264" else None
        self._parameters = b""  # of a message without a picture, which FFmpeg refuses alone
        self._headers: dict[int, Header] = {}  # of the packets whose frames have not come out
        self._serial = 0
        self._number: int | None = None
        self._counts_by_one = False
        self._broken_at: int | None = None

    def decode(self, packet: _Packet) -> list[VideoFrame]:
        self._serial += 1
        self._headers.pop(self._serial - _MAX_DELAY, None)
        data, self._parameters = self._parameters + packet.data, b""
        try:
            if self._counter and not self._counter.add(data):
                if not data.startswith((b"\0\0\1", b"\0\0\0\1")) or len(data) > _MAX_PARAMETER_BYTES:
                    raise ValueError
                self._parameters = data
                return []
            if not data:
                raise ValueError  # FFmpeg would take it for the end of the stream
            if self._counter.lost if self._counter else self._skips_a_number(packet.number):
                self._broken_at = self._serial
            coded = self._av.Packet(data)
            coded.pts, self._headers[self._serial] = self._serial, packet.header
            frames = self._context.decode(coded)
        except (ValueError, self._av.error.FFmpegError):
            self._broken_at = self._serial
            self._headers.pop(self._serial, None)
            return [VideoFrame(packet.header, partial(_refuse, _NO_KEYFRAME))]
        return [self._frame(frame) for frame in frames if frame.pts in self._headers]

    def _skips_a_number(self, number: int | None) -> bool:
        last, self._number = self._number, number
        if number is None or last is None or self._context.has_b_frames:
            return False
        self._counts_by_one |= number == last + 1  # other publishers put a time there
        return self._counts_by_one and number != last + 1

    def _frame(self, frame: Any) -> VideoFrame:
        header = self._headers.pop(frame.pts)
        if self._context.has_b_frames:
            header = self._earliest(header)
        if frame.is_corrupt:
            self._broken_at = frame.pts
        elif frame.key_frame and frame.pts >= (self._broken_at or 0):
            self._broken_at = None
        if self._broken_at is not None:
            return VideoFrame(header, partial(_refuse, _NO_KEYFRAME))
        return VideoFrame(header, lambda: Picture(self._to_rgb(frame), (frame.width, frame.height)))

    def _earliest(self, header: Header) -> Header:
        """Some publishers stamp packets as they send them, which is not the order in which they show."""
        for serial, waiting in self._headers.items():
            if waiting < header and serial > self._serial - 8:
                header, self._headers[serial] = waiting, header
        return header


_NO_KEYFRAME = (
    "the video began between keyframes, or a packet is lost or damaged: no picture until the next keyframe. "
    "Send one every second, with its parameter sets, in Annex B form and over a reliable topic."
)


def _refuse(reason: str) -> Picture:
    raise InputError(reason)

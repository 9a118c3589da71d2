"""Finds lost frames in an H.264 stream (ITU-T H.264, 7.3.2.1.1 and 7.3.3).

FFmpeg decodes on past a loss without a word, and the smear that follows looks like something in view.
"""

import re

_UNIT_START = re.compile(rb"\x00\x00\x01")
_SLICE, _KEY_SLICE, _SEQUENCE_PARAMETERS = 1, 5, 7
_HIGH_PROFILES = {44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244}
_SLICE_HEAD_BYTES, _SEQUENCE_HEAD_BYTES = 24, 1024
_MAX_UNITS = 1000  # before a packet's first slice


class FrameCounter:
    """Follows `frame_num`, which rises by one after each frame that later ones refer to."""

    def __init__(self) -> None:
        self.lost = False  # whether such a frame is missing just before the last packet
        self._width = self._plane_bits = 0
        self._reference: int | None = None

    def add(self, packet: bytes) -> bool:
        """Take an Annex B packet. False if it holds no picture. Raises ValueError if it is malformed."""
        self.lost = False
        for _, start in zip(
            range(_MAX_UNITS), _UNIT_START.finditer(packet, 0, len(packet) - 1), strict=False
        ):
            at = start.end() + 1
            kind, is_reference = packet[at - 1] & 0x1F, packet[at - 1] & 0x60
            if kind == _SEQUENCE_PARAMETERS:
                self._read_parameters(_Bits(packet[at : at + _SEQUENCE_HEAD_BYTES]))
            elif kind in (_SLICE, _KEY_SLICE):
                if self._width:
                    number = self._frame_number(_Bits(packet[at : at + _SLICE_HEAD_BYTES]))
                    if kind == _SLICE and self._reference is not None:
                        self.lost = (number - self._reference) % 2**self._width > 1
                    if is_reference or self.lost:
                        self._reference = number if is_reference else number - 1
                return True
        return False

    def _frame_number(self, bits: "_Bits") -> int:
        for _ in ("first_mb_in_slice", "slice_type", "pic_parameter_set_id"):
            bits.golomb()
        bits.take(self._plane_bits)
        return bits.take(self._width)

    def _read_parameters(self, bits: "_Bits") -> None:
        profile = bits.take(24) >> 16
        bits.golomb()  # seq_parameter_set_id
        self._plane_bits = 0
        if profile in _HIGH_PROFILES:
            full_chroma = bits.golomb() == 3
            self._plane_bits = 2 * bits.take(full_chroma)
            for _ in ("bit_depth_luma", "bit_depth_chroma"):
                bits.golomb()
            has_scaling_lists = bits.take(2) & 1
            for index in range((12 if full_chroma else 8) * has_scaling_lists):
                if bits.take(1):
                    _skip_scaling_list(bits, 16 if index < 6 else 64)
        self._width = min(bits.golomb() + 4, 16)


def _skip_scaling_list(bits: "_Bits", size: int) -> None:
    scale = 8
    for _ in range(size):
        code = bits.golomb()
        scale = (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256
        if not scale:
            return


class _Bits:
    def __init__(self, unit: bytes) -> None:
        unescaped = unit.replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(unescaped, "big"), 8 * len(unescaped)

    def take(self, count: int) -> int:
        self._left -= count
        if self._left < 0:
            raise ValueError("the unit ends within its header")
        taken = self._value >> self._left
        self._value -= taken << self._left
        return taken

    def golomb(self) -> int:
        zeros = self._left - self._value.bit_length()
        return self.take(2 * zeros + 1) - 1

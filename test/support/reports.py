"""Reports of made-up verdicts."""

import math
from pathlib import Path

import numpy as np

from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.render.report import ReplaySetup, Report
from support.browser import DESKTOP, Page

EPOCH = 1.7e9  # 07:13:20 on 15 November 2023 in the browser's time zone
RED, GREEN = (200, 0, 0), (0, 200, 0)


def mask_of(left, top, right, bottom):
    mask = np.zeros((30, 40), np.uint8)
    mask[round(30 * top) : round(30 * bottom), round(40 * left) : round(40 * right)] = 255
    return mask


def plain(colour):
    return np.full((12, 16, 3), colour, np.uint8)


def run(seconds, alarms=(), rate=10, label=""):
    """Verdicts that see green, but red during `alarms`: (start, end, score), and perhaps the mask's box."""
    red, green = plain(RED), plain(GREEN)
    for t in np.arange(seconds * rate) / rate:
        score, *box = next((rest for start, end, *rest in alarms if start <= t <= end), [0.3])
        common = {"score": score, "channels": {"memory": score, "blur": math.nan}, "expected": green}
        common |= {"confidence": 1.0, "joint_motion": abs(math.sin(t)), "picture_motion": abs(math.cos(t))}
        if score > 1:
            mask = mask_of(*(box or (0, 0, 0.5, 0.5)))
            yield Verdict(EPOCH + t, "alarm", cause="intrusion", label=label, seen=red, mask=mask, **common)
        else:
            yield Verdict(EPOCH + t, "watching", seen=green, **common)


class ReportPage(Page):
    @classmethod
    def of(
        cls, browser, folder, verdicts, name="shift.mcap", screen=DESKTOP, image=None, joints=None, **setup
    ):
        report = Report(ReplaySetup(Path(folder, name), **setup))
        for verdict in verdicts:
            report.add(verdict, image, joints=joints and joints(verdict.stamp - EPOCH))
        report.write(folder / "report.html")
        return cls(browser, folder / "report.html", screen)

    def point(self, *shares):
        """Click the timeline at a share of its plot's width, or drag between two."""
        left, width, whole = self.script("return [LEFT, plotWidth(), canvas.clientWidth]")
        self.drag("#timeline", *(((left + share * width) / whole, 0.5) for share in shares))

    def lane(self, name):
        """The pixels of one lane of the timeline, in RGB."""
        left, width, top, gap, lanes = self.script(
            "return [LEFT, plotWidth(), AXIS, GAP, lanes.map(lane => [lane.name, lane.height])]"
        )
        for each, height in lanes:
            if each == name:
                return self.screenshot("#timeline")[top : top + height, left : left + width]
            top += height + gap
        raise LookupError(name)

    def seconds_shown(self):
        parts = self.text("#moment-title").split()[1].split(":")
        return sum(float(part) * 60**power for power, part in enumerate(reversed(parts)))

    def mark(self, index, label):
        if label in ("normal", "real"):
            self.click(f".event:nth-child({index + 1}) button.{label}")
        else:
            self.click(f".event:nth-child({index + 1}) input")
            self.press(*label, "ENTER")

    def marks(self):
        return [card.get_attribute("data-mark") for card in self.all(".event")]

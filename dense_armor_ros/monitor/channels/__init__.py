"""The channels. Where several are over their thresholds, the first one names the cause."""

from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.channels.blank import Blank
from dense_armor_ros.monitor.channels.defocus import Defocus
from dense_armor_ros.monitor.channels.frozen import Frozen
from dense_armor_ros.monitor.channels.haste import Haste
from dense_armor_ros.monitor.channels.intrusion import Intrusion
from dense_armor_ros.monitor.channels.lens import Covered, Smudged
from dense_armor_ros.monitor.channels.motion import WrongMotion
from dense_armor_ros.monitor.channels.moved import Moved
from dense_armor_ros.monitor.channels.part_missing import PartMissing
from dense_armor_ros.monitor.channels.pose import WrongPose
from dense_armor_ros.monitor.channels.scene import Scene

CHANNELS: tuple[type[Channel], ...] = (
    Blank,
    Frozen,
    Covered,
    Smudged,
    Defocus,
    Moved,
    WrongMotion,
    WrongPose,
    Intrusion,
    PartMissing,
    Haste,
    Scene,
)
CHANNEL_NAMES = tuple(channel.name for channel in CHANNELS)

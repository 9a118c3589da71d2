"""The channels. Where several are over their thresholds, the first one names the cause."""

from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.channels.frozen import Frozen
from dense_armor_ros.monitor.channels.haste import Haste
from dense_armor_ros.monitor.channels.intrusion import Intrusion
from dense_armor_ros.monitor.channels.lens import Blurred, Covered, PartlyCovered
from dense_armor_ros.monitor.channels.motion import WrongMotion
from dense_armor_ros.monitor.channels.moved import Moved
from dense_armor_ros.monitor.channels.pose import WrongPose
from dense_armor_ros.monitor.channels.scene import Scene

CHANNELS: tuple[type[Channel], ...] = (
    Covered,
    Frozen,
    PartlyCovered,
    Blurred,
    Moved,
    WrongMotion,
    WrongPose,
    Intrusion,
    Haste,
    Scene,
)
CHANNEL_NAMES = tuple(channel.name for channel in CHANNELS)

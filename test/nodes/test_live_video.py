"""Video topics and LeRobot episodes, live."""

import importlib.util
import os

import numpy as np
import pytest
from support import video
from support.lerobot import write_dataset
from support.live import INTRUSION, Robot, Watcher

from dense_armor_ros.messages.topics import TRANSPORTS


def message_class(kind, folder):
    """Without its package, a type travels under CompressedImage's name. Both ends handle only its bytes."""
    from sensor_msgs.msg import CompressedImage

    package, _, name = kind.split("/")
    if importlib.util.find_spec(package):
        return getattr(importlib.import_module(f"{package}.msg"), name)
    (folder / package).mkdir(parents=True)
    (folder / package / "msg.py").write_text(f"from sensor_msgs.msg import CompressedImage as {name}\n")
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))
    return CompressedImage


class VideoRobot(Robot):
    def __init__(self, ros, transport, message_type, seconds):
        super().__init__(ros, INTRUSION)
        self.camera = ros.publisher(message_type, f"image/{transport}", depth=200)
        self._kind = TRANSPORTS[transport]
        self._packets = video.packets([self.cell.image(step / 15) for step in range(15 * seconds + 1)])

    def send(self, message):
        if message.source != "camera":
            super().send(message)
            return
        index, data = self._packets[round(message.t * 15)]
        self.camera.publish(video.message(self._kind, message.t, data, pts=index))


@pytest.mark.parametrize("transport", ["foxglove", "ffmpeg", "compressed"])
def test_an_intruder_in_h264_raises_an_alarm_that_is_saved(transport, ros, patient, tmp_path):
    robot = VideoRobot(ros, transport, message_class(TRANSPORTS[transport], tmp_path / "types"), 9)
    watcher = Watcher(ros, image_transport=transport, event_folder=tmp_path / "events", **patient)
    robot.t = 4.2  # between keyframes
    robot.connect().work(4.6, rate=1.5)
    first = ros.until(
        lambda: next((each for each in watcher.frames if each["state"] == "alarm"), None), "an alarm"
    )
    assert first["cause"] == "intrusion" and first.t > INTRUSION.start
    ros.until(lambda: [*(tmp_path / "events").glob("*.jpg")], "a snapshot")
    watcher.check_clean_exit()


def test_a_missing_message_package_is_named(ros):
    if importlib.util.find_spec("foxglove_msgs"):
        pytest.skip("foxglove_msgs is installed")
    pytest.importorskip("av")
    node = ros.start("monitor", image_transport="foxglove")
    assert node.wait() == 2 and "apt install ros-$ROS_DISTRO-foxglove-msgs" in node.output


def test_the_player_publishes_a_lerobot_episode_with_its_joints(ros, tmp_path):
    from sensor_msgs.msg import Image, JointState

    films = {
        name: [[np.full((48, 64, 3), level + n, np.uint8)] * 9 for n in range(2)]
        for name, level in (("top", 30), ("wrist", 90))
    }
    root = write_dataset(tmp_path / "set", "v3.0", [np.zeros((9, 1)), np.ones((9, 1))], films, encoder=None)
    joints, images = ros.listen(JointState, "joint_states"), ros.listen(Image, "image")
    ros.start("player", root, "--camera", "wrist", "--episodes", "1", loop="true")
    ros.until(lambda: len(images) > 9 and joints, "a second pass")
    assert {image.data[0] for image in images} == {91} and {each.position[0] for each in joints} == {1}

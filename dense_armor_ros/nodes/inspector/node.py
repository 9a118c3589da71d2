"""The inspector node: services that teach and check the part in view."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Float32, String

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import resize
from dense_armor_ros.inspection.inspector import Finding, Inspector
from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.messages.standard import image_message
from dense_armor_ros.nodes.declared import Declared
from dense_armor_ros.nodes.inspector.settings import InspectorNodeSettings
from dense_armor_ros.nodes.inspector.still_camera import StillCamera, StillPicture
from dense_armor_ros.nodes.model_files import ModelFiles
from dense_armor_ros.nodes.triggers import offer_trigger
from dense_armor_ros.render.finding_overlay import draw_finding

_STILL = 0.2  # of the pose's tolerance: joints that move less stand still
_DRAIN_SECONDS = 0.5


class InspectorNode(Node):
    def __init__(self) -> None:
        super().__init__("inspector")
        self._declared = Declared(self, InspectorSettings, InspectorNodeSettings)
        self._model = self._declared[InspectorNodeSettings].model
        self._files = ModelFiles(self._model, "")
        if self._model and Path(self._model).expanduser().exists():
            self._files.reading(self._model)
            self._inspector = Inspector.load(self._model, self._declared[InspectorSettings])
            self.get_logger().info(f"Loaded {self._model}. " + "; ".join(self._inspector.summary()))
        else:
            self._inspector = Inspector(self._declared[InspectorSettings])
            absent = f"{self._model} does not exist yet" if self._model else "No `model` is set"
            self.get_logger().warning(f"{absent}: every part is unknown until good ones are taught.")
        self._camera = StillCamera(self, self._declared[InspectorNodeSettings])
        self.create_timer(_DRAIN_SECONDS, self._camera.drain)
        self._score = self.create_publisher(Float32, "~/score", 10)
        self._result = self.create_publisher(String, "~/result", 10)
        self._heat_map = self.create_publisher(Image, "~/heat_map", 2)
        self._overlay = self.create_publisher(Image, "~/overlay", 2)
        actions = {
            "check": self._check,
            "teach": self._teach,
            "teach_bad": self._teach_bad,
            "forget": self._forget,
        }
        for name, action in actions.items():
            offer_trigger(self, name, partial(self._with_present_settings, action))

    def _with_present_settings(self, action: Callable[[], tuple[bool, str]]) -> tuple[bool, str]:
        self._inspector.settings = self._declared[InspectorSettings]
        return action()

    def _capture(self) -> StillPicture:
        play = _STILL * self._inspector.model.tolerance
        return self._camera.capture(
            self._inspector.model.joint_names, play, self._declared[InspectorNodeSettings]
        )

    def _check(self) -> tuple[bool, str]:
        try:
            still = self._capture()
        except InputError as error:
            finding = Finding("unknown", str(error))
        else:
            finding = self._inspector.check(still.pixels, still.joints)
            self._show(still, finding)
        self._score.publish(Float32(data=finding.score))
        self._result.publish(String(data=finding.result))
        return finding.result == "pass", str(finding)

    def _show(self, still: StillPicture, finding: Finding) -> None:
        if finding.heat is not None and self._heat_map.get_subscription_count():
            heat = resize(finding.heat, (still.pixels.shape[1], still.pixels.shape[0]))
            self._heat_map.publish(image_message(still.header, heat))
        if self._overlay.get_subscription_count():
            self._overlay.publish(image_message(still.header, draw_finding(still.pixels, finding)))

    def _teach(self) -> tuple[bool, str]:
        still = self._capture()
        before = self._inspector.check(still.pixels, still.joints)
        index = self._inspector.teach(still.pixels, still.joints)
        self._inspector.fit(index, if_due=True)
        done = self._inspector.report(index)
        if self._inspector.latest_is_set_aside(index):
            return False, self._saved(f"this picture is set aside; {done}")[1]
        if before.result == "fail":
            done += f"; this one would have failed ({before.score:.2f}), so call ~/forget if it was bad"
        return self._saved(done)

    def _teach_bad(self) -> tuple[bool, str]:
        still = self._capture()
        return self._saved(self._inspector.report(self._inspector.teach_bad(still.pixels, still.joints)))

    def _forget(self) -> tuple[bool, str]:
        return self._saved(self._inspector.forget(self._capture().joints))

    def _saved(self, done: str) -> tuple[bool, str]:
        if not self._model:
            return True, f"{done}. Not saved: no `model` is set."
        try:
            self._files.save(self._inspector.save)
        except InputError as error:
            return False, f"{done}, but it is not saved: {error}"
        return True, done

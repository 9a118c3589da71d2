"""The inspector node: services that teach and check the part in view."""

import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from rclpy.node import Node
from rclpy.task import Future
from sensor_msgs.msg import Image
from std_msgs.msg import Float32, String

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import resize
from dense_armor_ros.inspection.inspector import Finding, Inspector
from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.messages.standard import image_message
from dense_armor_ros.nodes.declared import Declared
from dense_armor_ros.nodes.inspector.fitting import BackgroundInspector
from dense_armor_ros.nodes.inspector.settings import InspectorNodeSettings
from dense_armor_ros.nodes.inspector.still_camera import StillCamera, StillPicture
from dense_armor_ros.nodes.model_files import ModelFiles
from dense_armor_ros.nodes.triggers import offer_trigger
from dense_armor_ros.render.finding_overlay import draw_finding

_STILL = 0.2  # of the pose's tolerance: joints that move less stand still
_DRAIN_SECONDS = 0.5
_FIT_POLL_SECONDS = 0.1


class InspectorNode(Node):
    def __init__(self) -> None:
        super().__init__("inspector")
        self._declared = Declared(self, InspectorSettings, InspectorNodeSettings)
        self._model = self._declared[InspectorNodeSettings].model
        self._files = ModelFiles(self._model, "")
        if self._model and Path(self._model).expanduser().exists():
            self._files.reading(self._model)
            loaded = Inspector.load(self._model, self._declared[InspectorSettings])
            self._inspector = BackgroundInspector(loaded.settings, loaded.model)
            self.get_logger().info(f"Loaded {self._model}. " + "; ".join(self._inspector.summary()))
        else:
            self._inspector = BackgroundInspector(self._declared[InspectorSettings])
            absent = f"{self._model} does not exist yet" if self._model else "No `model` is set"
            self.get_logger().warning(f"{absent}: every part is unknown until good ones are taught.")
        self._camera = StillCamera(self, self._declared[InspectorNodeSettings])
        self.create_timer(_DRAIN_SECONDS, self._camera.drain)
        self._waiting: dict[Future, Callable[[], bool]] = {}  # calls, each with what it waits for
        self.create_timer(_FIT_POLL_SECONDS, self._follow_fits)
        self._score = self.create_publisher(Float32, "~/score", 10)
        self._result = self.create_publisher(String, "~/result", 10)
        self._heat_map = self.create_publisher(Image, "~/heat_map", 2)
        self._overlay = self.create_publisher(Image, "~/overlay", 2)
        offer_trigger(self, "check", self._check)
        offer_trigger(self, "teach", self._teach)
        offer_trigger(self, "teach_bad", self._teach_bad)
        offer_trigger(self, "forget", self._forget)

    def _follow_fits(self) -> None:
        self._inspector.settings = self._declared[InspectorSettings]
        try:
            if (index := self._inspector.advance()) is not None:
                self.get_logger().info(f"fitted: {self._saved(self._inspector.report(index))[1]}")
        except InputError as error:
            self.get_logger().error(f"a pose could not be fitted: {error}")
        for future in [future for future, condition in self._waiting.items() if condition()]:
            del self._waiting[future]
            future.set_result(None)

    async def _until(self, condition: Callable[[], bool]) -> None:
        if not condition():
            future = Future(executor=self.executor)
            self._waiting[future] = condition
            await future

    def _capture(self) -> StillPicture:
        self._inspector.settings = self._declared[InspectorSettings]
        play = _STILL * self._inspector.model.tolerance
        return self._camera.capture(
            self._inspector.model.joint_names, play, self._declared[InspectorNodeSettings]
        )

    async def _check(self) -> tuple[bool, str]:
        try:
            still = self._capture()
        except InputError as error:
            finding = Finding("unknown", str(error))
        else:
            await self._until(lambda: not self._inspector.awaits_fit(still.joints, first=True))
            finding = self._inspector.check(still.pixels, still.joints)
            if self._inspector.awaits_fit(still.joints):
                finding = replace(
                    finding, reason=f"{finding.reason}; the newest parts are still being fitted"
                )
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

    async def _teach(self) -> tuple[bool, str]:
        still, inspector = self._capture(), self._inspector
        before = inspector.check(still.pixels, still.joints)
        index = inspector.teach(still.pixels, still.joints)
        if inspector.awaits_fit(still.joints):
            self._saved("")  # the picture must outlast a node that ends during the wait
            deadline = time.monotonic() + self._declared[InspectorNodeSettings].fit_wait_seconds
            await self._until(lambda: not inspector.awaits_fit(still.joints) or time.monotonic() >= deadline)
            index = inspector.index_of(still.joints)
        done = inspector.report(index)
        if inspector.latest_is_set_aside(index):
            return False, self._saved(f"this picture is set aside; {done}")[1]
        if inspector.awaits_fit(still.joints):
            done += "; it is still being fitted, and the log will name any picture that is set aside"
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

"""The monitor node: its lifecycle, parameters and services."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from std_srvs.srv import Trigger

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.nodes.declared import Declared, check_files_apply
from dense_armor_ros.nodes.monitor.loop import MonitorLoop
from dense_armor_ros.nodes.settings import NodeSettings
from dense_armor_ros.nodes.spinner import LONGEST_WAIT
from dense_armor_ros.nodes.subscription import PolledSubscription


class MonitorNode(LifecycleNode):
    """Configuring loads the model. The topics exist while the node is active."""

    def __init__(self, argv: list[str]) -> None:
        self._watch: MonitorLoop | None = None  # first: Kilted destroys even a node that failed to start
        super().__init__("dense_armor")
        self._declared = Declared(self, Settings, NodeSettings)
        check_files_apply(self, argv, Settings, NodeSettings)
        self._own = self._declared[NodeSettings]
        self._monitor: Monitor | None = None
        self._refusal: Exception | None = None
        for name, action in (("save", self._save), ("relearn", self._relearn), ("accept", self._accept)):
            self.create_service(Trigger, f"~/{name}", partial(self._answer, action))
        if self._own.autostart:
            for transition in (self.trigger_configure, self.trigger_activate):
                transition()
                if self._refusal:
                    raise self._refusal

    @property
    def wakers(self) -> list[PolledSubscription]:
        return [self._watch.image] if self._watch else []

    def poll(self) -> float:
        if self._watch and self._monitor:
            if self._monitor.settings is not self._declared[Settings]:
                self._monitor.settings = self._declared[Settings]
            self._watch.poll()
        return LONGEST_WAIT

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._load)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._start)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._stop)

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self._monitor = None
        return self._attempt(self._stop)

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        return self.on_cleanup(state)

    def destroy_node(self) -> None:
        self._stop()
        super().destroy_node()

    def _attempt(self, step: Callable[[], None]) -> TransitionCallbackReturn:
        try:
            step()
        except Exception as error:  # rclpy would swallow it without a word
            self._refusal = error
            if self.executor:  # else the node is starting, and the process ends with this error
                self.get_logger().error(str(error))
            return TransitionCallbackReturn.FAILURE
        return TransitionCallbackReturn.SUCCESS

    def _load(self) -> None:
        model = Model.load(self._own.model) if self._own.model else None
        self._monitor = Monitor(model, self._declared[Settings])

    def _start(self) -> None:
        assert self._monitor
        self._watch = MonitorLoop(self, self._monitor, self._own)

    def _stop(self) -> None:
        watch, self._watch = self._watch, None
        if watch:
            watch.close()

    def _answer(self, action: Callable[[Monitor], str], _request: Any, response: Any) -> Any:
        try:
            if self._monitor is None:
                raise InputError("the node is not configured. Configure it first.")
            response.message, response.success = action(self._monitor), True
        except InputError as error:
            response.message = str(error)
        self.get_logger().info(response.message)
        return response

    def _save(self, monitor: Monitor) -> str:
        path = self._own.save_path or self._own.model
        if not path:
            raise InputError("there is nowhere to save. Start the node with the parameter save_path.")
        if monitor.model is None:
            raise InputError("there is no model yet. Wait until learning has ended.")
        monitor.model.save(path)
        return f"saved the model as {path}"

    def _relearn(self, monitor: Monitor) -> str:
        monitor.relearn()
        return f"learning anew from the next {monitor.settings.learn_seconds:g} s"

    def _accept(self, monitor: Monitor) -> str:
        if monitor.model is None:
            raise InputError("the monitor is still learning, and takes all that it sees as normal.")
        monitor.accept()
        return "the present scene is taken as normal"

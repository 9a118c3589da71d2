"""The monitor node: its lifecycle, parameters and services."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import file_version
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.nodes.background import BackgroundExecutor
from dense_armor_ros.nodes.declared import Declared, check_files_apply
from dense_armor_ros.nodes.model_files import ModelFiles
from dense_armor_ros.nodes.monitor.loop import MonitorLoop
from dense_armor_ros.nodes.settings import NodeSettings
from dense_armor_ros.nodes.spinner import LONGEST_WAIT
from dense_armor_ros.nodes.subscription import PolledSubscription
from dense_armor_ros.nodes.triggers import offer_trigger


class MonitorNode(LifecycleNode):
    """Configuring loads the model. The topics exist while the node is active."""

    _files: ModelFiles

    def __init__(self, argv: list[str]) -> None:
        self._loop: MonitorLoop | None = None  # first: Kilted destroys even a node that failed to start
        super().__init__("dense_armor")
        self._declared = Declared(self, Settings, NodeSettings)
        self._declared.before_change["model"] = self._change_model
        check_files_apply(self, argv, Settings, NodeSettings)
        self._monitor: Monitor | None = None
        self._background = BackgroundExecutor()
        self._loading: Future[Model] | None = None
        self._load_error = ""
        self._refusal: Exception | None = None
        for name, action in (("save", self._save), ("relearn", self._relearn), ("accept", self._accept)):
            offer_trigger(self, name, partial(self._if_configured, action))
        if self._declared[NodeSettings].autostart:
            for transition in (self.trigger_configure, self.trigger_activate):
                transition()
                if self._refusal:
                    raise self._refusal
        self._first_load = self._loading  # if that fails, the node ends as for any bad model at its start

    @property
    def wakers(self) -> list[PolledSubscription]:
        return [self._loop.image] if self._loop else []

    def poll(self) -> float:
        if self._monitor:
            if self._monitor.settings is not self._declared[Settings]:
                self._monitor.settings = self._declared[Settings]
            if self._loading and self._loading.done():
                self._finish_loading(self._monitor, self._loading)
            if self._loop:
                self._loop.poll(self._files.source, self._load_error)
        return LONGEST_WAIT

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._configure)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._start)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        return self._attempt(self._stop)

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        if self._monitor:
            self._switch(self._monitor, "")  # ends a fit that is under way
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

    def _configure(self) -> None:
        own = self._declared[NodeSettings]
        self._files = ModelFiles(own.model, own.save_path)
        path = self._files.first()
        if path != own.model:
            self._tell_of_saved_model(own)
        self._files.reading(path)
        refit = bool(path) and Model.needs_refit(path)
        self._monitor = Monitor(
            Model.load(path) if path and not refit else None, self._declared[Settings], self._background
        )
        if refit:
            self.get_logger().warning(
                f"{path} has an earlier format and is fitted anew. ~/save keeps the fit."
            )
            self._switch(self._monitor, path)

    def _tell_of_saved_model(self, own: NodeSettings) -> None:
        given, saved = file_version(own.model) if own.model else None, file_version(own.save_path)
        words = f"starting from the model in save_path, {own.save_path}"
        if given and saved and given.modified_ns > saved.modified_ns:
            self.get_logger().warning(f"{words}, although {own.model} is newer. Move it away to use that.")
        else:
            self.get_logger().info(words)

    def _change_model(self, path: str) -> None:
        """Raises InputError, and goes on as before, for a file that holds no model."""
        if path:
            Model.needs_refit(path)
        if self._monitor is None or not (path or self._declared[NodeSettings].model):
            return
        self._files.choose(path)
        if self._load_error or not self._files.holds_present_model(path):
            self.get_logger().info(f"changing to the model {path}" if path else "learning anew")
            self._switch(self._monitor, path)

    def _switch(self, monitor: Monitor, path: str) -> None:
        """Stop judging at once. Go on when the file is loaded, or without one when a model is learned."""
        if self._loading:
            self._loading.cancel()
        self._loading, self._load_error = None, ""
        self._files.reading(path)
        if path:
            monitor.await_model()
            self._loading = self._background.submit(Model.load, path)
        else:
            monitor.relearn()
        if self._loop:
            self._loop.announce_no_model()

    def _finish_loading(self, monitor: Monitor, loaded: Future[Model]) -> None:
        self._loading = None
        try:
            monitor.model = model = loaded.result()
        except Exception as error:
            if loaded is self._first_load:
                raise
            self._load_error = str(error)
            self.get_logger().error(self._load_error)
        else:
            self.get_logger().info("; ".join(model.summary()))

    def _start(self) -> None:
        assert self._monitor
        self._loop = MonitorLoop(self, self._monitor, self._declared[NodeSettings])

    def _stop(self) -> None:
        loop, self._loop = self._loop, None
        if loop:
            loop.close()

    def _if_configured(self, action: Callable[[Monitor], str]) -> str:
        if self._monitor is None:
            raise InputError("the node is not configured. Configure it first.")
        return action(self._monitor)

    def _save(self, monitor: Monitor) -> str:
        self._files.check_can_save()
        if (model := monitor.model) is None:
            raise InputError("there is no model yet. Wait until the state is no longer `learning`.")
        if self._loop and not model.topics.image:
            model = replace(model, topics=self._loop.heard_topics())
        return self._files.save(model.save)

    def _relearn(self, monitor: Monitor) -> str:
        self._switch(monitor, "")
        return f"learning anew from the next {monitor.settings.learn_seconds:g} s"

    def _accept(self, monitor: Monitor) -> str:
        if self._loop is None:
            raise InputError("nothing was accepted, because the node is not active and sees nothing")
        return monitor.accept()

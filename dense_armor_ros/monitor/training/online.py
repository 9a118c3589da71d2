"""A monitor's learning from its own stream."""

from concurrent.futures import Executor, Future

from dense_armor_ros.monitor.inputs.synchronizer import InputFrame, InputSynchronizer, OtherJoints
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.fit import train
from dense_armor_ros.monitor.training.learner import DUPLICATE, Learner
from dense_armor_ros.monitor.verdict import Verdict

_RETRY_S = 10.0  # of further learning after a fit has failed


class OnlineLearning:
    """Learns for `learn_seconds`, and then fits: in the executor if there is one, else at once."""

    def __init__(self, inputs: InputSynchronizer, settings: Settings, executor: Executor | None) -> None:
        self._inputs, self._executor = inputs, executor
        self._learner = Learner(settings)
        self._fit: Future[Model] | None = None
        self._retry_at = 0.0

    @property
    def fitting(self) -> bool:
        return self._fit is not None

    @property
    def warnings(self) -> list[str]:
        """Of what was left out of the last fit."""
        return [line for line in self._learner.report if line.startswith("warning")]

    def configure(self, settings: Settings) -> None:
        self._learner.settings = settings

    def cancel(self) -> None:
        if self._fit:
            self._fit.cancel()

    def process(self, frame: InputFrame) -> Verdict:
        sample = self._learner.learn_from(self._inputs, frame)
        if self._learner.joint_trouble:
            raise OtherJoints(self._learner.joint_trouble)
        seen = sample.measurements.picture if sample else None
        return Verdict(0.0, "learning", seen=seen, flow=self._inputs.preprocessor.last_flow)

    def result(self) -> Model | None:
        """The model, once it is fitted. A fit that fails raises its error here, and is tried again later."""
        learner = self._learner
        if self._fit is None:
            # A short recording that plays in a loop has shown all that it has.
            seconds = learner.seconds + learner.uses[-1].left_out.get(DUPLICATE, 0.0)
            if seconds < max(learner.settings.learn_seconds, self._retry_at) or not learner.has_enough:
                return None
            self._retry_at = seconds + _RETRY_S
            if self._executor is None:
                return learner.finish()
            self._fit = self._executor.submit(train, learner.normal_work())
        if not self._fit.done():
            return None
        done, self._fit = self._fit, None
        return done.result()

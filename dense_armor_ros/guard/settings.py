"""The guard's settings: the one definition behind its parameters and their docs."""

from dataclasses import dataclass

from dense_armor_ros.errors import InputError
from dense_armor_ros.parameters.definition import setting, validate


@dataclass(frozen=True)
class GuardSettings:
    """Whom the guard listens to, and what an alarm means."""

    monitors: tuple[str, ...] = setting(("dense_armor",), "The monitor nodes. All of them must watch.")
    report_timeout: float = setting(
        0.8, "Seconds without a judged frame from a monitor before the guard says stop.", limits=(0.1, 600.0)
    )
    slow_scale: float = setting(0.3, "The share of full speed at the level slow.", limits=(0.01, 1.0))
    slow_causes: tuple[str, ...] = setting((), "Causes that slow the robot instead of stopping it.")
    go_causes: tuple[str, ...] = setting((), "Causes that neither slow nor stop it.")
    slow_zones: tuple[str, ...] = setting((), "Zones where an intrusion slows: each 'name: x,y x,y x,y'.")
    stop_zones: tuple[str, ...] = setting((), "Zones where an intrusion stops. They win where zones overlap.")
    keep_latch: bool = setting(True, "Whether a latched stop outlasts a restart, in a file under ROS_HOME.")

    def __post_init__(self) -> None:
        validate(self)
        if not self.monitors:
            raise InputError("parameter 'monitors' is empty: name at least one monitor node")


@dataclass(frozen=True)
class ActionSettings:
    """How the guard acts on the robot. All of it is off by default."""

    cmd_vel_in: str = setting("", "A Twist or TwistStamped topic to pass on, scaled.")
    cmd_vel_out: str = setting("", "The topic that it is passed on to, with the same type.")
    cancel_actions: tuple[str, ...] = setting((), "Actions whose goals are cancelled during a stop.")
    pause_services: tuple[str, ...] = setting(
        (), "SetBool or Trigger services, called each second of a stop. A SetBool gets true, and false after."
    )
    resume_services: tuple[str, ...] = setting((), "Trigger services, called when a stop has ended.")

    def __post_init__(self) -> None:
        validate(self)
        if bool(self.cmd_vel_in) != bool(self.cmd_vel_out):
            raise InputError("parameters 'cmd_vel_in' and 'cmd_vel_out' go together: set both, or neither")

"""Real nodes in other processes, and a peer to talk to them, in a ROS domain of their own on loopback.

Tests get a `Ros` as the fixture `ros`.
"""

import contextlib
import fcntl
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dense_armor_ros.nodes.loopback import loopback_environment

PATIENCE = 60.0  # seconds; only a failing test waits this long
ROOT = Path(__file__).parents[2]


@contextlib.contextmanager
def own_domain():
    """Environment variables for a domain on loopback that no other test on this machine uses meanwhile."""
    for step in range(60):
        domain = 40 + (os.getpid() + next(_turns) + step) % 60
        with (Path(tempfile.gettempdir()) / f"dense_armor_ros-{os.getuid()}-{domain}.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield loopback_environment(domain)
            return
    raise RuntimeError("every ROS domain for tests is in use")


_turns = iter(range(sys.maxsize))  # a fresh domain has no echoes of the last test's nodes


class Process:
    """A Python child process, its output in a file."""

    def __init__(self, arguments, log):
        self._log = log
        path = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        with log.open("wb") as file:
            self.popen = subprocess.Popen(
                [sys.executable, *map(str, arguments)],
                stdout=file,
                stderr=subprocess.STDOUT,
                cwd=log.parent,
                env={**os.environ, "PYTHONPATH": path, "PYTHONUNBUFFERED": "1"},
            )

    @property
    def output(self):
        return self._log.read_text(errors="replace")

    def wait(self):
        return self.popen.wait(PATIENCE)

    def stop(self, number=signal.SIGINT):
        """Send the signal, and return the exit status."""
        self.popen.send_signal(number)
        return self.wait()

    def close(self):
        try:
            self.stop()
        except subprocess.TimeoutExpired:
            self.stop(signal.SIGKILL)
        sys.stdout.write(
            self.output[-3000:] if "PYTEST_CURRENT_TEST" in os.environ else ""
        )  # shown on failure


class Ros:
    """Starts processes, and is itself a node that publishes, listens and calls. Use it in a `with`."""

    def __init__(self, folder):
        self._folder = Path(folder)
        self._processes = []
        self._clients = {}

    def __enter__(self):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        with contextlib.ExitStack() as stack:
            stack.callback(_restore_environment, dict(os.environ))
            os.environ.update(stack.enter_context(own_domain()))
            os.environ.update(ROS_HOME=str(self._folder / "ros_home"), ROS_LOG_DIR=str(self._folder / "log"))
            context = rclpy.Context()
            rclpy.init(args=[], context=context)
            stack.callback(context.try_shutdown)
            self.node = rclpy.create_node("peer", context=context, start_parameter_services=False)
            stack.callback(self.node.destroy_node)
            self._executor = SingleThreadedExecutor(context=context)
            self._executor.add_node(self.node)
            stack.callback(self._executor.shutdown)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *error):
        self._stack.close()

    def python(self, *arguments):
        process = Process(arguments, self._folder / f"process{len(self._processes)}.txt")
        self._processes.append(process)
        self._stack.callback(process.close)
        return process

    def start(self, *command, remap=None, **parameters):
        """Run `python -m dense_armor_ros COMMAND --ros-args -r ... -p ...`."""
        options = [word for old, new in (remap or {}).items() for word in ("-r", f"{old}:={new}")]
        options += [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
        return self.python("-m", "dense_armor_ros", *command, "--ros-args", *options)

    def publisher(self, message_type, topic, *, reliable=True, depth=10):
        return self.node.create_publisher(message_type, topic, _qos(depth, reliable))

    def listen(self, message_type, topic, *, latched=False, raw=False, depth=1000):
        """A list that fills with the topic's messages while this node spins."""
        heard = []
        self.node.create_subscription(message_type, topic, heard.append, _qos(depth, True, latched), raw=raw)
        return heard

    def call(self, service_type, name, request=None):
        if (key := (name, len(self._processes))) not in self._clients:
            self._clients[key] = self.node.create_client(service_type, name)
            self.until(self._clients[key].service_is_ready, f"the service {name}")
            self._become_known_to(name.rpartition("/")[0])
        client = self._clients[key]
        future = client.call_async(request or service_type.Request())
        self.until(future.done, f"an answer from {name}")
        return future.result()

    def _become_known_to(self, node):
        """Fast DDS drops an answer to a client that the server has not discovered yet.

        Clients are discovered in order, so once a newer one gets an answer, the older ones will too.
        """
        from rcl_interfaces.srv import ListParameters

        client, asked = self.node.create_client(ListParameters, f"{node}/list_parameters"), []

        def ask():
            asked.append(client.call_async(ListParameters.Request()))

        self.until(lambda: any(each.done() for each in asked), f"{node} to answer", each=ask, period=0.05)
        self.node.destroy_client(client)

    def set_parameter(self, node, name, value):
        """What `ros2 param set` does; returns the SetParametersResult."""
        from rcl_interfaces.srv import SetParameters
        from rclpy.parameter import Parameter

        request = SetParameters.Request(parameters=[Parameter(name, value=value).to_parameter_msg()])
        return self.call(SetParameters, f"{node}/set_parameters", request).results[0]

    def spin(self, seconds):
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._executor.spin_once(left)

    def until(self, condition, what="the condition", *, each=None, period=0.02, timeout=PATIENCE):
        """Spin until `condition()` is true, and return it. `each()` is called every `period` meanwhile."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if time.monotonic() > deadline:
                said = "\n".join(process.output[-3000:] for process in self._processes)
                raise AssertionError(f"waited in vain for {what}. The processes said:\n{said}")
            if each:
                each()
            self.spin(period)
        return result


def _qos(depth, reliable, latched=False):
    from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def _restore_environment(saved):
    os.environ.clear()
    os.environ.update(saved)

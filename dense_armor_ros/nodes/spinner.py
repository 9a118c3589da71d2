"""Waits for a node's work at a fraction of the cost of rclpy's executor."""

import time
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation as rcl

LONGEST_WAIT = 0.1  # seconds; Python handles a signal only between waits
_EXECUTOR_PERIOD = 0.5


class Spinner:
    """Spins a node in the calling thread.

    A plain node gets rclpy's executor. That rebuilds its wait set in Python for each message, so a
    node with heavy traffic reads its `PolledSubscription`s itself, and has two members instead of callbacks:

    - `poll()` does the pending work, and returns the seconds until it wants to be called again;
    - `wakers` lists the subscriptions whose messages end that wait early.

    Its services are answered within 0.2 s. Any timers and callbacks, such as /clock's, run twice a second.
    """

    def __init__(self, node: Any) -> None:
        self._node = node
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._executor_due = self._services_due = 0.0
        self._wait_sets: dict[tuple[int, ...], Any] = {}

    def spin_once(self) -> None:
        if not hasattr(self._node, "poll"):
            self._execute(LONGEST_WAIT)
            return
        timeout = self._node.poll()
        if not self._node.context.ok():
            return
        if self._wait(min(max(timeout, 0.0), LONGEST_WAIT)) or time.monotonic() > self._executor_due:
            self._executor_due = time.monotonic() + _EXECUTOR_PERIOD
            self._execute(0.0)

    def _wait(self, timeout: float) -> bool:
        """Sleep until there is something to do; true if that is a service's request or response."""
        wakers, clients, services = self._node.wakers, list(self._node.clients), []
        # A node has a dozen services, and adding them costs more than the wait itself.
        now = time.monotonic()
        if not wakers or now > self._services_due:
            services = list(self._node.services)
            self._services_due = now + LONGEST_WAIT
        sizes = len(wakers), 0, 0, len(clients), len(services), 0  # no guard conditions, timers or events
        if sizes not in self._wait_sets:
            self._wait_sets[sizes] = rcl.WaitSet(*sizes, self._node.context.handle)
        wait_set = self._wait_sets[sizes]
        wait_set.clear_entities()
        for source in wakers:
            wait_set.add_subscription(source.subscription.handle)
        for client in clients:
            wait_set.add_client(client.handle)
        for service in services:
            wait_set.add_service(service.handle)
        wait_set.wait(int(timeout * 1e9))
        asked = bool(services and wait_set.get_ready_entities("service"))
        if asked:
            self._services_due = 0.0  # more may be waiting
        return asked or bool(clients and wait_set.get_ready_entities("client"))

    def _execute(self, timeout: float) -> None:
        try:
            self._executor.spin_once(timeout)
        except (rcl.RCLError, UnicodeDecodeError) as error:
            # rclpy raises for a lifecycle transition that does not exist, and for text that is not UTF-8.
            if self._node.context.ok():
                self._node.get_logger().warning(f"A request was refused: {error}")

"""The `Trigger` services that the nodes offer."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from std_srvs.srv import Trigger

from dense_armor_ros.errors import InputError


def offer_trigger(node: Node, name: str, action: Callable[[], str | tuple[bool, str]]) -> None:
    """Serve `~/name`, and log each answer.

    `action` gives the message, or success and message. It refuses by raising InputError.
    """

    def answer(_request: Any, response: Any) -> Any:
        try:
            result = action()
        except InputError as error:
            result = False, str(error)
        response.success, response.message = (True, result) if isinstance(result, str) else result
        node.get_logger().info(f"{name}: {response.message}")
        return response

    node.create_service(Trigger, f"~/{name}", answer)

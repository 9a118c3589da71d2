"""The `Trigger` services that the nodes offer."""

from collections.abc import Awaitable, Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from std_srvs.srv import Trigger

from dense_armor_ros.errors import InputError

Answer = str | tuple[bool, str]  # the message, or success and message


def offer_trigger(node: Node, name: str, action: Callable[[], Answer | Awaitable[Answer]]) -> None:
    """Serve `~/name`, and log each answer. `action` refuses by raising InputError.

    While a coroutine awaits one of rclpy's futures, the node does its other work.
    """

    async def answer(_request: Any, response: Any) -> Any:
        try:
            result = action()
            if isinstance(result, Awaitable):
                result = await result
        except InputError as error:
            result = False, str(error)
        response.success, response.message = (True, result) if isinstance(result, str) else result
        node.get_logger().info(f"{name}: {response.message}")
        return response

    node.create_service(Trigger, f"~/{name}", answer, callback_group=ReentrantCallbackGroup())

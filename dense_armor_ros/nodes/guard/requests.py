"""Service calls that never block, and never pile up behind a server that does not answer."""

from typing import Any


class LatestRequest:
    """A client that keeps track of its latest request only."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self._future: Any = None

    def send(self, request: Any) -> None:
        self.forget()
        self._future = self.client.call_async(request)

    def forget(self) -> None:
        if self.pending:
            self.client.remove_pending_request(self._future)
        self._future = None

    @property
    def pending(self) -> bool:
        return self._future is not None and not self._future.done()

    @property
    def answer(self) -> Any:
        """The response, or None while there is none."""
        return self._future.result() if self._future else None

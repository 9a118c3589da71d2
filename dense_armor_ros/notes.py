"""Things to tell the user, each of them once."""


class Notes:
    """Holds notes until they are taken. Past `most` different ones it takes no more, which bounds it.

    >>> notes = Notes()
    >>> for text in ("no stamps", "no joints", "no stamps"):
    ...     notes.add(text)
    >>> notes.take(), notes.add("no joints"), notes.take()
    (['no stamps', 'no joints'], None, [])
    """

    def __init__(self, most: int = 100) -> None:
        self._most = most
        self._said: set[str] = set()
        self._waiting: list[str] = []

    def add(self, text: str, key: str = "") -> None:
        """Notes with the same `key` count as one."""
        if (key := key or text) not in self._said and len(self._said) < self._most:
            self._said.add(key)
            self._waiting.append(text)

    def take(self) -> list[str]:
        """Those added since the last call."""
        waiting, self._waiting = self._waiting, []
        return waiting

"""Why a line cannot be read."""


class NotationError(ValueError):
    """A line of mathematics cannot be read."""


class TooLargeToRead(NotationError):
    """A line is past one of the limits on its size. It may well be right."""


class Undeclared(NotationError):
    """A line uses a name that has no meaning."""

    def __init__(self, name: str, hint: str, remedy: str) -> None:
        super().__init__(" ".join(filter(None, [f"{name} is not declared.", hint, remedy])))
        self.name, self.hint = name, hint

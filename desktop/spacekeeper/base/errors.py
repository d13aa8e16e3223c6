"""The one error that doors show to people."""


class SpaceError(Exception):
    """A refusal or failure, with a stable `code` and a message that names the cause."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message

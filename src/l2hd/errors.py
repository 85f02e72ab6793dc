"""The error that users are meant to read."""


class L2HDError(ValueError):
    """A problem with the input or the set-up. Its message names the cause and the cure."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise L2HDError(message)

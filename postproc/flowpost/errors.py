"""What flowpost tells its user."""

import warnings


class FlowpostError(Exception):
    """The files or the request are at fault, and the message says how."""


class FlowpostWarning(UserWarning):
    """The work goes on, but its result needs a caveat."""


def warn(message: str) -> None:
    warnings.warn(message, FlowpostWarning, stacklevel=2)

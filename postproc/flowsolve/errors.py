"""The solver's failures, with the program's messages and exit statuses."""


class FlowsolveError(Exception):
    """Any failure. Those of the system, such as a lack of memory, have no class of their own."""

    status = 1


class BadInputError(FlowsolveError, ValueError):
    """The case or the request is at fault."""

    status = 2


class DivergedError(FlowsolveError):
    """The solution has blown up. Its fields can still be read."""

    status = 3


class NotConvergedError(FlowsolveError):
    """A steady run has ended short of its tolerance."""

    status = 4


class FlowsolveWarning(UserWarning):
    """The run goes on, but its result needs a caveat."""


def error_of(status: int, message: str) -> FlowsolveError:
    kinds = {kind.status: kind for kind in (BadInputError, DivergedError, NotConvergedError)}
    return kinds.get(status, FlowsolveError)(message)

"""Makes Ctrl-C interrupt all ranks at the same step.

A rank that raised KeyboardInterrupt by itself would leave the others waiting for it. So while a
simulation on several ranks is open, the first Ctrl-C is only noted, and the next step reports it.
"""

import signal
import threading
from types import FrameType


class Interrupts:
    def __init__(self) -> None:
        self.is_pending = False
        self._holders = 0

    def _note(self, number: int, frame: FrameType | None) -> None:
        is_second, self.is_pending = self.is_pending, not self.is_pending
        if is_second:
            raise KeyboardInterrupt

    def _can_replace(self, handler: object) -> bool:
        is_main = threading.current_thread() is threading.main_thread()
        return is_main and signal.getsignal(signal.SIGINT) == handler

    def hold(self) -> None:
        """It leaves alone a handler of the user's own."""
        self._holders += 1
        if self._can_replace(signal.default_int_handler):
            signal.signal(signal.SIGINT, self._note)

    def release(self) -> None:
        self._holders -= 1
        if self._holders == 0 and self._can_replace(self._note):
            signal.signal(signal.SIGINT, signal.default_int_handler)

    def take(self) -> bool:
        was_pending, self.is_pending = self.is_pending, False
        return was_pending


INTERRUPTS = Interrupts()

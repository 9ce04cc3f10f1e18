"""Work that must not be ended halfway."""

import signal
from collections.abc import Generator
from contextlib import contextmanager

# The first two cannot be caught, and the others only pause the process. Windows has none of them.
_NOT_HELD = ("SIGKILL", "SIGSTOP", "SIGTSTP", "SIGTTIN", "SIGTTOU")


@contextmanager
def signals_held() -> Generator[None]:
    """A signal that arrives meanwhile takes its effect afterwards. A mask would not do: it holds for one thread."""
    arrived: list[int] = []
    numbers = signal.valid_signals() - {each for each in signal.Signals if each.name in _NOT_HELD}
    handlers = {number: signal.signal(number, lambda number, _: arrived.append(number)) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler or signal.SIG_DFL)
        for number in arrived:
            signal.raise_signal(number)

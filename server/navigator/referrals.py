"""An answer that is itself the future of another question."""

import contextlib
from concurrent.futures import Future, InvalidStateError
from typing import Any, TypeVar, cast

T = TypeVar("T")


def final(first: "Future[T | Future[T]]") -> Future[T]:
    """The answer, whichever question gives it. Cancelling it cancels the question that is under way."""
    outcome = Future[T]()

    def follow(question: Future[Any]) -> None:
        outcome.add_done_callback(lambda _: question.cancel())
        question.add_done_callback(settle)

    def settle(question: Future[Any]) -> None:
        with contextlib.suppress(InvalidStateError):  # it was cancelled meanwhile
            if question.cancelled():
                outcome.cancel()
            elif error := question.exception():
                outcome.set_exception(error)
            elif isinstance(answer := question.result(), Future):
                follow(cast(Future[T], answer))
            else:
                outcome.set_result(answer)

    follow(first)
    return outcome

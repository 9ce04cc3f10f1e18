from concurrent.futures import ThreadPoolExecutor

import msgspec
from bindnav.patterns.python.statements import summarise


def test_threads_can_summarise_at_once():
    """The server's indexing thread and its requests both do."""
    texts = [f"def f{number}(x): return x.y(1, 2)\n" * 1000 for number in range(12)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(summarise, texts))
    assert msgspec.msgpack.encode(together) == msgspec.msgpack.encode(list(map(summarise, texts)))

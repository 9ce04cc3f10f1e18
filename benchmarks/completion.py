"""How long completion takes after `torch.ops.aten.`, beside one ripgrep search. See docs/measurements.md.

python completion.py
"""

from __future__ import annotations

import statistics
import subprocess
import time

import corpora
from client import Client
from speed import wait_until_idle

ROUNDS = 60


def main() -> None:
    root = corpora.HOME / "pytorch"
    path = root / "torch/nn/functional.py"
    text, seconds = path.read_text(), []
    with Client("bindnav serve", root) as client:
        client.ask("definition", "torch/nn/functional.py", 1, 0)
        wait_until_idle(client)
        for number in range(ROUNDS):
            typed = f"{text}\ndef typed(x):\n    x = {number}\n    torch.ops.aten."
            document = {"uri": path.as_uri(), "version": number + 2}
            position = {"line": typed.count("\n"), "character": len(typed.rpartition("\n")[2])}
            begun = time.perf_counter()
            client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": typed}]})
            items = client.request("textDocument/completion", {"textDocument": document, "position": position})
            seconds.append(time.perf_counter() - begun)
            assert {"label": "gelu", "kind": 3} in items
    searches = []
    for _ in range(9):
        begun = time.perf_counter()
        subprocess.run(["rg", "-w", "gelu", root], stdout=subprocess.DEVNULL, check=True)
        searches.append(time.perf_counter() - begun)
    search, high = statistics.median(searches), statistics.quantiles(seconds, n=20)[-1]
    print(f"{len(items)} names; the first {seconds[0]:.3f} s, the median {statistics.median(seconds):.3f} s")
    print(f"95th percentile {high:.3f} s, which is {high / search:.2f} ripgrep searches of {search:.3f} s")


if __name__ == "__main__":
    main()

"""Fail if `score.py --json`, read from standard input, is below the floor that CI holds."""

import json
import sys

AT_LEAST = {"direct": 97, "instance": 80, "exact": 95, "body": 80, "refs": 80}
AT_MOST = {"noise": 3, "stray": 3}

scores = json.load(sys.stdin)
failed = False
for measure in (*AT_LEAST, *AT_MOST):
    count, cases = (sum(corpus.get(measure, (0, 0))[part] for corpus in scores.values()) for part in (0, 1))
    percent = 100 * count / cases
    holds = AT_LEAST.get(measure, 0) <= percent <= AT_MOST.get(measure, 100)
    failed |= not holds
    print(f"{measure:10}{percent:6.1f} % of {cases}{'' if holds else '  <- outside the floor'}")
sys.exit(failed)

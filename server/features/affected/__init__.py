"""The tests that a change may affect.

`placing` takes changed lines to functions and bindings, and `search` goes up from those to the tests. Where either
loses the way, `widening` adds the tests of the modules that hold the change.
"""

from .lost import LostChange
from .search import Affected, affected

__all__ = ["Affected", "LostChange", "affected"]

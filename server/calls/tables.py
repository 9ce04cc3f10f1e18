"""Tables of functions that are filled at run time: who registers an entry, and who looks one up.

int add_oven(int size, Oven oven) { OVENS[size] = oven; }      stores
static int added = add_oven(4, &fire_small);                   registers
void fire(Clay clay) { OVENS.at(clay.size)(clay); }            looks up
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from ...patterns.expression import pattern
from ...patterns.languages import HEADERS
from ...patterns.names import last_part
from ...patterns.outline import CallSite
from ..bindings.symbols import NativeFunction
from ..db.inputs.store import Store
from ..db.queries import Queries, query
from ..paths import nearness
from ..ranking import best
from .visibility import Visibility

MOST_REGISTRARS = 2000  # of one table; a launcher for each of a kernel's sizes and types makes a few hundred
_DEEPEST = 4  # macros, constructors and helpers between a registration and the store
_REGISTERS = pattern(r"(?i) regist | enrol | ^ add")


class Table(NamedTuple):
    path: str  # that declares it
    name: str


class Calls(NamedTuple):
    """The calls that are followed without a table's help, and with no forwarder seen through."""

    sites_named: Callable[[str], Iterator[tuple[NativeFunction, CallSite]]]
    callers: Callable[[NativeFunction], Iterator[NativeFunction]]
    callees: Callable[[NativeFunction], Iterator[NativeFunction]]


class Tables(Queries):
    def __init__(self, store: Store, visibility: Visibility, calls: Calls) -> None:
        super().__init__(store.db)
        self._outlines, self._visibility, self._calls = store.outlines, visibility, calls

    def looked_up_at(self, caller: NativeFunction, site: CallSite) -> Table | None:
        table = self._table(last_part(site.name), caller.path) if site.form in ("value", "function") else None
        return table if table and table not in self._stored_in(caller) else None

    @query
    def registrars(self, table: Table) -> list[NativeFunction]:
        """The functions and forwarders that may name its entries: those that store one or pass one down."""
        sites = self._calls.sites_named(table.name)
        level = [each for each, site in sites if site.form == "store" and table in self._stored_in(each)]
        found = dict.fromkeys(level)
        for depth in range(_DEEPEST):
            passing = [each for each in level if not depth or _passes_on(each)]
            callers = (caller for each in passing for caller in self._calls.callers(each))
            level = [caller for caller in dict.fromkeys(callers) if caller not in found]
            found |= dict.fromkeys(level)
            if len(found) > MOST_REGISTRARS:
                break
        return list(found)

    def readers(self, registrar: NativeFunction) -> Iterator[NativeFunction]:
        """The functions that look something up in a table that this one fills."""
        for table in self._filled_by(registrar):
            if registrar in self.registrars(table):
                sites = self._calls.sites_named(table.name)
                yield from (each for each, site in sites if self.looked_up_at(each, site) == table)

    def _filled_by(self, registrar: NativeFunction) -> list[Table]:
        found, level = self._stored_in(registrar), [registrar]
        for _ in range(_DEEPEST):
            callees = list(dict.fromkeys(callee for each in level for callee in self._calls.callees(each)))
            found += (table for each in callees for table in self._stored_in(each))
            level = list(filter(_passes_on, callees))
        return list(dict.fromkeys(found))

    def _stored_in(self, function: NativeFunction) -> list[Table]:
        stores = (site for site in self._outlines.calls(function.path, function.function) if site.form == "store")
        return [table for site in stores if (table := self._table(site.name, function.path))]

    def _table(self, name: str, near: str) -> Table | None:
        """A header that declares it comes before the source that defines it."""
        seen = [path for path in self._outlines.with_table(name) if self._visibility.sees(near, path)]
        if not seen:
            return None
        in_headers = best(seen, lambda path: path.endswith(HEADERS))
        return Table(max(in_headers, key=lambda path: nearness(path, near)), name)


def _passes_on(function: NativeFunction) -> bool:
    """Whether it is likely to register what its own callers give it: a macro, a constructor, or by its name."""
    name = last_part(function.function.name)
    return function.function.is_forwarder or name == function.scope or _REGISTERS.search(name) is not None

"""From a function to the bindings that it is registered for."""

from collections import defaultdict

from ...patterns.text import Span
from ..bindings.bodies import Bodies
from ..bindings.library import exported_functions
from ..bindings.links import Link
from ..db.inputs.facts import job_for
from ..db.inputs.store import Store
from ..db.jobs.jobs import Job

_ByFunction = dict[tuple[str, Span], list[Link]]


class Registrations:
    """Valid until the store changes. All the functions of one name are looked up together, and so are a file's."""

    def __init__(self, store: Store, bodies: Bodies) -> None:
        self._store, self._bodies = store, bodies
        self._by_symbol: dict[tuple[str, Job], _ByFunction] = {}
        self._by_mark: dict[str, dict[Span, list[Link]]] = {}

    def of(self, path: str, span: Span, symbol: str) -> list[Link]:
        """For the function of this unqualified name and this place."""
        here = [*self._marked_in(path).get(span, ()), *exported_functions(self._store, symbol, only=path)]
        found = self._naming(symbol, job_for(path)), self._by_function(here, symbol)
        return list(dict.fromkeys(link for each in found for link in each.get((path, span), ())))

    def _naming(self, symbol: str, job: Job) -> _ByFunction:
        if (symbol, job) not in self._by_symbol:
            self._by_symbol[symbol, job] = self._by_function(list(self._bodies.naming(symbol, job)), symbol)
        return self._by_symbol[symbol, job]

    def _marked_in(self, path: str) -> dict[Span, list[Link]]:
        if path not in self._by_mark:
            found: dict[Span, list[Link]] = defaultdict(list)
            for span, link in self._bodies.marking(path):
                found[span].append(link)
            self._by_mark[path] = found
        return self._by_mark[path]

    def _by_function(self, links: list[Link], symbol: str) -> _ByFunction:
        found: _ByFunction = defaultdict(list)
        for link in self._bodies.with_delegating(links):
            for body in self._bodies.named(link, symbol):
                found[body.path, body.span].append(link)
        return found

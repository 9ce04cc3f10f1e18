"""From a function to the bindings that it is registered for."""

from collections import defaultdict

from ...patterns.text import Span
from ..bindings.bodies import Bodies
from ..bindings.library import exported_functions
from ..bindings.links import Link
from ..db.inputs.facts import job_for
from ..db.inputs.store import Store
from ..db.jobs.job import Job
from ..db.queries import Queries, query

_ByFunction = dict[tuple[str, Span], list[Link]]


class Registrations(Queries):
    def __init__(self, store: Store, bodies: Bodies) -> None:
        super().__init__(store.db)
        self._store, self._bodies = store, bodies

    def of(self, path: str, span: Span, symbol: str) -> list[Link]:
        """For the function of this unqualified name and this place."""
        here = [*self._marked_in(path).get(span, ()), *exported_functions(self._store, symbol, only=path)]
        found = self._naming(symbol, job_for(path)), self._by_function(here, symbol)
        return list(dict.fromkeys(link for each in found for link in each.get((path, span), ())))

    @query
    def _naming(self, symbol: str, job: Job) -> _ByFunction:
        return self._by_function(list(self._bodies.naming(symbol, job)), symbol)

    @query
    def _marked_in(self, path: str) -> dict[Span, list[Link]]:
        found: dict[Span, list[Link]] = defaultdict(list)
        for span, link in self._bodies.marking(path):
            found[span].append(link)
        return found

    def _by_function(self, links: list[Link], symbol: str) -> _ByFunction:
        found: _ByFunction = defaultdict(list)
        for link in self._bodies.with_delegating(links):
            for body in self._bodies.named(link, symbol):
                found[body.path, body.span].append(link)
        return found

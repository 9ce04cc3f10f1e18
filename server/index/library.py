"""The functions that a shared library offers. Nothing marks them in the source, so they are bound when asked for."""

from ...patterns.expression import pattern
from ...providers.facts import SYMBOLS, Binding, Body, Export, Text
from ..workspace.scan import Job
from .linker import Link
from .symbols import Symbols
from .terms import Owner

LIKE_A_LIBRARY = pattern(r"(?i) (?: lib | dll ) (?: rary | _\w*+ )? \b")
_CALLED = pattern(r"(?i) (?: lib | dll ) \w*+ (?: \(\) )? \. (\w++)")


class Library:
    def __init__(self, symbols: Symbols) -> None:
        self._symbols, self._index = symbols, symbols.index

    def is_loaded(self) -> bool:
        return bool(self._index.find(Export, SYMBOLS, Job.PYTHON))

    def functions(self, name: str) -> list[Link]:
        links: list[Link] = []
        for path in self._index.definers(name):
            source = self._symbols.sources
            for function in source.outline(path).functions:
                if not function.private and (
                    function.name == name or (function.name.endswith(f"::{name}") and function.is_c)
                ):
                    body = Body(name, function.span)
                    binding = Binding(
                        Text(name, function.span),
                        "function",
                        "ctypes",
                        (),
                        bodies=(body,),
                        signature=f"({function.parameters})",
                    )
                    links.append(Link(name, path, function.span, Owner(SYMBOLS), binding, path, ()))
        return links

    def called(self) -> list[Link]:
        """The functions that Python appears to call on something named like a library."""
        files = [path for path in self._index.stamps if path.endswith(".py")] if self.is_loaded() else []
        names = {name for path in files for name in _CALLED.findall(self._symbols.sources.text(path))}
        return [link for name in sorted(names) for link in self.functions(name)]

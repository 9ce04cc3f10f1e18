"""The part of google-re2 that bindnav uses. The package ships no types."""

class Options:
    class Encoding:
        LATIN1: Options.Encoding

    encoding: Encoding
    max_mem: int
    case_sensitive: bool

class Set:
    @classmethod
    def SearchSet(cls, options: Options | None = None) -> Set: ...
    @classmethod
    def FullMatchSet(cls, options: Options | None = None) -> Set: ...
    def Add(self, pattern: str) -> int: ...
    def Compile(self) -> None: ...
    def Match(self, text: bytes) -> list[int] | None: ...

def escape(pattern: str) -> str: ...

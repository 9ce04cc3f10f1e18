"""The words that a native language does not let a function, a type or a variable be named."""

from .expression import pattern

# Of both languages, since a header may be read as either.
_C_AND_CPP = frozenset(
    """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class co_await
    co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype default delete do
    double dynamic_cast else enum explicit export extern false float for friend goto if inline int long mutable
    namespace new noexcept not not_eq nullptr operator or or_eq private protected public register reinterpret_cast
    requires restrict return short signed sizeof static static_assert static_cast struct switch template this
    thread_local throw true try typedef typeid typename typeof typeof_unqual union unsigned using virtual void volatile
    wchar_t while xor xor_eq _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Decimal32 _Decimal64 _Decimal128 _Generic
    _Imaginary _Noreturn _Pragma _Static_assert _Thread_local
    """.split()
)
_RUST = frozenset(
    """
    _ abstract as async await become box break const continue crate do dyn else enum extern false final fn for gen if
    impl in let loop macro match mod move mut override priv pub ref return self Self static struct super trait true try
    type typeof unsafe unsized use virtual where while yield
    """.split()
)
# Besides Python's own.
_CYTHON = frozenset("cdef cimport cpdef ctypedef include sizeof DEF ELIF ELSE IF NULL".split())
# `def union(self)` is sound, and `cpdef union(self)` is not.
_CYTHON_IN_DECLARATIONS = frozenset(
    """
    api bint char complex const cppclass double enum extern float fused inline int long nogil packed public readonly
    short signed size_t struct union unsigned void volatile
    """.split()
)
_CYTHON_DECLARATION = pattern(r"[ \t]*+ (?: cdef | cpdef | ctypedef ) \b")


def of_cpp(word: str, _code: str, _at: int) -> bool:
    return word in _C_AND_CPP


def of_rust(word: str, _code: str, _at: int) -> bool:
    return word in _RUST


def of_cython(word: str, code: str, at: int) -> bool:
    if word in _CYTHON_IN_DECLARATIONS:
        return _CYTHON_DECLARATION.match(code, code.rfind("\n", 0, at) + 1) is not None
    return word in _CYTHON

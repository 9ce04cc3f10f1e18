import pytest
from bindnav.server.features import hover, jumps

REGISTRAR = """
    --- shapes.py
    PACK, UNPACK = {}, {}
    def register(kind, pack, unpack=None):
        PACK[kind] = pack
        UNPACK[kind] = unpack
    def run(kind):
        handler = PACK[kind]
        return handler(), UNPACK.get(kind), PACK["mug"]
    --- users.py
    import shapes
    from shapes import register as add
    def pack_mug(): ...
    def pack_vase(): ...
    def unpack_vase(): ...
    def pack_tile(): ...
    shapes.register("mug", pack_mug)
    add(unpack=unpack_vase, kind="vase", pack=pack_vase)
    for kind, function in [("tile", pack_tile)]:
        add(kind, function)
"""


def marked(text, *marks):
    for mark in marks:
        plain = mark.replace("«", "").replace("»", "").replace("│", "")
        assert text.count(plain) == 1
        text = text.replace(plain, mark)
    return text


@pytest.mark.parametrize(
    "marks",
    [
        ["= PA│CK[kind]", "han│dler()", "def «pack_mug»", "def «pack_vase»", "def «pack_tile»"],
        ["UNP│ACK.get", "def «unpack_vase»"],
        ['PA│CK["mug"]', "def «pack_mug»"],
        ["shapes.regi│ster(", "= «PACK»[kind]", "«UNPACK».get", '«PACK»["mug"]'],
    ],
)
def test_a_registrar(navigate, marks):
    navigate.implementation(marked(REGISTRAR, *marks))


def test_references_from_a_registration(navigate):
    navigate.references(marked(REGISTRAR, "=unpack│_vase", "«UNPACK».get"))


def test_definition_is_left_to_the_python_server(navigate):
    navigate.definition(marked(REGISTRAR, "= PA│CK[kind]", "han│dler()"))


def test_hover_shows_keys(sample):
    rows = sample(marked(REGISTRAR, "= PA│CK[kind]")).ask(hover.handlers)
    assert sorted((key, place.label) for key, place in rows) == [
        ('"mug"', "pack_mug"),
        ('"tile"', "pack_tile"),
        ('"vase"', "pack_vase"),
    ]


@pytest.mark.parametrize(
    "code",
    [
        "def «a»(): ...\ndef b(): ...\ndef f(k):\n  table = {1: a}\n  ta│ble[k]()\ndef g(k):\n  table = {1: b}",
        "def «a»(): ...\nfor kind, function in [(int, a)]: func│tion()",
        "def «a»(): ...\npairs = [(int, a)]\nfor kind, function in pairs: func│tion()",
        "T = {}\ndef add(f):\n  T[f.__name__] = f\n  return f\n@add\ndef «a»(): ...\n@add\ndef b(): ...\n│T['a']",
        "T = {}\ndef add(key):\n  def inner(f): T[key] = f\n  return inner\n@add(1)\ndef «a»(): ...\ndef «b»(): ...\nadd(2)(b)\n│T[k]",
        "import functools\nT = {}\ndef put(k, f): T.update({k: f})\ndef add(k): return functools.partial(put, k)\n@add(1)\ndef «a»(): ...\n│T[k]",
        "class R:\n  def __init__(self): self.all = []\n  def add(self, f): self.all.append(f)\n  def run(self):\n    for f in self.all: │f()\ndef «a»(): ...\nR().add(a)",
        "import functools\n@functools.singledispatch\ndef «show»(x): ...\n@show.register(int)\ndef «_»(x): ...\n@show.register\ndef «b»(x: str): ...\nsh│ow(1)",
        "class Oven:\n  def heat(self): ...\ndef «hotter»(self): ...\nOven.heat = hotter\nOven().he│at()",
        "sizes = {'mug': 3}\nsizes['vase'] = len('abc')\nsi│zes['mug']",
    ],
)
def test_shapes(navigate, code):
    navigate.implementation("--- app.py\n" + code)


def test_a_tag_leads_to_its_key(navigate):
    navigate.definition("""
        --- codec.py
        def read_mug(data): ...
        def write(): return {"type": "ware.m│ug"}
        readers = {"«ware.mug»": read_mug}
        prices = {"ware.mug": 3}
    """)


def test_a_registrar_in_a_dependency(sample):
    sample(
        "--- hooks.py\nALL = {}\ndef register(key, value): ALL[id(key)] = value, key\ndef find(key): return ALL[id(key)]",
        folder="dependency",
    )
    user = sample("""
        --- bindnav.toml
        extra-roots = ["../dependency"]
        --- app.py
        import hooks
        for key, value in [(1, 2)]:
            hooks.regi│ster(key, value)
    """)
    (place,) = user.ask(jumps.implementation)
    assert user.text(place.path)[place.span[0] - 7 :].startswith("return ALL[")


def test_a_function_that_appends_to_its_argument_registers_nothing(navigate):
    navigate.implementation("""
        --- app.py
        def padded(rows, edge):
            rows = list(rows)
            rows.append(edge)
            return rows
        def show(rows):
            for row in rows:
                print(row)
            return padded(rows, 0)
        pad│ded([1], 2)
    """)


def test_what_a_test_patches_is_no_implementation_for_other_code(navigate):
    navigate.implementation("""
        --- app.py
        import time
        time.sl│eep(1)
        --- tests/test_app.py
        import time
        def test_is_quick():
            time.sleep = lambda seconds: None
    """)

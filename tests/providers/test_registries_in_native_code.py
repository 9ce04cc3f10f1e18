import pytest


@pytest.mark.parametrize(
    "registration",
    [
        'TVM_FFI_STATIC_INIT_BLOCK() { refl::GlobalDef().def("pit.fire", g).def_packed("«kiln.fire»", Fire); }',
        'TVM_REGISTER_GLOBAL("«kiln.fire»").set_body_typed(Fire);',
        'DGL_REGISTER_GLOBAL("«kiln.fire»")\n        .set_body(Fire);',
        '#define OFFER(name) MXNET_REGISTER_API("kiln." #name).set_body_typed<int()>(Fire)\n        OFFER(«fire»);',
    ],
)
@pytest.mark.parametrize(
    "filling", ['init_ffi_api("kiln", __name__)', '_init_api("kiln", "studio.api")', '_init_api("tvm.kiln", __name__)']
)
def test_packed_functions(navigate, registration, filling):
    project = """
        --- fire.cc
        int {fire}() {{ return 0; }}
        {registration}
        --- studio/__init__.py
        --- studio/api.py
        {filling}
        --- app.py
        from studio import api
        api.fi│re()
        found = get_global_func("kiln.fi│re")
        fou│nd()
    """
    navigate.definition(project.format(fire="Fire", registration=registration, filling=filling))
    navigate.implementation(
        project.format(fire="«Fire»", registration=registration.replace("«", "").replace("»", ""), filling=filling)
    )


CALLBACK = """
    --- glaze.cc
    void f() {{ auto glaze = Function::GetGlobalRequired("{use}"); }}
    --- glaze.py
    from ffi import register_global_func as offer
    @offer("{binding}")
    def anything(): ...
"""


def test_a_callback_that_python_registers(navigate):
    navigate.definition(CALLBACK.format(use="kiln.gl│aze", binding="«kiln.glaze»"))
    navigate.references(CALLBACK.format(use="«kiln.glaze»", binding="kiln.gl│aze"))


@pytest.mark.parametrize(
    "declaration",
    [
        'TVM_FFI_DECLARE_OBJECT_INFO("«relay.Pot»", PotNode, Object);',
        'static constexpr const char* _type_key = "«relay.Pot»";',
    ],
)
@pytest.mark.parametrize("decorator", ['@ffi.register_object("relay.P│ot")', "@register_relay_node"])
def test_objects(navigate, declaration, decorator):
    navigate.definition(f"""
        --- pot.h
        class PotNode : public Object {{ {declaration} }};
        --- pot.py
        {decorator}
        class P│ot: ...
    """)


def test_reflected_fields(navigate):
    navigate.definition("""
        --- ware.h
        class WareNode { TVM_FFI_DECLARE_OBJECT_INFO("kiln.Ware", WareNode, Object); };
        class PotNode : public WareNode { TVM_FFI_DECLARE_OBJECT_INFO("kiln.Pot", PotNode, WareNode); };
        class ShelfNode {
          Array<Ware> wares;
          static void Reflect() { refl::ObjectDef<ShelfNode>().def_ro("wares", &ShelfNode::wares).def_ro("weight", &ShelfNode::weight); }
          TVM_FFI_DECLARE_OBJECT_INFO("kiln.Shelf", ShelfNode, Object);
        };
        --- ware.cc
        void Reflect() { refl::ObjectDef<PotNode>().def_ro("«weight»", &PotNode::weight); }
        --- ware.py
        @register_object("kiln.Ware")
        class Ware: ...
        @register_object("kiln.Pot")
        class Pot(Ware):
            weight: int
        @register_object("kiln.Shelf")
        class Shelf: ...
        Pot().wei│ght, Shelf().wares[0].wei│ght
    """)


@pytest.mark.parametrize("loading", ["ctypes.CDLL(path)", "ctypes.cdll.LoadLibrary(path)", "cffi.FFI().dlopen(path)"])
def test_shared_libraries(navigate, loading):
    project = f"""
        --- api.h
        int kiln_fire(int degrees);
        --- other.c
        static int kiln_fire(int degrees) {{ return 1; }}
        --- api.c
        int DEFINED(int degrees) {{ return 0; }}
        --- loader.py
        import ctypes, cffi
        def load(path): return {loading}
        handle = load("libkiln.so")
        --- app.py
        from loader import handle
        handle.USED(1280), something.kiln_fire()
    """
    navigate.definition(project.replace("DEFINED", "«kiln_fire»").replace("USED", "kiln_│fire"))
    navigate.references(project.replace("DEFINED", "kiln_│fire").replace("USED", "«kiln_fire»"))


OWN = r"""
    --- pyproject.toml
    [[tool.bindnav.patterns]]
    name = "kiln"
    native = 'KILN_EXPORT\(\s*"(?P<name>[\w.]+)"\s*,\s*(?P<body>\w+)'
    python = 'kiln\.call\(\s*"(?P<name>[\w.]+)"'
    --- export.cpp
    // KILN_EXPORT("oven.fire", old_fire);
    KILN_EXPORT("BOUND", fire);
    --- fire.cpp
    void BODY() {}
    --- app.py
    # kiln.call("oven.fire")
    kiln.call("USED")
"""


def test_the_users_own_pattern(navigate):
    def project(bound="oven.fire", body="fire", used="oven.fi│re"):
        return OWN.replace("BOUND", bound).replace("BODY", body).replace("USED", used)

    navigate.definition(project(bound="«oven.fire»"))
    navigate.implementation(project(body="«fire»"))
    navigate.references(project(bound="oven.f│ire", body="fi│re", used="«oven.fire»"))


def test_a_library_that_is_annotated(navigate):
    navigate.definition("""
        --- api.c
        int «kiln_fire»(int degrees) { return 0; }
        --- app.py
        import ctypes
        def load() -> ctypes.CDLL: return ctypes.cdll.LoadLibrary("libkiln.so")
        def use(handle: ctypes.CDLL): handle.kiln_fi│re(1), load().kiln_fi│re(2)
    """)


def test_any_package_may_leave_its_name_out_of_the_prefix(navigate):
    navigate.definition("""
        --- api.cc
        DGL_REGISTER_GLOBAL("«oven._Fire»").set_body(Fire);
        --- kiln/heat.py
        def fire(): _Fi│re()
        _init_api("kiln.oven", __name__)
    """)


def test_filling_a_module_replaces_its_fallbacks(navigate):
    navigate.definition("""
        --- api.cc
        TVM_REGISTER_GLOBAL("«kiln.Fire»").set_body(Fire);
        --- api.py
        def Fire(): raise NotImplementedError
        _init_api("kiln", __name__)
        --- app.py
        import api
        api.Fi│re()
    """)

from pybind11.setup_helpers import Pybind11Extension
from setuptools import setup

setup(
    name="kiln", packages=["kiln"], ext_modules=[Pybind11Extension("kiln._core", ["src/module.cpp", "src/shelf.cpp"])]
)

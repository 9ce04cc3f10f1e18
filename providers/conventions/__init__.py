"""One module or package for each way to write bindings. `providers/__init__.py` lists them."""

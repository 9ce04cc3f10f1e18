"""Python's own dispatch registries: which functions `TABLE[key](…)` may run. They are recognised by shape."""

"""Python's own dispatch tables: which functions `TABLE[key](…)` may run. They are recognised by shape.

A *table* is a dict, a list, a set, or a function that dispatches. A *handler* is a function or a class in one. A
*registrar* is a function that puts its argument into one, and a *lookup* is a place that reads from one.
"""

"""Simulate, solve and rate the secret rules of Solver.

Everything public is here at the root, as `__init__.pyi` lists it; the packages below may change.
Names load on first use, so that importing costs next to nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__version__ = "0.3.0"

"""Solvers: they tune the statements of `boundkit.theorems`, evaluate them, and pick the best."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

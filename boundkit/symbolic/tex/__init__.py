"""Formulas in LaTeX, written and read. The checker neither loads nor trusts any of it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

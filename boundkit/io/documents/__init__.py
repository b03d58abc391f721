"""One model of a document, in `blocks`, and a module for each format that renders it."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

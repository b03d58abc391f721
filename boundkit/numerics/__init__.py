"""Numbers as users give them, balls and doubles, and one of each numerical tool."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

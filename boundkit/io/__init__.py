"""Users' files, read as the command line reads them. Keywords have the names of its options."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

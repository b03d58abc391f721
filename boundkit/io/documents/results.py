"""Results that show themselves, at a prompt and in a notebook."""

from collections.abc import Sequence

from . import text
from .blocks import Block


class Displayed:
    """A result with a `document`. A dataclass needs `repr=False` to inherit this."""

    def document(self) -> Sequence[Block]:
        """All that the result shows, as a notebook does."""
        raise NotImplementedError

    def _brief(self) -> Sequence[Block]:
        """What a prompt shows, if that is less."""
        return self.document()

    def __repr__(self) -> str:
        return text.render(self._brief())

    def _repr_html_(self) -> str:
        from . import html

        return html.fragment(self.document())

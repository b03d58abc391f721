"""A theorem whose paper hides constants in O(.), so that no error bar follows from it."""

from dataclasses import dataclass
from typing import Any

import sympy

from ..symbolic.symbols import Quantity
from .theorem import Theorem


def hidden_constant(name: str, tex: str, role: str) -> sympy.Symbol:
    """A symbol for a constant that the paper does not give. It has no default."""
    return Quantity(name, tex, f"a constant that the paper hides: {role}", positive=True)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RateTheorem(Theorem):
    """A theorem with hidden constants. Its bound is a number only once the caller supplies them."""

    leading: str

    def leading_term(self, **values: Any) -> float:
        """What the bound tends to as its hidden terms vanish. This is not a guarantee.

        The result is a plain float, and never a `Value`, so that it cannot pass for a bound.
        """
        name = f"the leading term of {self.name}"
        term = Theorem(
            name, source=self.source, form="equal", bound=self.leading, symbols=self.symbols
        )
        fixed = {key: x for key, x in self.fixed.items() if key in term.parameters}
        return float(term.substitute(**fixed).value(**values))

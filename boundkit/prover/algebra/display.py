"""Terms and exact numbers as text, in the notation that the parser reads."""

from flint import fmpq, fmpz

from .terms import ONE, Term

_MAX_SIZE = 250
_PSI = {-1: "loggamma", 0: "digamma", 1: "trigamma"}


def exact_text(q: fmpq) -> str:
    """A rational, exactly: as a decimal if that is short, and otherwise as a fraction."""
    places = int(q.q.bit_length())
    scaled = q * fmpz(10) ** places
    fraction = str(q)
    if scaled.q != 1 or not q:
        return fraction
    figures = str(abs(scaled.p))
    digits = figures.rstrip("0")
    point, sign = len(figures) - places, "-" if q < 0 else ""
    if not -5 < point <= max(15, len(digits) + 6):
        text = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{point - 1}"
    elif point <= 0:
        text = "0." + "0" * -point + digits
    else:
        text = f"{digits[:point].ljust(point, '0')}.{digits[point:]}".rstrip(".")
    return sign + text if len(text) <= len(fraction) + 1 else fraction


def _number(q: fmpq) -> str:
    return exact_text(q) if q.height_bits() > 13 else str(q)


def show(term: Term) -> str:
    """A term as text. One that nobody could read is only described."""
    if term.size > _MAX_SIZE:
        return f"[a formula of {len(term.nodes)} parts]"
    if term.op in ("add", "mul", "num"):
        summands = sorted(term.summands(), key=lambda pair: bool(pair[1] < 0))
        text = "".join(f" {'-' if q < 0 else '+'} {_monomial(t, abs(q))}" for t, q in summands)
        return "0" if not text else text[3:] if text[1] == "+" else "-" + text[3:]
    if term.op == "pow":
        return f"{_tight(term.args[0])}^{_tight(term.args[1])}"
    if not term.args:
        return term.label or term.op
    if term.op == "exp" and term.args[0] is ONE:
        return "e"
    inner = ", ".join(map(show, term.args))
    if term.op == "psi":
        order = int(term.value)
        return f"{_PSI[order]}({inner})" if order in _PSI else f"polygamma({order}, {inner})"
    return f"{term.op}({inner})"


def _tight(term: Term) -> str:
    text = show(term)
    is_loose = term.op in ("add", "mul", "pow") or (term.op == "num" and not text.isdigit())
    return f"({text})" if is_loose else text


def _power(base: Term, q: fmpq) -> str:
    if q == 1 and base.op == "pow":
        return show(base)
    if q == fmpq(1, 2):
        return f"sqrt({show(base)})"
    return _tight(base) + ("" if q == 1 else f"^{q}" if q.q == 1 else f"^({q})")


def _monomial(term: Term, scale: fmpq) -> str:
    top, _, bottom = _number(scale).partition("/")
    above = [top] * (top != "1") + [_power(base, q) for base, q in term.factors() if q > 0]
    below = [bottom] * bool(bottom) + [_power(base, -q) for base, q in term.factors() if q < 0]
    text = "*".join(above) or "1"
    if len(below) > 1:
        return f"{text}/({'*'.join(below)})"
    return f"{text}/{below[0]}" if below else text

"""A report as a LaTeX document that pdflatex compiles with standard packages."""

import re
import unicodedata
from collections.abc import Sequence

from sympy.printing.latex import translate

from boundkit.symbolic.printing import escape_latex, without_ligatures
from boundkit.verdicts import Status

from .document import TITLE, Aside, Block, Cell, Math, Span, Table, Title

_HEAD = rf"""\documentclass[10pt]{{article}}
\usepackage[T1]{{fontenc}}
\usepackage[margin=2cm]{{geometry}}
\usepackage{{amsmath,amssymb,array,longtable}}
\newcolumntype{{P}}[1]{{>{{\raggedright\arraybackslash}}p{{\dimexpr#1\linewidth-2\tabcolsep}}}}
\setlength{{\parindent}}{{0pt}}
\setlength{{\extrarowheight}}{{3pt}}
\begin{{document}}
{{\LARGE {TITLE}\par}}\bigskip"""

_SIGNS = {
    **{"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "≲": r"\lesssim", "≳": r"\gtrsim"},
    **{"−": "-", "±": r"\pm", "·": r"\cdot", "×": r"\times", "√": r"\surd", "∞": r"\infty"},
    **{"‖": r"\|", "⟨": r"\langle", "⟩": r"\rangle", "∇": r"\nabla", "∫": r"\int", "∈": r"\in"},
    **{"→": r"\to", "⪰": r"\succeq", "′": "'", "ℓ": r"\ell", "∑": r"\sum", "∏": r"\prod"},
    **{"ε": r"\varepsilon", "λ": r"\lambda", "Λ": r"\Lambda", "⁻": "^{-}", "₋": "_{-}"},
    **{"≪": r"\ll", "≫": r"\gg", "⌈": r"\lceil", "⌉": r"\rceil", "⌊": r"\lfloor", "⌋": r"\rfloor"},
    **{"†": r"\dagger", "<": "<", ">": ">", "|": "|", "[": "[", "]": "]"},
    **{"ϵ": r"\epsilon", "ϑ": r"\vartheta", "ϕ": r"\phi", "φ": r"\varphi", "ϱ": r"\varrho"},
    **{"ϖ": r"\varpi", "ς": r"\varsigma", "ϰ": r"\varkappa", "µ": r"\mu", "∆": r"\Delta"},
    **{"⩽": r"\leqslant", "⩾": r"\geqslant", "⪯": r"\preceq", "≺": r"\prec", "≻": r"\succ"},
    **{"∼": r"\sim", "≃": r"\simeq", "≍": r"\asymp", "≡": r"\equiv", "∝": r"\propto", "≔": ":="},
    **{"∉": r"\notin", "⊂": r"\subset", "⊆": r"\subseteq", "⊃": r"\supset", "⊇": r"\supseteq"},
    **{"∪": r"\cup", "∩": r"\cap", "∅": r"\emptyset", "∖": r"\setminus", "∣": r"\mid"},
    **{"∀": r"\forall", "∃": r"\exists", "¬": r"\neg", "∧": r"\wedge", "∨": r"\vee"},
    **{"←": r"\leftarrow", "↦": r"\mapsto", "⇒": r"\Rightarrow", "⇔": r"\Leftrightarrow"},
    **{"∂": r"\partial", "⊤": r"\top", "⊥": r"\perp", "⊗": r"\otimes", "∘": r"\circ", "∥": r"\|"},
    **{"⋅": r"\cdot", "⋯": r"\cdots", "∗": "*", "÷": r"\div", "∓": r"\mp", "•": r"\bullet"},
    **{"°": r"^\circ", "″": "''", "½": r"\frac12", "¼": r"\frac14", "¾": r"\frac34"},
}
# TeX would curl these two quotes, and a dollar must not look like the end of a formula.
_WORDS = {"'": r"\textquotesingle{}", "`": r"\textasciigrave{}", "$": r"\textdollar{}"}
_ALPHABETS = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal"}
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0307": r"\dot"}
# The accented letters and the punctuation that the T1 fonts hold.
_IN_FONT = re.compile(r"[ -~À-ÖØ-öø-ÿĀ-ĥĨ-ķĹ-ľŁ-ňŌ-ťŨ-ž–—‘’“”„«»¡¿…§¶£€©]")
_LETTER = re.compile(f"(.)([{''.join(_ACCENTS)}]?)")
_PAST_ASCII = re.compile("[^ -~]")


def render(blocks: Sequence[Block]) -> str:
    """The whole file."""
    return "\n\n".join([_HEAD, *map(_block, blocks), r"\end{document}"]) + "\n"


def _escape(text: str) -> str:
    letters = unicodedata.normalize("NFC", re.sub(r"\s+", " ", text))
    source = "".join(_accented(*pair) for pair in _LETTER.findall(letters))
    # Two scripts in a row must sit in one formula, or the second would be set on its own base.
    return without_ligatures(source.replace("$$", "{}"))


def _accented(letter: str, accent: str) -> str:
    source = _letter(letter)
    if not accent:
        return source
    base = source.strip("$") if source.startswith("$") else rf"\text{{{source}}}"
    return f"${_ACCENTS[accent]}{{{base}}}$"


def _letter(letter: str) -> str:
    if letter in _SIGNS:
        return f"${_SIGNS[letter]}$"
    if _IN_FONT.match(letter):
        return _WORDS.get(letter) or escape_latex(letter)
    name, base = unicodedata.name(letter, ""), unicodedata.normalize("NFKC", letter)
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", name)
    if greek and "Α" <= letter <= "ω":  # the archaic letters have no command
        return f"${translate(greek[2].lower() if greek[1] == 'SMALL' else greek[2].title())}$"
    font = re.fullmatch(r"(?:MATHEMATICAL )?(DOUBLE-STRUCK|SCRIPT) CAPITAL [A-Z]", name)
    if font and base.isascii():
        return f"${_ALPHABETS[font[1]]}{{{base}}}$"
    script = {"<super>": "^", "<sub>": "_"}.get(unicodedata.decomposition(letter).split(" ")[0])
    if script and base.isascii():
        return f"${script}{{{base}}}$"
    if name.startswith("LATIN SMALL LIGATURE") and base.isascii():
        return base
    return f"(U+{ord(letter):04X})"


def _in_math(match: re.Match[str]) -> str:
    """A variable may be named in any alphabet."""
    return rf"\text{{{_letter(match[0])}}}"


def _block(block: Block) -> str:
    if isinstance(block, Title):
        return rf"\{'sub' * (block.level - 2)}section*{{{_escape(block.text)}}}"
    if isinstance(block, Table):
        whole = sum(block.columns.values())
        columns = "".join(f"P{{{share / whole:.3f}}}" for share in block.columns.values())
        head = " & ".join(rf"\textbf{{{_escape(name)}}}" for name in block.columns)
        rows = [" & ".join(map(_cell, row)) + r" \\[3pt] \hline" for row in block.rows]
        start = [rf"\begin{{longtable}}{{{columns}}}", head + r" \\ \hline \endhead"]
        return "\n".join([*start, *rows, r"\end{longtable}"])
    return _escape(block)


def _cell(cell: Cell) -> str:
    return r"\par\smallskip ".join("".join(map(_span, line)) for line in cell)


def _span(span: Span) -> str:
    if isinstance(span, Status):
        return rf"\textbf{{{span}}}"
    if isinstance(span, Math):
        return f"${_PAST_ASCII.sub(_in_math, span.latex)}$"
    return rf"{{\small{{}}{_escape(span.text)}}}" if isinstance(span, Aside) else _escape(span)

"""A document as a LaTeX file that pdflatex compiles with standard packages."""

import re
import unicodedata
from collections.abc import Sequence

from sympy.printing.latex import latex_escape, translate

from ...verdicts import Status
from .blocks import (
    Anchor,
    Aside,
    Block,
    Code,
    Lines,
    Link,
    Math,
    Tabular,
    Title,
    Verbatim,
    cell_text,
)

_HEAD = r"""\documentclass[10pt]{article}
\usepackage[T1]{fontenc}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,array,longtable,color}
\usepackage[colorlinks,linkcolor=blue,bookmarks=false]{hyperref}
\newcolumntype{P}[1]{>{\raggedright\arraybackslash}p{\dimexpr#1\linewidth-2\tabcolsep}}
\setlength{\parindent}{0pt}
\setlength{\extrarowheight}{3pt}
\begin{document}"""

_SPANS: dict[type, str] = {
    Status: r"\textbf{%(text)s}",
    Aside: r"{\small{}%(text)s}",
    Code: r"{\small\ttfamily{}%(text)s}",
    Link: r"\hyperlink{row%(number)d}{%(text)s}",
    Anchor: r"\leavevmode\raisebox{2ex}[0pt]{\hypertarget{row%(number)d}{}}%(text)s",
}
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
    "▸": r"\blacktriangleright",
}
# TeX would curl these two quotes, and a dollar must not look like the end of a formula.
_WORDS = {"'": r"\textquotesingle{}", "`": r"\textasciigrave{}", "$": r"\textdollar{}"}
_ALPHABETS = {"DOUBLE-STRUCK": r"\mathbb", "SCRIPT": r"\mathcal"}
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar", "\u0307": r"\dot"}
# The accented letters and the punctuation that the T1 fonts hold.
_IN_FONT = re.compile(r"[ -~À-ÖØ-öø-ÿĀ-ĥĨ-ķĹ-ľŁ-ňŌ-ťŨ-ž–—‘’“”„«»¡¿…§¶£€©]")
_LETTER = re.compile(f"(.)([{''.join(_ACCENTS)}]?)")
_LIGATURE = re.compile(r"([-,'`<>])(?=\1)|[!?](?=`)")
_PAST_ASCII = re.compile("[^ -~]")


def render(blocks: Sequence[Block], title: str = "") -> str:
    """The whole file."""
    head = _HEAD + "\n" + rf"{{\LARGE {_escape(title)}\par}}\bigskip"
    return "\n\n".join([head, *map(_block, filter(None, blocks)), r"\end{document}"]) + "\n"


def escape_latex(prose: str) -> str:
    """Prose for LaTeX's text mode, in which no character is a command."""
    return _without_ligatures("".join(_escaped(letter) for letter in prose))


def _without_ligatures(source: str) -> str:
    """Part the pairs that TeX would join into another sign, such as -- into a dash."""
    return _LIGATURE.sub(r"\g<0>{}", source)


def _escaped(letter: str) -> str:
    command = str(latex_escape(letter))
    return command + "{}" if command.startswith(r"\text") else command  # or it joins the next word


def _escape(text: str) -> str:
    letters = unicodedata.normalize("NFC", re.sub(r"\s+", " ", text))
    source = "".join(_accented(*pair) for pair in _LETTER.findall(letters))
    # Two scripts in a row must sit in one formula, or the second would be set on its own base.
    return _without_ligatures(source.replace("$$", "{}"))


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
        return _WORDS.get(letter) or _escaped(letter)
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
        return rf"\section*{{{_escape(block.text)}}}"
    if isinstance(block, Tabular):
        shares = block.widths or [1] * block.columns
        columns = "".join(f"P{{{share / sum(shares):.3f}}}" for share in shares)
        names = " & ".join(rf"\textbf{{{_escape(name)}}}" for name in block.header)
        head = [names + r" \\ \hline \endhead"] if names else []
        rows = [" & ".join(map(_cell, row)) + r" \\[3pt] \hline" for row in block.rows]
        return "\n".join([rf"\begin{{longtable}}{{{columns}}}", *head, *rows, r"\end{longtable}"])
    if isinstance(block, Verbatim):  # The text could end TeX's own verbatim environment.
        lines = ("~".join(map(_escape, line.split(" "))) for line in block.text.split("\n"))
        return "\n".join(rf"\texttt{{\strut {line}}}\par" for line in lines)
    return _cell(block)


def _cell(cell: object) -> str:
    if isinstance(cell, Lines):
        return r"\par\smallskip ".join("".join(map(_cell, line)) for line in cell.lines)
    if isinstance(cell, Math):
        return f"${_PAST_ASCII.sub(_in_math, cell.latex)}$"
    form = _SPANS.get(type(cell), "%(text)s")
    return form % {"text": _escape(cell_text(cell)), "number": getattr(cell, "number", 0)}

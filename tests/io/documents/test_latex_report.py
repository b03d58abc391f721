"""Prose comes out of a LaTeX report as it was typed."""

import shutil
import subprocess

import pytest

from boundkit.io.documents import latex


@pytest.mark.parametrize(
    ("typed", "source"),
    [
        ("ϵ ε", r"$\epsilon$ $\varepsilon$"),
        ("ϑ θ", r"$\vartheta$ $\theta$"),
        ("ϕ φ", r"$\phi$ $\varphi$"),
        ("--stable a---b", "-{}-stable a-{}-{}-b"),
        ("a,,b", "a,{},b"),
        ("f''", r"f\textquotesingle{}\textquotesingle{}"),
        ("?`", r"?\textasciigrave{}"),
        ("𝔼 ℕ 𝒩", r"$\mathbb{E}$ $\mathbb{N}$ $\mathcal{N}$"),
        ("μ̂ x̄", r"$\hat{\mu}$ $\bar{\text{x}}$"),
        ("ﬁnite", "finite"),
        ("Ϙ 字", "(U+03D8) (U+5B57)"),
    ],
)
def test_a_sign_keeps_its_shape(typed, source):
    assert f"\n{source}\n" in latex.render([typed])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_every_character_compiles(tmp_path):
    codes = [*range(32, 0x400), *range(0x1D00, 0x2300), *range(0x2A00, 0x2B00)]
    letters = [chr(code) for code in (*codes, *range(0x1D400, 0x1D580))]
    prose = [f"a{x}{x}b {x}\u0302" for x in letters]
    (tmp_path / "all.tex").write_text(latex.render(prose), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-draftmode", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert run.returncode == 0, run.stdout[-600:]

"""Shorthand for the tests of papers in LaTeX."""

import proofs_checks


def rows(path):
    return proofs_checks.audit(path, jobs=1).rows


def align(body, name="align"):
    return rf"\begin{{{name}}}{body}\end{{{name}}}"

"""Papers in LaTeX, written to a folder of their own."""

import pytest


@pytest.fixture
def paper(tmp_path):
    def write(text, name="paper.tex"):
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write

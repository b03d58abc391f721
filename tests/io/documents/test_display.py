import boundkit as bk
import estimators
from boundkit.io.documents import html
from boundkit.io.documents.blocks import Tabular, Title


def test_cells_stay_text_in_html():
    page = html.fragment([Title("<s>"), Tabular([("<b>", 1)], ("<u>", "")), "<i>"])
    assert page.count("&lt;") == 4


def test_results_show_their_main_figures_at_a_prompt_and_in_a_notebook():
    overview = bk.overview("bernoulli(p=0.3)", n=1000, delta=0.01)
    bar = estimators.estimate_mean(range(100), delta=0.01, sd=30)
    for result in (overview, bar):
        assert str(result.radius) in repr(result)
        assert f"<td>{result.radius}</td>" in result._repr_html_()

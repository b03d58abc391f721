import re
from pathlib import Path

import boundkit as bk
from boundkit.statements.topics import TOPICS


def test_the_list_is_grouped_and_sorted_with_a_line_for_each_theorem(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    *groups, _ = cli("show").out.split("\n\n")
    assert [group.split("\n")[0] for group in groups] == list(TOPICS.values())
    listed = []
    for group in groups:
        lines = group.split("\n")[1:]
        names, _, sources = zip(*(re.split(" {2,}", line.strip()) for line in lines), strict=True)
        assert list(names) == sorted(names)
        assert all(re.search(r" \d{4}$|^(GLP23|DLSV23|boundkit)[,:] \S", x) for x in sources)
        assert max(map(len, lines)) <= 100
        listed += names
    assert sorted(listed) == sorted(bk.catalogue())


def test_our_own_results_cite_the_title_of_their_proof():
    papers = {theorem.source.paper for theorem in bk.catalogue().values()}
    ours = [paper for paper in papers if paper.name.startswith("boundkit: ")]
    assert len(ours) > 5
    for paper in ours:
        page = Path(__file__).parents[2] / re.search(r"docs/.*\.md", paper.reference)[0]
        assert page.read_text("utf-8").startswith(paper.name.replace("boundkit:", "#"))


def test_every_theorem_is_listed_and_found_by_its_name(cli):
    listed = cli("show", "--json").json["theorems"]
    assert [record["name"] for record in listed] == list(bk.catalogue())
    for record in listed:
        assert bk.theorem(record["name"].upper()).latex() == record["latex"]
        assert record["latex"].count("{") == record["latex"].count("}")


def test_a_theorem_is_found_by_its_citation(cli):
    assert "n >= 4*k" in cli("show", "DLSV23 Proposition 14").out
    assert bk.theorem("BLM13, Theorem 2.8") is bk.theorem("Boucheron et al. 2013, Theorem 2.8")
    assert r"\sqrt" in cli("show", "catoni", "--latex").out


def test_mistakes_get_one_line(cli):
    assert "did you mean catoni" in cli("show", "catonni").refusal
    assert "--colour" in cli("show", "--colour").refusal
    assert "nrom" in cli("nrom").refusal

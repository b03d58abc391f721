import boundkit as bk


def test_every_theorem_is_listed_and_found_by_its_name(cli):
    listed = cli("show", "--json").json["theorems"]
    assert [record["name"] for record in listed] == list(bk.catalogue())
    for record in listed:
        assert bk.theorem(record["name"].upper()).latex() == record["latex"]
        assert record["latex"].count("{") == record["latex"].count("}")


def test_a_theorem_is_found_by_its_citation(cli):
    assert "n >= 4*k" in cli("show", "DLSV23 Proposition 14").out
    assert r"\sqrt" in cli("show", "catoni", "--latex").out


def test_mistakes_get_one_line(cli):
    assert "did you mean catoni" in cli("show", "catonni").refusal
    assert "--colour" in cli("show", "--colour").refusal
    assert "nrom" in cli("nrom").refusal

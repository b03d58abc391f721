def test_data_that_contradict_the_model_are_refused(cli, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("x\n" + "\n".join(map(str, range(200))))
    arguments = ("estimate", path, "--delta", "0.05", "--model")
    assert "contradict the model" in cli(*arguments, "norm()").refusal
    answer = cli(*arguments, "uniform(0, 200)", "--method", "Closed-Form", "--json").json
    [note] = answer["notes"]
    assert f"the seed ({answer['seed']})" in note

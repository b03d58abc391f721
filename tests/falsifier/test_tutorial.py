import runpy
from pathlib import Path

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "test_sketch.py"


def test_the_tutorials_tests_pass():
    tests = [x for name, x in runpy.run_path(str(EXAMPLE)).items() if name.startswith("test_")]
    assert len(tests) == 3
    kept, noticed, searched = tests
    kept(), noticed(), searched(0.1), searched(0.02)

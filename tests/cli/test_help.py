"""`boundkit --help` and each command's own."""

import importlib
import pkgutil

import pytest

from boundkit.cli import commands

NAMES = [module.name for module in pkgutil.iter_modules(commands.__path__)]


@pytest.mark.parametrize("name", NAMES)
def test_a_summary_is_not_cut_short(cli, name):
    command = importlib.import_module(f"{commands.__name__}.{name}").command
    summary = " ".join(command.__doc__.partition("\n\n")[0].split())
    for arguments in (["--help"], [name, "--help"]):
        assert summary in " ".join(cli(*arguments).out.split()).replace("- ", "-")

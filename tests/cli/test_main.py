import re

import pytest
import typer

from herzberg import diatomic
from herzberg.cli.main import COMMANDS, app
from herzberg.runtime.parallel import cores


@pytest.mark.parametrize("name", COMMANDS)
def test_help_names_values_and_not_their_types(cli, name):
    verbs = getattr(typer.main.get_command(app).get_command(None, name), "commands", ())
    for words in [(), (name,), *((name, verb) for verb in verbs)]:
        shown = cli(*words, "--help").stdout
        assert "--help" in shown
        assert re.findall(r"<(?:bool|str|int|float|path|list)", shown) == []
        assert "--jobs" not in shown or re.search("--jobs +N ", shown)


def test_jobs_holds_for_the_command_and_no_longer(cli, monkeypatch):
    seen, similar = [], diatomic.similar
    monkeypatch.setattr(
        diatomic, "similar", lambda *args, **more: seen.append(cores()) or similar(*args, **more)
    )
    assert cli("diatomic", "similar", "CaF", "--jobs", 3).exit_code == 0
    assert cli("diatomic", "similar", "--jobs", 3).exit_code == 2
    assert (seen, cores()) == ([3], 1)

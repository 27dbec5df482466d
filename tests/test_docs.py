import re
from pathlib import Path

import pytest
import typer

from relook.cli.app import app
from relook.study.demo import write_digits

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def name(page):
    return str(page.relative_to(ROOT))


def commands(command, words=("relook",)):
    yield words, command
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, word))


COMMANDS = dict(commands(typer.main.get_command(app)))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=name)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    write_digits(tmp_path / "photos", 60)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(block, name(page), "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_commands_shown_exist_with_the_options_shown(page):
    for line in re.findall(r"(?:^|`)(relook [a-z][^`#>|\n]*)", page.read_text(), re.M):
        words = tuple(line.split())
        command = next(COMMANDS[words[:length]] for length in (3, 2, 1) if words[:length] in COMMANDS)
        assert command is not COMMANDS["relook",], line
        known = {flag for option in command.params for flag in (*option.opts, *option.secondary_opts)}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", line)) <= known | {"--help"}, line


def test_every_command_is_documented():
    text = "".join(page.read_text() for page in PAGES)
    assert [words for words in COMMANDS if " ".join(words) not in text] == []

"""The manual's examples run, the names and links in it lead somewhere, and it lists the whole public API.

With `SOLVER_MANUAL=CHECKOUT`, the examples come from that checkout's pages and run on this one's code.
So `SOLVER_MANUAL=../release pytest tests/test_docs.py -k example` checks what a release's manual showed.
"""

import ast
import http.client
import inspect
import io
import os
import re
import shlex
import shutil
import signal
import subprocess
import textwrap
import tomllib
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from itertools import dropwhile, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import pytest
import typer
import xlsxwriter

import solver_ai
from solver_ai.cli.main import app

from .agents.chat_server import ChatServer
from .processes import PATIENCE, SOLVER

ROOT = Path(__file__).parents[1]
MANUAL = Path(os.environ.get("SOLVER_MANUAL", ROOT)).absolute()
COMMANDS = typer.main.get_command(app).commands
# Every command that takes one of these options gets it, in place of the example's value or the default.
SMALL = {"--rounds": 3, "--count": 3, "--rule-count": 10, "--workers": 1, "--port": 0, "--host": "127.0.0.1"}
# As investigator, a card and a guess. As Master, a rule that is refused and one that is taken.
KEYBOARD = "a\ncard.face\n" * 200
NOT_RUN = {
    "python3 -m venv": "the tests already run in the environment that it makes",
    "pytest": "it starts these very tests",
    "pip install torch": "it installs other projects' packages",
    "transformers serve": "it is another project's server; a mock answers the example that calls it",
}


def pages(checkout):
    return [checkout / "README.md", *sorted((checkout / "docs").glob("*.md"))]


PAGES = [*pages(ROOT), ROOT / "results" / "README.md"]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(page):
    """The language and the text of each fenced block."""
    return BLOCK.findall(page.read_text("utf-8"))


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def inline_code(page):
    return re.findall(r"`([^`]+)`", prose(page))


def shell_commands(script):
    """The words of each command, without the variables set before it or its program's folder."""
    for line in script.replace("\\\n", " ").splitlines():
        for is_joint, words in groupby(shlex.split(line, comments=True), lambda word: word == "&&"):
            if not is_joint:
                program, *arguments = dropwhile(re.compile(r"[A-Z_]+=").match, words)
                yield [Path(program).name, *arguments]


def options_of(command):
    """Each spelling of each option of a `solver` command, with all the spellings of that option."""
    return {name: option.opts for option in COMMANDS[command].params for name in option.opts} | {"--help": []}


def with_option(arguments, spellings, value):
    """The arguments with an option's value replaced, or with the option added."""
    for place, word in enumerate(arguments):
        if word in spellings:
            return [*arguments[: place + 1], str(value), *arguments[place + 2 :]]
    return [*arguments, spellings[0], str(value)]


def shrunk(arguments):
    """The arguments of `solver`, for a small run that stays in one process and on loopback."""
    assert arguments[0] in COMMANDS, f"there is no command {arguments[0]}"
    # `--scheduler=ADDRESS` becomes two words, so that its value is replaced too.
    arguments = [part for word in arguments for part in word.split("=", int(word.startswith("--")))]
    options = options_of(arguments[0])
    has_rules = {"--rule", "--rules"} & set(arguments)
    fixed = (
        {"--size": "small", "--workers": 1} if "--benchmark" in arguments else None
    )  # it takes no --rounds
    for name, value in (fixed or SMALL).items():
        if name in options and not (has_rules and name.endswith("count")):
            arguments = with_option(arguments, options[name], value)
    if arguments[0] == "play" and "--seed" not in arguments:  # it would draw a new one
        arguments = [*arguments, "--seed", "0"]
    return arguments


class Reader:
    """Follows a page from top to bottom in one folder, with servers of its own for those that it names."""

    def __init__(self, solver, monkeypatch, servers):
        self.solver, self.monkeypatch, self.servers = solver, monkeypatch, servers
        self.names = {"__name__": "example"}

    def follow(self, language, code):
        if file := re.match(r"# (\w+\.\w+)\n", code):  # a block that the reader is to save
            Path(file[1]).write_text(code, "utf-8")
        if language == "python":
            exec(compile(code, "the example", "exec"), self.names)
        elif language == "sh":
            for program, *arguments in shell_commands(code):
                if program == "export":
                    self.monkeypatch.setenv(*arguments[0].split("=", 1))
                elif program == "solver":
                    self.run(shrunk(arguments))

    def run(self, arguments):
        if arguments[0] == "serve":
            return self.serve(arguments)
        output = None
        if ">" in arguments:
            place = arguments.index(">")
            arguments, output = arguments[:place] + arguments[place + 2 :], Path(arguments[place + 1])
        if "--scheduler" in arguments:
            arguments = with_option(arguments, ["--scheduler"], self.scheduler())
        arguments = [re.sub(r"base_url=[^,]+", lambda _: self.model_options(), word) for word in arguments]
        self.monkeypatch.setattr("sys.stdin", keyboard := io.StringIO(KEYBOARD))
        ran = self.solver(*arguments)
        assert ran.code == 0, f"solver {shlex.join(arguments)}\n{ran.err}"
        assert ran.out
        assert keyboard.read(), "the game was left for want of input, and not played to its end"
        assert all(Path(path).exists() for option, path in pairwise(arguments) if option == "--out")
        if output:
            output.write_text(ran.out, "utf-8")

    def serve(self, arguments):
        """Start the server, fetch its first page, and stop it with Ctrl-C."""
        with subprocess.Popen([*SOLVER, *arguments], stdout=subprocess.PIPE, text=True) as server:
            try:
                links = (re.search(r"http://127\.0\.0\.1:(\d+)/", line) for line in server.stdout)
                link = next(filter(None, links), None)
                assert link, f"solver {shlex.join(arguments)} printed no link"
                browser = http.client.HTTPConnection("127.0.0.1", int(link[1]), timeout=PATIENCE)
                browser.request("GET", "/")
                assert browser.getresponse().status == 200
                browser.close()
                server.send_signal(signal.SIGINT)
                assert server.wait(PATIENCE) == 0
            finally:
                server.kill()

    def scheduler(self):
        from distributed import LocalCluster

        loopback = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
        cluster = LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **loopback)
        return self.servers.enter_context(cluster).scheduler_address

    def model_options(self):
        server = self.servers.enter_context(ChatServer())
        self.servers.callback(server.shutdown)
        return f"base_url={server.url},cache=replies"


@pytest.fixture
def reader(solver, monkeypatch):
    """A reader in a folder that has the clone's experiment files, and a designer's sheets."""
    Path("experiments").mkdir()
    for file in (MANUAL / "experiments").glob("*.toml"):
        shutil.copy(file, "experiments")
    with xlsxwriter.Workbook("ideias.xlsx") as workbook:
        ideas = ["Regra", "As cores se alternam", "Depois de uma carta preta, só vale figura"]
        workbook.add_worksheet().write_column(0, 0, ideas)
    with xlsxwriter.Workbook("partidas.xlsx") as workbook:
        games = workbook.add_worksheet()
        games.write_row(0, 0, ["Regra", "Jogadores", "Cartas", "Duração"])
        games.write_row(1, 0, ["Só vermelhas", 4, "7C [3E] KO", "12 min"])
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    with ExitStack() as servers:
        yield Reader(solver, monkeypatch, servers)


def shell_examples(page):
    return [words for language, code in blocks(page) if language == "sh" for words in shell_commands(code)]


def is_followed(words):
    return words[0] in ("solver", "export")


@pytest.mark.parametrize(
    "page",
    [
        page
        for page in pages(MANUAL)
        if "python" in dict(blocks(page)) or any(map(is_followed, shell_examples(page)))
    ],
    ids=lambda page: page.name,
)
def test_a_pages_examples_run_from_top_to_bottom(page, reader):
    for language, code in blocks(page):
        reader.follow(language, code)


def check_other_program(words):
    """Check the arguments of a command that takes minutes, installs packages or never ends."""
    match words:
        case ["pip", "install", "-e", target] | ["pip", "install", "-q", "-e", target]:
            extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
            assert set(re.findall(r"\w+", target)) <= extras.keys(), f"{target} names an unknown extra"
        case ["python", "-m", "experiments.benchmark" | "experiments.rebuild" as module, *arguments]:
            import_module(module).parse_arguments(arguments)
        case ["python", "-m", module, *placeholders]:
            assert find_spec(module), f"there is no module {module}"
            assert all(map(str.isupper, placeholders))
        case ["dask", part, *arguments]:
            import_module(f"distributed.cli.dask_{part}").main.make_context(part, arguments)
        case _:
            pytest.fail(f"nothing checks {shlex.join(words)}")


@pytest.mark.parametrize(
    "words",
    [words for page in pages(MANUAL) for words in shell_examples(page) if not is_followed(words)],
    ids=" ".join,
)
def test_an_example_of_another_program_has_arguments_that_it_takes(words):
    for start, reason in NOT_RUN.items():
        if " ".join(words).startswith(start):
            pytest.skip(f"`{start}`: {reason}")
    check_other_program(words)


def check_mention(code):
    """Check a command that a sentence mentions, whose values may be placeholders."""
    match code.split():
        case ["solver", command, *arguments] if command != "--help":
            assert command in COMMANDS, code
            assert {word for word in arguments if word.startswith("--")} <= options_of(command).keys(), code
        case ["python", "-m", *_] as words:
            check_other_program(words)


@pytest.mark.parametrize("page", pages(MANUAL), ids=lambda page: page.name)
def test_examples_in_sentences_name_real_commands_and_options(page):
    for code in inline_code(page):
        check_mention(code)


@pytest.mark.parametrize(
    "line",
    ["solver ran", "solver run --round 5", "solver check card.face --rounds 5", "solver serve --prot 1"],
)
def test_a_wrong_command_or_option_is_noticed(line, reader):
    with pytest.raises(AssertionError):
        reader.follow("sh", line)
    with pytest.raises(AssertionError):
        check_mention(line)


@pytest.mark.parametrize(
    "line",
    [
        "pip install -e .[webb]",
        "python -m experiments.benchmark --quick",
        "python -m experiments.rebuild ladders",
        "python -m experiments.learners",
        "make guide",
    ],
)
def test_a_wrong_call_of_another_program_is_noticed(line):
    with pytest.raises((AssertionError, SystemExit, pytest.fail.Exception)):
        check_other_program(line.split())


def anchors(page):
    """The fragments that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_to_files_and_headings(page):
    def is_broken(link):
        file, _, heading = link.partition("#")
        target = page.parent / file if file else page
        return not target.exists() or (heading and heading not in anchors(target))

    assert list(filter(is_broken, re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)))) == []


@each_page
def test_the_source_paths_that_a_page_names_exist(page):
    paths = filter(re.compile(r"(solver_ai|agents|experiments|tests|\.ci)/\S*").fullmatch, inline_code(page))
    assert [path for path in paths if not any(ROOT.glob(path))] == []


def test_the_readme_lists_every_page():
    readme, *manual = pages(ROOT)
    assert [page.name for page in manual if f"](docs/{page.name})" not in prose(readme)] == []


def written_docstring(thing):
    """From the source, since a dataclass or a named tuple without one makes up its `__doc__`."""
    if inspect.ismodule(thing):
        return thing.__doc__
    return ast.get_docstring(ast.parse(textwrap.dedent(inspect.getsource(thing))).body[0])


def test_a_generated_docstring_does_not_count():
    @dataclass
    class Record:
        size: int

    class Row(NamedTuple):
        size: int

    assert Record.__doc__
    assert Row.__doc__
    assert (written_docstring(Record), written_docstring(Row)) == (None, None)


@pytest.mark.parametrize("name", solver_ai.__all__)
def test_every_public_name_has_a_docstring_and_a_place_in_the_manual(name):
    assert written_docstring(getattr(solver_ai, name))
    assert f"`{name}`" in (ROOT / "docs" / "api.md").read_text("utf-8")

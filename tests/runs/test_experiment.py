"""Experiment files, sweeps and dry runs."""

import shutil

import numpy as np
import pandas as pd
import pytest

import solver_ai
from solver_ai import InputError
from solver_ai.game.setup import HouseRules
from solver_ai.runs.experiment import Experiment, terms_of

from . import plugins
from .plugins import RULES, Dabbler, RedFan

STUDY = """
rounds = 12
mode = "casual"
rules = "mine.txt"
agents = ["fans.py:Dabbler"]

[house_rules]
hand_size = 5

[sweep]
players = [3, 5]
card_limit = [10, 20]
"""
RUN = {"rules": RULES, "mode": "casual", "rounds": 6}


@pytest.fixture
def study(tmp_path):
    (folder := tmp_path / "studies").mkdir()
    (folder / "mine.txt").write_text("\n".join(RULES))
    shutil.copy(plugins.__file__, folder / "fans.py")
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


def test_a_file_finds_the_files_beside_it_and_sweeps_last_key_fastest(solver, study):
    report = solver("run", study, "--workers", 1, "--json").json
    assert report["rounds"] == 48
    assert [list(cell["swept"].values()) for cell in report["cells"]] == [[3, 10], [3, 20], [5, 10], [5, 20]]
    rounds = pd.read_parquet(f"{report['out']}/rounds")
    assert rounds.groupby(["players", "card_limit"]).cards.max().tolist() == [10, 20, 10, 20]
    assert "4 cells of 12 rounds" in solver("run", study).out


def test_a_cell_is_the_run_that_its_values_would_give_alone(study):
    swept = solver_ai.run(study).turns.query("cell == 3").drop(columns="cell").reset_index(drop=True)
    alone = solver_ai.run(study, players=5, house_rules={"card_limit": 20})
    assert (alone.cells, alone.setup().hand_size) == ([{}], 5)
    pd.testing.assert_frame_equal(swept, alone.turns.drop(columns="cell"))


def test_cells_share_their_deals_and_rules():
    results = solver_ai.run(mode="casual", rounds=30, rule_count=5, sweep={"agents": ["random", Dabbler]})
    openings = results.turns.query("turn == 0").groupby("cell").card.agg(list)
    assert openings[0] == openings[1]
    assert results.rules(0) == results.rules(1)


@pytest.mark.parametrize(
    ("key", "values", "column"),
    [
        ("agents", [["random", RedFan], (RedFan, {"at": 3})], ["random + RedFan", "RedFan,at=3"]),
        ("public_guesses", [True, False], [True, False]),
        ("brackets", [[4, 8], [8, 16]], ["[4, 8]", "[8, 16]"]),
        ("hand_size", np.arange(2, 4), [2, 3]),
        ("seed", range(2), [0, 1]),
        ("deck", ["standard", "shapes"], ["standard", "shapes"]),
        ("rule", ["carta.cor == vermelha", "card.color != red"], ["card.color == red", "card.color != red"]),
    ],
)
def test_swept_values_are_columns(key, values, column):
    options = {"mode": "casual", "rounds": 1, "agents": "random", "rule": plugins.RED}
    options.pop(key, None)
    assert solver_ai.run(**options, sweep={key: values}).rounds[key].tolist() == column


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing", "holds no settings"),
        ("rounds = 10.000", "without a point"),
        ('rounds = "10.000"', "without a point"),
        ("[sweep]\nrule_count = [1.000]", "without a point"),
        ("round = 5", "unknown key 'round'; did you mean 'rounds'"),
        ("rounds = true", "rounds"),
        ("rounds = ", "not valid TOML"),
        ("lives = 3", r"put it under \[house_rules\]"),
        ("[house_rules]\nhand_sise = 3", "did you mean 'hand_size'"),
        ("[sweep]\nplayer = [3]", "did you mean 'players'"),
        ("[sweep]\nrounds = [3]", "can't be swept"),
        ("[sweep]\nplayers = 3", "players"),
        ("[sweep]\nplayers = []", "players"),
        ("[sweep]\nplayers = [3, 7]", "not 7"),
        ("players = 3\n[sweep]\nplayers = [3, 4]", "both set and swept"),
        ("rule = 'card.face'\n[sweep]\nrules = ['published']", "not both"),
        (f"[sweep]\nseed = {[*range(101)]}\nlives = {[*range(1, 101)]}", "10,100 cells"),
        ("rules = 5", "rules"),
        ("rules = [5]", "must be text"),
        ("rules = [['a']]", "rules"),
        ("agents = [5]", "a name or a class"),
        ("house_rules = 5", "house_rules"),
        ("sweep = 5", "sweep"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        solver_ai.run(tmp_path / "bad.toml")


def test_a_dry_run_lists_the_cells_and_writes_nothing(solver, study, tmp_path):
    shown = solver("run", study, "--dry-run", "--out", "run").out
    assert ["3", "5", "20"] in [line.split() for line in shown.splitlines()]
    assert "48 rounds to play" in shown
    assert "kB of disk" in shown
    assert solver("run", study, "--dry-run", "--json").json["cells"][3] == {"players": 5, "card_limit": 20}
    assert [path.name for path in tmp_path.iterdir()] == ["studies"]


def test_a_dry_run_estimates_the_disk_and_counts_what_is_stored(tmp_path):
    options = RUN | {"agents": Dabbler, "rounds": 3000, "batch_size": 500, "out": tmp_path}
    planned = solver_ai.dry_run(**options)
    solver_ai.run(**options)
    used = sum(file.stat().st_size for file in tmp_path.glob("*/*"))
    assert used / 2 < planned.disk_bytes < used * 2
    assert (planned.stored, planned.seconds > 0) == (0, True)
    assert solver_ai.dry_run(**options).disk_bytes == 0
    assert solver_ai.dry_run(**options | {"rounds": 4000}).stored == 3000
    with pytest.raises(InputError, match="different run"):
        solver_ai.dry_run(**options, seed=1)


def test_a_dry_run_does_not_try_a_costly_agent():
    class Paid(solver_ai.Investigator):  # it has no `play`, so trying it would raise
        costly = True

    planned = solver_ai.dry_run(**RUN, agents=Paid)
    assert (planned.rounds, planned.sampled, planned.seconds) == (6, 0, None)


def test_a_keyword_may_be_in_any_case(tmp_path):
    text = 'mode = "Casual."\nlog = "ROUNDS"\nmaster = "Plain"\n[house_rules]\nfeedback = "Attribute"\n'
    (tmp_path / "loud.toml").write_text(text)
    setup = solver_ai.run(tmp_path / "loud.toml", rule="card.face", rounds=1).setup()
    assert (setup.mode, setup.house_rules.feedback) == ("casual", "attribute")


SMALL = ["--rule", "card.face", "--rounds", 2, "--workers", 1, "--mode", "casual"]


def test_every_setting_that_can_be_swept_has_a_name():
    keys = {*Experiment.model_fields, *HouseRules.model_fields} - {
        "rounds",
        "log",
        "house_rules",
        "sweep",
        "out",
    }
    assert terms_of("key").keys() == keys


@pytest.mark.parametrize(
    ("typed", "key", "values"),
    [
        ("card_limit=10,12", "card_limit", [10, 12]),
        ("Cartas_na_mao=3, 4", "hand_size", [3, 4]),
        ("palpites públicos=sim,Não", "public_guesses", [True, False]),
        ("baralho=padrão,ibérico", "deck", ["standard", "iberian"]),
        ("quando_ha_veredito=sempre,sem_solução", "verdict_when", ["always", "unsolved"]),
        ("faixas=[4,8],[8, 16]", "brackets", ["[4, 8]", "[8, 16]"]),
        ("agente=aleatório,bayes,swap=false,bayes", "agents", ["random", "bayes,swap=false", "bayes"]),
    ],
)
def test_a_sweep_needs_no_file_and_no_english(solver, typed, key, values):
    cells = solver("run", *SMALL, "--sweep", typed, "--json").json["cells"]
    assert [cell["swept"] for cell in cells] == [{key: value} for value in values]


def test_portuguese_names_make_the_same_run(solver):
    english = ["--sweep", "players=3,4", "--set", "feedback=attribute", "--set", "card_limit=5"]
    portuguese = ["--sweep", "jogadores=3,4", "--set", "feedback=por_atributo", "--set", "limite_de_cartas=5"]
    assert solver("run", *SMALL, *english, "--json").json == solver("run", *SMALL, *portuguese, "--json").json
    assert "Mudando jogadores de 3 para 4" in solver("run", *SMALL, *portuguese, "--lang", "pt").out
    results = solver_ai.run(rule="card.face", rounds=1, sweep={"modo": ["casual", "cooperativo"]})
    assert results.cells == [{"mode": "casual"}, {"mode": "cooperative"}]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--sweep limite_de_carta=20,25", "você quis dizer 'limite_de_cartas'"),
        ("--sweep tempo=20,25", "as chaves são jogadores, modo, baralho"),
        ("--sweep palpites_públicos=sim,talvez", "palpites públicos é 'talvez'; tem que ser sim ou não"),
        ("--sweep limite_de_cartas=25,1", "o valor de limite de cartas é '1'"),
        ("--sweep limite_de_cartas=25,", "o valor de limite de cartas é ''"),
        ("--sweep jogadores", "jogadores"),
        ("--sweep jogadores=3 --sweep players=4", "duas vezes"),
        ("--sweep vidas=3,4 --set lives=4", "valor fixo"),
    ],
)
def test_a_wrong_sweep_is_explained(solver, tmp_path, options, cause):
    ended = solver("run", *SMALL, *options.split(), "--lang", "pt")
    assert (ended.code, cause in ended.err, list(tmp_path.iterdir())) == (2, True, []), ended.err

"""Errors in files, decks and lists keep their causes, however deep, in both languages."""

import pickle

import pytest
from pydantic import BaseModel, field_validator

from agents.llm.limits import Limits
from solver_ai import InputError, RunError, load_deck, load_rules, parse_layout
from solver_ai.support.toml_files import validated


def refusal(function, *arguments):
    with pytest.raises(InputError) as caught:
        function(*arguments)
    return pickle.loads(pickle.dumps(caught.value))


@pytest.mark.parametrize(
    ("text", "portuguese"),
    [
        ("copies = 0", "baralho: copies é '0'; o valor tem que ser maior ou igual a 1"),
        ("copis = 1", "baralho: a chave 'copis' não existe; você quis dizer 'copies'?"),
        ("[letters.fr]", "o valor tem que ser 'en' ou 'pt'"),
        ("[derived.big]\nvalues = []", "baralho: falta derived.big.from"),
        ("name = zoo", "não é um TOML válido: há um erro na linha 1, coluna 8, em 'name = zoo'"),
        ("[attributes]\nn = [1, 1]", "o atributo n tem um valor repetido"),
    ],
)
def test_a_bad_deck_file(tmp_path, text, portuguese):
    (path := tmp_path / "deck.toml").write_text(text + "\n")
    assert refusal(load_deck, path).in_language("pt").endswith(portuguese)


def test_a_folder_given_as_a_file(tmp_path):
    said = refusal(load_rules, tmp_path).in_language("pt")
    assert said == f"não foi possível ler o arquivo de regras {tmp_path}: é uma pasta"


def test_each_bad_row_has_its_line(tmp_path):
    (path := tmp_path / "regras.csv").write_text("nome;regra\numa;\noutra;card.face;sobra\n")
    error = refusal(load_rules, path)
    assert error.code == "rule_lists.bad_rules"
    assert error.in_language("pt").split("\n")[1:] == [
        "  linha 2: a linha 'uma' não tem regra; escreva uma ou apague a linha",
        "  linha 3: há mais células do que títulos; ponha entre aspas o texto que tiver ';'",
    ]


def test_a_bad_layout():
    assert refusal(parse_layout, "AS [2H").in_language("pt").startswith("coluna 4: falta fechar este [\n")


def test_a_validators_own_error_keeps_its_message():
    class Model(BaseModel):
        n: int

        @field_validator("n")
        @classmethod
        def refuse(cls, n):
            raise InputError.of("agents.not_a_share", name="n")

    said = refusal(validated, Model, {"n": 2}, "x").in_language("pt")
    assert said == "x: n é '2'; n tem que ser um número de 0 a 1"


def test_the_reason_for_a_stop_reaches_the_launchs_other_workers(tmp_path):
    failure = RunError.of("agents.timed_out", url="URL")
    Limits(tmp_path, None, 1, None).stop(RunError.of("agents.gave_up", failure=failure, tries=2))
    with pytest.raises(RunError) as caught:
        Limits(tmp_path, None, 1, None).spend()
    assert caught.value.in_language("pt").startswith("URL não respondeu a tempo (tentativa 2)")

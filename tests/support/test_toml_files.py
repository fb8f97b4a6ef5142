"""TOML files as people save them."""

import pytest

from solver_ai import InputError
from solver_ai.support.toml_files import read_toml


@pytest.fixture
def saved(tmp_path):
    def save(content, name="study.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        'rule = "cor = “ímpar”"  # it’s “kept”',
        "rule\xa0=\xa0‘cor = “ímpar”’",
        '```toml\r\nrule = """cor = “ímpar”"""\r\n```\r\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_toml_survives_a_word_processor(saved, text, encoding):
    assert read_toml(saved(text.encode(encoding)), "file") == {"rule": "cor = “ímpar”"}


def test_a_key_may_have_accents_and_no_quotes(saved):
    text = "[derived.posição]\nnível-2 = { ás = 1 }  # só\n"
    assert read_toml(saved(text), "file") == {"derived": {"posição": {"nível-2": {"ás": 1}}}}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a = 1\nmode = solo\n", "line 2.* in 'mode = solo'"),
        ('rules = "C:\\Users\\ana.csv"\n', "write paths with /"),
        pytest.param("a = " + "[" * 5000, "nested", id="deep"),
        pytest.param("a = " + "9" * 5000, "too many digits", id="long number"),
        pytest.param("#" * 5_000_000, "limit of 4 MB", id="large"),
    ],
)
def test_bad_toml_is_refused_with_the_cause(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_toml(saved(text), "file")

"""Reading and writing spreadsheets."""

import zipfile

import pytest
import xlsxwriter

from solver_ai import InputError
from solver_ai.support.messages import Message
from solver_ai.support.outputs import sheet_bytes
from solver_ai.support.tables import read_table
from tests.support.workbooks import Merged, save_ods, save_workbook, save_xlsb

ROWS = [["Título"], [], ["Nome", "Número"], ["ás", 1], [], ["a; b", 2.5]]


def read(path):
    (table,) = read_table(path, "file", lambda cells: len({"nome", "numero"} & set(cells)))
    return table


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods", "a.csv"])
def test_a_table_is_found_under_its_title_with_the_rows_own_numbers(tmp_path, name):
    if name.endswith("csv"):
        (tmp_path / name).write_text('Título\n\nNome;Número\nás;1\n;\n"a; b";2.5\n', "cp1252")
    else:
        save_workbook(tmp_path / name, [["notes"]], ROWS)
    table = read(tmp_path / name)
    assert table.rows == [(4, ["ás", "1"]), (6, ["a; b", "2.5"])]
    assert table.column("number", "número") == 1


def test_a_workbook_that_unpacks_past_the_limit_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.writestr("xl/sharedStrings.xml", bytes(65 << 20))
    with pytest.raises(InputError, match="unpacks to over the limit of 64 MB"):
        read(tmp_path / "a.xlsx")


def test_a_stray_cell_far_away_is_refused_before_it_takes_all_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Nome")
        sheet.write("Z400000", "x")
    cell = '<table:table-cell table:number-columns-repeated="30" office:value-type="float" office:value="1"/>'
    save_ods(
        tmp_path / "a.ods", f'<table:table-row table:number-rows-repeated="200000">{cell}</table:table-row>'
    )
    for name in ("a.xlsx", "a.ods"):
        with pytest.raises(InputError, match="far from the table"):
            read(tmp_path / name)


def test_a_failed_formula_is_not_an_empty_cell(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Nome")
        sheet.write_formula("A2", "=x", None, "#NAME?")
    assert read(tmp_path / "a.xlsx").rows == [(2, ["#NAME?"])]


def test_a_workbook_cut_short_is_refused(tmp_path):
    path = save_workbook(tmp_path / "a.xlsx", ROWS)
    path.write_bytes(path.read_bytes()[:900])
    with pytest.raises(InputError, match="can't be opened as a workbook"):
        read(path)


def test_a_csv_follows_its_languages_conventions():
    rows = [["a", "b", "c"], ["=1+1", -2.5, Message("support.rules_file")]]
    assert sheet_bytes("csv", rows, "en").decode("utf-8-sig") == "a,b,c\r\n'=1+1,-2.5,rules file\r\n"
    assert sheet_bytes("csv", rows, "pt").decode("utf-8-sig") == "a;b;c\r\n'=1+1;-2,5;arquivo de regras\r\n"


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_text_stays_text(tmp_path, format):
    names = ["=1+1", "@a", "{=A1}", "-x", "https://example.org"]
    data = sheet_bytes(format, [["Nome", "Número"], *([name, 1] for name in names)], "pt")
    (tmp_path / "a").write_bytes(data)
    assert [row.cells[0] for row in read(tmp_path / "a").rows] == names


@pytest.mark.parametrize("name", ["a.xlsx", "a.ods"])
def test_a_merged_cell_holds_its_value_in_every_row(tmp_path, name):
    rows = [
        [Merged("Título", 1, 2), None],
        ["Nome", "Número"],
        ["a", Merged("3", 2)],
        ["b", None],
        [Merged("c", 2), Merged("4", 2)],  # one tall row
        [None, None],
        ["d", ""],
    ]
    table = read(save_workbook(tmp_path / name, [["notes"]], rows))
    assert table.rows == [(3, ["a", "3"]), (4, ["b", "3"]), (5, ["c", "4"]), (7, ["d", ""])]


def test_a_chart_tab_is_passed_over(tmp_path):
    assert read(save_xlsb(tmp_path / "a.xlsb", ["Nome", "ás"])).rows == [(2, ["ás"])]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le"])
def test_symbols_are_not_taken_for_another_encoding(tmp_path, encoding):
    (tmp_path / "a.csv").write_text("Nome;Número;Duração, em minutos\n7♥ 🐱;1;2\n", encoding)
    assert read(tmp_path / "a.csv").rows == [(2, ["7♥ 🐱", "1", "2"])]

import csv
import datetime
import io
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskclust as rc
from riskclust.errors import UserError
from riskclust.tables import escape_formula, parse_number, read_sheet
from riskclust.tables.frame import to_frame

EXPECTED = {
    "policy": ["007", "012", "103"],
    "town": ["Liège", "Namur, Sud", "NA"],
    "age": [34, 51, 28],
    "amount": [1234.5, 0, -25000.75],
}
HEAD = "policy,town,age,amount\n"
BODY = '007,Liège,34,1234.5\n012,"Namur, Sud",51,0\n103,NA,28,-25000.75\n'
EUROPEAN = "007;Liège;34;1.234,5\n012;Namur, Sud;51;0\n103;NA;28;-25.000,75\n"

# Each is (what precedes the rows, the rows).
FORMS = {
    "clean": (HEAD, BODY),
    "european": (HEAD.replace(",", ";"), EUROPEAN),
    "tabs": (HEAD.replace(",", "\t"), EUROPEAN.replace(";", "\t")),
    "plain decimal commas": (HEAD.replace(",", ";"), EUROPEAN.replace(".", "")),
    "space for thousands": (HEAD.replace(",", ";"), EUROPEAN.replace(".", "\u00a0")),
    "stated separator": ("sep=;\n" + HEAD.replace(",", ";"), EUROPEAN),
    "title": ("Motor book, 2024\n\n" + HEAD, BODY),
    "padded title": ("Motor book,,,\nExported:,2024-01-31,,\n,,,\n" + HEAD, BODY),
    "export details": ("# Exported: today\n# Source: policy system\n" + HEAD, BODY),
    "groups above the names": ("Details,,Values,\n" + HEAD, BODY),
    "a name merged over two rows": ("policy,,Values,\n,town,age,amount\n", BODY),
    "protected zeros": (HEAD, BODY.replace("007", '="007"').replace("012", '"=""012"""')),
    "accents apart": (HEAD, BODY.replace("è", "e\u0300")),
    "empty rows": ("\n" + HEAD + "\n", BODY.replace("\n", "\n,,,\n  \n")),
    "header again": (HEAD, BODY + HEAD),
    "windows": (HEAD.replace("\n", "\r\n"), BODY.replace("\n", "\r\n")),
    "old mac": (HEAD.replace("\n", "\r"), BODY.replace("\n", "\r")),
    "spaces": (HEAD.replace(",", " , "), BODY.replace(",", ", ").replace(",  ", ", ")),
    "trailing separator": (HEAD.replace("\n", ",\n"), BODY.replace("\n", ",\n")),
    "accounting": (HEAD, BODY.replace("1234.5", '"$1,234.50"').replace("-25000.75", "($25000.75)")),
}


@pytest.fixture
def write_csv(tmp_path):
    def write_file(text, encoding="utf-8"):
        path = tmp_path / "book.csv"
        path.write_bytes(text.encode(encoding))
        return path

    return write_file


@pytest.fixture
def write_workbook(tmp_path):
    def write_sheets(**sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            worksheet = book.create_sheet(name)
            for row in rows:
                worksheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return write_sheets


@pytest.mark.filterwarnings("ignore:.*names were taken")
@pytest.mark.parametrize("copies", [1, 200])  # a long file takes the fast path
@pytest.mark.parametrize("form", FORMS)
def test_every_csv_dialect_gives_the_same_table(write_csv, form, copies):
    head, body = FORMS[form]
    table = rc.read_table(write_csv(head + body * copies))
    assert table.to_dict("list") == {name: values * copies for name, values in EXPECTED.items()}
    assert table.age.dtype == np.int64


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_excels_encodings(write_csv, encoding):
    assert rc.read_table(write_csv(HEAD + BODY, encoding)).to_dict("list") == EXPECTED


def test_an_assumed_encoding_is_named_and_another_can_be_given(write_csv):
    path = write_csv("id,name\n1,Dvořák\n", "cp1250")
    with pytest.warns(UserWarning, match="read as cp1252"):
        assert rc.read_table(path).name[0] == "Dvoøák"
    assert "cp1252" in read_sheet(path).notes[0]
    sheet = read_sheet(path, encoding="windows-1250")
    assert (sheet.cells(1), sheet.encoding, sheet.notes) == (["1", "Dvořák"], "cp1250", [])
    for encoding, cause in [("utf-8", "is not in utf-8"), ("czech", "not the name of an encoding")]:
        with pytest.raises(UserError, match=cause):
            read_sheet(path, encoding=encoding)


def test_a_byte_order_mark_does_not_hide_that_the_rest_is_not_unicode(write_csv):
    path = write_csv(HEAD + BODY * 200, "cp1252")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes())
    with pytest.warns(UserWarning, match="read as cp1252"):
        assert rc.read_table(path).town[0] == "Liège"


def test_a_subtotal_with_no_label_is_found_among_formatted_numbers(write_csv):
    rows = 'A,"1,000.50",1\nB,$2.00,0\n' * 100
    with pytest.raises(UserError, match=r"skip=\[202, 403\]"):
        rc.read_table(write_csv("town,paid,year\n" + (rows + ',"100,250.00",7\n') * 2 + rows))


@pytest.mark.parametrize("copies", [1, 200])
def test_correct_closing_total_is_dropped_with_a_warning(write_csv, copies):
    path = write_csv(HEAD + BODY * copies + f"Total,,{113 * copies},\n\n")
    with pytest.warns(UserWarning, match=f"line {3 * copies + 2}: the closing total"):
        assert len(rc.read_table(path)) == 3 * copies


@pytest.mark.parametrize("copies", [1, 200])
@pytest.mark.parametrize(
    ("before", "row", "after"),
    [
        (BODY, "North Total,,113,5", BODY),
        (BODY, "Nord,Zwischensumme,113,5", BODY),
        (BODY, ",,{ages},", BODY),
        (BODY, "Total,,7,5", ""),
        (BODY, ",,{ages},", ""),
        (BODY, "Sum,all,{ages},0", ""),
        (BODY, "Razem,,{ages},0", ""),
        (BODY, "Source: policy system", ""),
        ("", ",,(years),$", BODY),
        ("", ",,-,-", BODY),
        ("", "number,name,years,EUR", BODY),
    ],
    ids=lambda value: value[:12],
)
def test_ambiguous_row_raises_an_error_that_suggests_skip(write_csv, before, row, after, copies):
    path = write_csv(HEAD + before * copies + row.format(ages=113 * copies) + "\n" + after * copies)
    line, count = 2 + before.count("\n") * copies, (before + after).count("\n") * copies
    with pytest.raises(UserError, match=rf"line {line}: .* skip=\[{line}\]"):
        rc.read_table(path)
    assert rc.read_table(path, skip=[line]).age.tolist() == [34, 51, 28] * (count // 3)
    assert len(rc.read_table(path, keep_all=True)) == count + 1


@pytest.mark.parametrize(
    "text",
    [
        "name,id\nLee,101\nWong,102\nSum,103\n",
        "name,id,email\nLee,1,a@x.edu\nWong,2,b@x.edu\nKim,3,\n",
        "name,age\nStudent 001,20\nStudent 002,\n",
        "loss,paid\nPartial,9\nPartial,2\nTotal loss,11\n",
        "currency,rate\nUSD,-\nCHF,2\nGBP,3\n",
        "unit,sign\nkm,$\nm,€\n",
        "name\nTotal\nname\n",
        "id,age,\nP1,34,x\nP2,51,y\n",
        "id,age,\nP1,NA,x\nP2,51,y\n",
        "id,name,\ns1,Ann,x\ns2,Bob,y\n",
        "id,name,,\ns1,Ann,x,z\ns2,Bob,y,z\n",
        "id,\ns1,Ann\ns2,Bob\n",
        "age,\n34,5\n51,7\n",
        "town,age\nA,34\nB,51\n,28\nC,40\n",
    ],
)
def test_the_first_line_names_the_columns_and_every_other_is_data(write_csv, text):
    header, *rows = text.splitlines()
    sheet = read_sheet(write_csv(text))
    assert (sheet.columns, len(sheet.body)) == (header.split(","), len(rows))
    assert len(rc.read_table(write_csv(text))) == len(rows)


def test_second_header_row_is_used_with_a_warning_or_suggested(write_csv):
    with pytest.warns(UserWarning, match="names were taken from line 2"):
        assert list(rc.read_table(write_csv("Policy,,Risk,\n" + HEAD + BODY))) == list(EXPECTED)
    path = write_csv("Policy,Policy,Risk,Risk\n" + HEAD + BODY)
    with pytest.raises(UserError, match=r"line 2: .* the real names .* line 1"):
        rc.read_table(path)
    assert rc.read_table(path, skip=[1]).to_dict("list") == EXPECTED


def test_a_header_over_empty_rows_is_an_empty_table(write_csv):
    assert rc.read_table(write_csv("a,b" + "\n" * 80)).shape == (0, 2)


def test_reading_a_sheet_loads_no_heavy_library(write_csv):
    code = (
        "import sys; from riskclust.tables import read_sheet; read_sheet(sys.argv[1]).body\n"
        "print(*{'numpy', 'openpyxl', 'pandas'} & set(sys.modules))"
    )
    assert not subprocess.check_output([sys.executable, "-c", code, write_csv(HEAD + BODY)]).strip()


@pytest.mark.parametrize(
    ("row", "column", "last"),
    [
        ("007;2,5;x", "a", "007"),
        ("1.234;2,5;x", "a", 1234),
        ("1;1.234,5;x", "b", 1234.5),
        ("1;unknown;x", "b", "unknown"),
        ('1;2,5;"two\nlines"', "c", "two\nlines"),
        ("1;007;x", "b", "007"),
        ('"007";2,5;x', "a", "007"),
        ("1;inf;x", "b", "inf"),
        ("1;-inf;x", "b", "-inf"),
        ("1234567890123456;2,5;x", "a", "1234567890123456"),
        ("12345678901234567890;2,5;x", "a", "12345678901234567890"),
    ],
)
@pytest.mark.parametrize("ending", ["", "\n"])
def test_irregular_last_row_of_a_long_file_is_preserved(write_csv, row, column, last, ending):
    table = rc.read_table(write_csv("a;b;c\n" + "1;2,5;x\n" * 600 + row + ending))
    assert (len(table), table[column].iloc[-1]) == (601, last)


def test_short_rows_of_a_long_file_have_missing_values(write_csv):
    table = rc.read_table(write_csv("a,b,c\n" + "1,2.5,x\n" * 600 + "2\n3,,\n"))
    assert table.a.tolist()[-3:] == [1, 2, 3]
    assert table.isna().sum().tolist() == [0, 2, 2]


@pytest.mark.parametrize("code", ["007", "{:05}", "at 09:30"])
def test_leading_zeros_in_text_neither_hide_a_code_nor_disable_the_fast_path(write_csv, code):
    text = "Book 01\nn,id,zip\n" + "".join(f"{i},{code.format(i)},75001\n" for i in range(9000))
    assert rc.read_table(write_csv(text + "1,x,01234\n")).zip.iloc[-1] == "01234"
    sheet = read_sheet(write_csv(text))
    assert to_frame(sheet).zip.dtype == np.int64
    assert "rows" not in vars(sheet)  # only pandas parsed the whole file


def test_total_loss_category_does_not_disable_the_fast_path(write_csv):
    sheet = read_sheet(write_csv("kind,paid\n" + "Total loss,9\nGlass,2\n" * 300))
    assert to_frame(sheet).paid.sum() == 3300
    assert "rows" not in vars(sheet)


def test_code_on_the_last_line_keeps_its_leading_zeros(write_csv):
    assert rc.read_table(write_csv("a,b\n" + "x,1\n" * 600 + "x,007")).b.iloc[-1] == "007"


@pytest.mark.parametrize("copies", [1, 300])
def test_an_ambiguous_number_is_never_guessed(write_csv, copies):
    path = write_csv("name;severity\n" + "A;5.000\nB;12.500\n" * copies)
    with pytest.raises(ValueError, match=r"line 2: '5\.000' in column 'severity'"):
        rc.read_table(path)
    assert rc.read_table(path, decimal=",").severity[1] == 12500
    assert rc.read_table(path, decimal=".").severity[1] == 12.5


@pytest.mark.parametrize("copies", [1, 300])
def test_decimal_option_overrides_the_separator(write_csv, copies):
    path = write_csv("name,severity\n" + "A,5.000\nB,12.500\n" * copies)
    assert rc.read_table(path, decimal=",").severity[1] == 12500


def test_decimal_mark_is_inferred_from_another_column_or_the_separator(write_csv):
    assert rc.read_table(write_csv("a;b\n0,5;5.000\n")).b[0] == 5000
    assert rc.read_table(write_csv('a,b\n0.5,"5,000"\n')).b[0] == 5000
    assert rc.read_table(write_csv("a,b\n1,5.125\n")).b[0] == 5.125


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("A,2,5\nB,3,7\n", "line 1: the table starts with values"),
        ("town,rate\nA,2,5\nB,3,7\nC,1,1\n", "line 2"),
        ("a,b\n1,2\n3,4\n5,6,7\n", "line 4: 3 cells under 2"),
        ("a,b\n" + "1,2\n" * 600 + "5,6,7\n", "line 602: 3 cells under 2"),
        ('a,b\n1,"open\n2,x\n', "line 2: a quotation mark"),
        ("a,b\n" + "1,x\n" * 600 + '2,"open\n3,"again\n', "line 602: a quotation mark"),
        ("a,a\n1,2\n", "two columns named 'a'"),
        ("%PDF-1.7\n", "not a CSV or xlsx"),
        ("PK\x03\x04 and no more", "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_malformed_file_error_names_the_cause(write_csv, text, cause):
    with pytest.raises(UserError, match=cause):
        rc.read_table(write_csv(text))


def test_single_columns_years_as_names_and_row_names(write_csv):
    assert rc.read_table(write_csv("id\n007\n008\n")).id.tolist() == ["007", "008"]
    assert rc.read_table(write_csv("rate\n0,5\n1,25\n")).rate.tolist() == [0.5, 1.25]
    assert list(rc.read_table(write_csv("town,2023,2024\nA,1,2\n"))) == ["town", "2023", "2024"]
    assert list(rc.read_table(write_csv('"","x"\n"1",5\n"2",6\n'))) == ["column 1", "x"]


def test_empty_cells_are_missing_and_mixed_currencies_are_text(write_csv):
    table = rc.read_table(write_csv("a,b\n1,$5\nn/a,€5\n,$6\n"))
    assert table.a.isna().tolist() == [False, True, True]
    assert table.b.tolist() == ["$5", "€5", "$6"]


def test_a_workbook_with_a_title_and_a_page_of_notes(write_workbook):
    rows = [["Motor book"], [], list(EXPECTED), *zip(*EXPECTED.values(), strict=True)]
    path = write_workbook(Notes=[["Read me"], ["Amounts in euros"]], Data=rows)
    assert rc.read_table(path).to_dict("list") == EXPECTED


def test_a_workbooks_numbers_dates_and_formatted_codes(write_workbook):
    path = write_workbook(Data=[["id", "rate", "start"], [7, 1.234, datetime.date(2024, 1, 31)]])
    book = openpyxl.load_workbook(path)
    book.active["A2"].number_format = "000"
    book.save(path)
    for decimal in (None, ".", ","):
        assert rc.read_table(path, decimal=decimal).iloc[0].tolist() == ["007", 1.234, "2024-01-31"]


def test_a_workbook_with_two_tables_needs_a_sheet(write_workbook):
    path = write_workbook(Old=[["a", "b"], [1, 2]], New=[["a", "b"], [3, 4]])
    with pytest.raises(ValueError, match=r"several sheets.*'Old', 'New'"):
        rc.read_table(path)
    assert rc.read_table(path, sheet="New").a[0] == 3


def test_a_formula_with_no_saved_value_is_refused(write_workbook):
    with pytest.raises(UserError, match="cell B3: the formula has no saved value"):
        rc.read_table(write_workbook(Data=[["a", "b"], [1, 2], [3, "=A3*2"]]))


def test_formula_saved_as_zero_is_rejected_only_if_never_calculated(write_workbook):
    path = write_workbook(Data=[["a", "b"], [0, "=A2*2"]])
    with zipfile.ZipFile(path) as file:
        parts = {name: file.read(name) for name in file.namelist()}

    def read_with_flag(flag):
        with zipfile.ZipFile(path, "w") as file:
            for name, xml in parts.items():
                xml = re.sub(rb"</f><v ?(/>|></v>)", b"</f><v>0</v>", xml)
                file.writestr(name, xml.replace(b'fullCalcOnLoad="1"', flag))
        return rc.read_table(path)

    assert read_with_flag(b"").b[0] == 0
    with pytest.raises(UserError, match="cell B2: the formula has no saved value"):
        read_with_flag(b'fullCalcOnLoad="1"')


def test_corrupt_workbook_is_read_correctly_or_raises_user_error(write_workbook):
    path = write_workbook(Data=[["a", "b"], [1, 2]])
    content, messages = path.read_bytes(), set()
    for offset in range(10, len(content), 150):
        path.write_bytes(content[:offset] + b"\xff" * 8 + content[offset + 8 :])
        try:
            assert read_sheet(path).rows == [["a", "b"], ["1", "2"]]
        except UserError as error:
            messages.add(str(error))
    assert any(message.startswith("book.xlsx is damaged") for message in messages)


def test_error_names_an_unsupported_workbook_format(tmp_path):
    with zipfile.ZipFile(tmp_path / "class.ods", "w") as file:
        file.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    (tmp_path / "class.xls").write_bytes(bytes.fromhex("d0cf11e0a1b11ae1"))
    for name, kind in [("class.ods", "OpenDocument"), ("class.xls", "old")]:
        with pytest.raises(UserError, match=f"{name} is an {kind} .* Save it as"):
            read_sheet(tmp_path / name)


def test_an_export_is_written_back_with_one_cell_changed(write_csv, tmp_path):
    text = "Student;ID;Quiz\r\n    Points Possible;;10,00\r\n\r\nÉlève, 001;007\r\n"
    sheet = read_sheet(write_csv(text, "utf-8-sig"))
    assert (sheet.header, sheet.body, sheet.lines[3], sheet.decimal) == (0, [1, 3], 4, ",")
    sheet.set(3, 2, "7,5")
    sheet.write(tmp_path / "filled.csv")
    expected = text.replace("007", "007;7,5").encode("utf-8-sig")
    assert (tmp_path / "filled.csv").read_bytes() == expected


@given(st.lists(st.text('ab ,;"\n\té=', min_size=1).map("x{}x".format), min_size=1, max_size=5))
def test_any_text_round_trips_through_csv(tmp_path_factory, cells):
    text = io.StringIO()
    csv.writer(text).writerows([["n", "note"], *enumerate(cells)])
    path = tmp_path_factory.mktemp("text") / "notes.csv"
    path.write_bytes(text.getvalue().encode())
    assert rc.read_table(path).note.tolist() == cells


def test_a_long_file_matches_pandas(tmp_path):
    policies = rc.datasets.simulated(3000).assign(cost=lambda t: t.cost.where(t.claims > 0))
    policies.to_csv(tmp_path / "book.csv", index=False)
    pd.testing.assert_frame_equal(rc.read_table(tmp_path / "book.csv"), policies)


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        ("1'234.5", ".", 1234.5),
        ("12,34,567", ".", 1234567),
        ("−1,5e3", ",", -1500),
        ("12.5%", ".", 0.125),
        ("1.234,50 €", ",", 1234.5),
        ("25-", ".", -25),
        ("１２．５", ".", 12.5),
        ("1,23", ".", None),
        ("100,000", None, 100),
        ("100.000", None, 100),
        ("1,000.00", None, 1000),
        ("2024-01-31", ".", None),
        ("1_000", ".", None),
    ],
)
def test_parse_number(cell, decimal, value):
    assert parse_number(cell, decimal) == value


def test_only_formulas_get_an_apostrophe():
    cells = ["=1+1", "@SUM(A1)", " -1+1", "-3.5", "-", "Smith, Jr."]
    assert list(map(escape_formula, cells)) == [
        "'=1+1",
        "'@SUM(A1)",
        "' -1+1",
        "-3.5",
        "-",
        "Smith, Jr.",
    ]


R_OUTPUT = {
    "default": '"town" "age" "paid"\n"1" "Le Mans" 34 1.5\n"2" "B, c" 51 NA\n',
    "tabs": '"town"\t"age"\t"paid"\n"1"\t"Le Mans"\t34\t1.5\n"2"\t"B, c"\t51\tNA\n',
    "commas": '"town","age","paid"\n"1","Le Mans",34,1.5\n"2","B, c",51,NA\n',
    "decimal commas": '"town";"age";"paid"\n"1";"Le Mans";34;1,5\n"2";"B, c";51;NA\n',
    "unquoted tabs": "town\tage\tpaid\n1\tLe Mans\t34\t1.5\n2\tB, c\t51\tNA\n",
}


@pytest.mark.parametrize("form", R_OUTPUT)
def test_write_table_output_has_its_row_names_in_the_first_column(write_csv, form):
    expected = {
        "column 1": [1, 2],
        "town": ["Le Mans", "B, c"],
        "age": [34, 51],
        "paid": [1.5, None],
    }
    pd.testing.assert_frame_equal(rc.read_table(write_csv(R_OUTPUT[form])), pd.DataFrame(expected))


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_every_form_of_write_table_is_read_as_the_table_that_r_wrote(tmp_path):
    forms = ["", "quote=FALSE", "row.names=FALSE", "sep=';', dec=','", "col.names=NA", "sep=','"]
    calls = [f"write.table(quakes, '{i}.txt', {form})" for i, form in enumerate(forms)]
    script = "; ".join([*calls, "write.csv(quakes, 'quakes.csv', row.names=FALSE)"])
    subprocess.run(["Rscript", "-e", script], cwd=tmp_path, check=True)
    expected = pd.read_csv(tmp_path / "quakes.csv")
    for i in range(len(forms)):
        pd.testing.assert_frame_equal(
            rc.read_table(tmp_path / f"{i}.txt")[list(expected)], expected
        )


@pytest.mark.parametrize("text", ["full name\nAnn Lee\nBo Kim\n", "sum paid\n1 234\n2 500\n"])
def test_spaces_in_a_single_column_do_not_split_it(write_csv, text):
    assert list(rc.read_table(write_csv(text))) == text.splitlines()[:1]

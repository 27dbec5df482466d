"""Tables as people, Windows and spreadsheets save them."""

import gzip
import json

import openpyxl
import pyarrow as pa
import pytest
from openpyxl.styles import Font, PatternFill
from pyarrow import parquet

from relook import RelookError
from tests.formats.helpers import contents, export, put, read, tags
from tests.formats.writers import TABLE_KINDS, table, table_rows

CLEAN = "file,tags\nsub/a.jpg,Möwe\nb.jpg,01\nc.jpg,None\nd.jpg,3.10\ne.jpg,\n"
TAGS = {"sub/a.jpg": ["Möwe"], "b.jpg": ["01"], "c.jpg": ["None"], "d.jpg": ["3.10"], "e.jpg": []}
SAVED = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "Excel's hint": "sep=;\r\n" + CLEAN.replace(",", ";").replace("\n", "\r\n"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "Unicode text": CLEAN.replace(",", "\t").encode("utf-16"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title rows": "Tags, spring 2024\nImages\n,\n" + CLEAN,
    "a total": CLEAN + "\nTotal,5\n",
    "blank rows": "\n" + CLEAN.replace("\n", "\n,\n\n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", "\u00a0\n"),
    "header case": CLEAN.replace("file,tags", "File_Name,LABEL"),
    "another language": CLEAN.replace("file,tags", "Datei,Schlagwörter"),
    "no header": CLEAN.partition("\n")[2],
    "no header, an empty column": CLEAN.partition("\n")[2].replace("\n", ",\n"),
    "backslashes": CLEAN.replace("sub/", ".\\sub\\"),
    "all quoted": "".join('"{}","{}"\n'.format(*line.split(",")) for line in CLEAN.splitlines()),
    "pandas' index": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "split accents": CLEAN.replace("ö", "o\u0308"),
    "no last line end": CLEAN.rstrip(),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_csv_reads_like_the_clean_one_and_a_fix_changes_only_its_cell(tmp_path, saved):
    source = put(tmp_path, {"tags.csv": SAVED[saved]}) / "tags.csv"
    assert tags(source) == TAGS
    export(read(source), tmp_path / "out.csv", {"c.jpg": ["Löwe"]})
    encoding = {"Unicode text": "utf-16", "Windows-1252": "cp1252"}.get(saved, "utf-8")
    old, new = (path.read_bytes().decode(encoding) for path in (source, tmp_path / "out.csv"))
    assert new.replace("\u00a0", "") == old.replace("None", "Löwe").replace("\u00a0", "")


def test_a_tag_that_windows_1252_cannot_hold_makes_the_export_marked_utf_8(tmp_path):
    export(
        read(put(tmp_path, {"t.csv": SAVED["Windows-1252"]}) / "t.csv"), tmp_path / "o.csv", {"e.jpg": "猫"}
    )
    assert (tmp_path / "o.csv").read_bytes() == CLEAN.replace("e.jpg,", "e.jpg,猫").encode("utf-8-sig")


@pytest.mark.parametrize(
    ("cells", "expected", "written"),
    [
        (["cat;dog", "cat"], [["cat", "dog"], ["cat"]], "cat;owl"),
        (["cat, dog", "dog"], [["cat", "dog"], ["dog"]], "cat, owl"),
        (["cat|dog", "dog"], [["cat", "dog"], ["dog"]], "cat|owl"),
        (["['cat', 'dog']", "[]"], [["cat", "dog"], []], "['cat', 'owl']"),
        (["['cat' 'dog']", "['dog']"], [["cat", "dog"], ["dog"]], "['cat', 'owl']"),
        (['["cat","dog"]', '["dog"]'], [["cat", "dog"], ["dog"]], '["cat", "owl"]'),
        (['{"choices":["cat","dog"]}', "dog"], [["cat", "dog"], ["dog"]], '{"choices": ["cat", "owl"]}'),
        (["tench, Tinca tinca", "cat"], [["tench, Tinca tinca"], ["cat"]], "cat;owl"),
        (["Birds|Owl", "Birds"], [["Birds|Owl"], ["Birds"]], "cat;owl"),
    ],
)
def test_several_tags_in_a_cell_are_written_as_they_were_found(tmp_path, cells, expected, written):
    source = put(tmp_path, {"t.csv": table("csv", ["file", "tags"], list(zip("ab", cells, strict=True)))})
    assert list(tags(source / "t.csv").values()) == expected
    export(read(source / "t.csv"), tmp_path / "o.csv", {"b": ["cat", "owl"]})
    assert table_rows("csv", (tmp_path / "o.csv").read_bytes())[1:] == [["a", cells[0]], ["b", written]]


def test_a_new_tag_with_a_comma_stays_one_tag(tmp_path):
    source = put(tmp_path, {"t.csv": "file,tags\na.jpg,Paris\nb.jpg,Paris\n"}) / "t.csv"
    export(read(source), tmp_path / "o.csv", {"b.jpg": ["Paris, Texas"]})
    assert tags(tmp_path / "o.csv") == {"a.jpg": ["Paris"], "b.jpg": ["Paris, Texas"]}


def test_tags_between_spaces_are_pointed_out_and_split_on_request(tmp_path, caplog):
    rows = "image_name,tags\na,haze primary\nb,primary water\nc,clear primary water\nd,water\n"
    assert tags(put(tmp_path, {"t.csv": rows}) / "t.csv")["a"] == ["haze primary"]
    assert '--tag-separator " "' in caplog.text
    export(read(tmp_path / "t.csv", tag_separator=" "), tmp_path / "o.csv", {"a": ["clear", "primary"]})
    assert (tmp_path / "o.csv").read_text() == rows.replace("haze", "clear")


@pytest.mark.parametrize(
    ("yes", "no"),
    [("1", "0"), ("TRUE", "FALSE"), ("x", ""), ("1,0", "0,0"), ("1", "-1"), ("1.0e+00", "0.0e+00")],
)
def test_a_column_a_tag_keeps_its_spelling_and_gains_a_column_for_a_new_tag(tmp_path, yes, no):
    source = put(tmp_path, {"t.csv": f"file; cat; dog\na.jpg;{yes};{no}\nb.jpg;{no};{yes}\n"}) / "t.csv"
    assert tags(source) == {"a.jpg": ["cat"], "b.jpg": ["dog"]}
    export(read(source), tmp_path / "o.csv", {"a.jpg": ["owl"]})
    rows = f"file; cat; dog;owl\na.jpg;{no};{no};{yes}\nb.jpg;{no};{yes};{no}\n"
    assert (tmp_path / "o.csv").read_text() == rows


def test_numbered_tag_columns_take_a_new_tag_in_an_empty_cell(tmp_path):
    source = put(tmp_path, {"t.csv": "file,tag1,tag2\na.jpg,cat,\nb.jpg,dog,owl\n"}) / "t.csv"
    export(read(source), tmp_path / "o.csv", {"a.jpg": ["cat", "emu"], "b.jpg": ["owl"]})
    assert (tmp_path / "o.csv").read_text() == "file,tag1,tag2\na.jpg,cat,emu\nb.jpg,,owl\n"


def test_a_row_a_tag_says_which_rows_took_other_cells_with_them(tmp_path):
    rows = "file,label,score,split\na.jpg,cat,0.9,val\na.jpg,dog,0.2,val\nb.jpg,cat,0.7,test\n"
    fixes = {"a.jpg": ["cat"], "b.jpg": ["cat", "owl"]}
    notes = export(read(put(tmp_path, {"t.csv": rows}) / "t.csv"), tmp_path / "o.csv", fixes)
    assert (tmp_path / "o.csv").read_text() == rows.replace("a.jpg,dog,0.2,val\n", "") + "b.jpg,owl,,test\n"
    assert "row 3" in notes[0]


def test_a_list_of_files_gains_a_column_of_tags(tmp_path):
    export(
        read(put(tmp_path, {"t.csv": "file\na.jpg\nb.jpg\n"}) / "t.csv"), tmp_path / "o.csv", {"b.jpg": "x"}
    )
    assert (tmp_path / "o.csv").read_text() == "file,tags\na.jpg,\nb.jpg,x\n"


def test_unusual_columns_are_asked_for_by_name_and_then_used(tmp_path):
    source = put(tmp_path, {"t.csv": "Bild;Art;Ort\na.jpg;Möwe;Kiel\n"}) / "t.csv"
    with pytest.raises(RelookError, match=r"Its columns are Bild, Art, Ort\. Pass --tags-column"):
        read(source)
    assert tags(source, tags_column="art") == {"a.jpg": ["Möwe"]}
    assert tags(source, file_column="1", tags_column="Art,3") == {"a.jpg": ["Möwe", "Kiel"]}


def test_rows_that_are_boxes_are_fixed_one_by_one(tmp_path):
    rows = "filename,width,class,xmin,ymin,xmax,ymax\na.jpg,24,cat,1,2,11,22\na.jpg,24,cat,3,4,5,6\n"
    collection = read(put(tmp_path, {"t.csv": rows}) / "t.csv")
    assert collection.box(0) == (1, 2, 10, 20, False)
    export(collection, tmp_path / "o.csv", {collection.items[1]: ["dog"]})
    assert (tmp_path / "o.csv").read_text() == rows.replace("cat,3", "dog,3")


def test_what_a_spreadsheet_would_run_is_escaped_and_reads_back_but_file_names_stay(tmp_path):
    rows = "file,tags,note\n-a.jpg,=1+1,- blurred\nb.jpg,-1,=cmd()\nc.jpg,x,\n"
    export(read(put(tmp_path, {"t.csv": rows}) / "t.csv"), tmp_path / "o.csv", {"c.jpg": ["a", "@b"]})
    escaped = "file,tags,note\n-a.jpg,'=1+1,- blurred\nb.jpg,-1,'=cmd()\nc.jpg,a;'@b,\n"
    assert (tmp_path / "o.csv").read_text() == escaped
    assert tags(tmp_path / "o.csv") == {"-a.jpg": ["=1+1"], "b.jpg": ["-1"], "c.jpg": ["a", "@b"]}
    export(read(tmp_path / "o.csv"), tmp_path / "again.csv")
    assert (tmp_path / "again.csv").read_text() == escaped


def test_a_workbook_keeps_its_other_sheets_and_styles_and_its_numbers_read_as_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Photos")
    for row in (["Survey"], [], ["Image", "Tag"], ["a.jpg", 1], ["b.jpg", 3.1], ["c.jpg", 7], ["d.jpg", "x"]):
        sheet.append(row)
    sheet["B4"].number_format, sheet["B5"].number_format, sheet["A7"].font = "00", "0.00", Font(bold=True)
    sheet["XFD4"].fill = PatternFill("solid", "FFFF00")
    book.save(tmp_path / "t.xlsx")
    assert tags(tmp_path / "t.xlsx") == {"a.jpg": ["01"], "b.jpg": ["3.10"], "c.jpg": ["7"], "d.jpg": ["x"]}
    export(read(tmp_path / "t.xlsx"), tmp_path / "o.xlsx", {"a.jpg": ["2"], "d.jpg": ["=A1"]}, ["c.jpg"])
    assert tags(tmp_path / "o.xlsx") == {"a.jpg": ["2"], "b.jpg": ["3.10"], "d.jpg": ["=A1"]}
    book = openpyxl.load_workbook(tmp_path / "o.xlsx")
    assert (book.worksheets[0]["A1"].value, book["Photos"]["A1"].value) == ("Read me first", "Survey")
    assert (book["Photos"]["A6"].font.bold, book["Photos"]["B6"].data_type) == (True, "s")


@pytest.mark.parametrize("kind", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    ("old", "fix", "new"),
    [
        ([3, 4], ["5"], [3, 5]),
        ([["a"], []], ["b", "c"], [["a"], ["b", "c"]]),
        ([[1], [2]], ["2", "3"], [[1], [2, 3]]),
        (["01", None], ["02"], ["01", "02"]),
    ],
)
def test_typed_cells_keep_their_type(tmp_path, kind, old, fix, new):
    rows = [["a.jpg", old[0], 2**63 - 1], ["b.jpg", old[1], 2**53 + 1]]
    source = put(tmp_path, {f"t.{kind}": table(kind, ["file", "label", "serial"], rows)}) / f"t.{kind}"
    assert export(read(source), out := tmp_path / f"o.{kind}", {"b.jpg": fix}) == []
    assert table_rows(kind, out.read_bytes())[1:] == [
        ["a.jpg", new[0], 2**63 - 1],
        ["b.jpg", new[1], 2**53 + 1],
    ]


@pytest.mark.parametrize("old", [[3, 4], [True, False]])
def test_a_parquet_column_that_cannot_hold_a_new_tag_becomes_text_and_says_so(tmp_path, old):
    parquet.write_table(pa.table({"file": ["a.jpg", "b.jpg"], "label": old}), tmp_path / "t.parquet")
    before = tags(tmp_path / "t.parquet")
    notes = export(read(tmp_path / "t.parquet"), tmp_path / "o.parquet", {"b.jpg": ["owl"]})
    assert tags(tmp_path / "o.parquet") == before | {"b.jpg": ["owl"]}
    assert "became text" in notes[0]


def test_json_lines_that_mix_lists_and_text_lose_no_tag(tmp_path):
    rows = [["a.jpg", ["cat"]], ["b.jpg", "dog"]]
    source = put(tmp_path, {"t.jsonl": table("jsonl", ["file", "tags"], rows)}) / "t.jsonl"
    export(read(source), tmp_path / "o.jsonl", {"b.jpg": ["dog", "owl"]})
    assert tags(tmp_path / "o.jsonl") == {"a.jpg": ["cat"], "b.jpg": ["dog", "owl"]}


@pytest.mark.parametrize("kind", [*TABLE_KINDS, "json", "csv.gz"])
def test_the_suffix_of_the_target_converts_a_table_with_all_its_columns(tmp_path, kind):
    source = put(tmp_path, {"t.tsv.gz": gzip.compress(b"file\tlabel\tplace\na.jpg\t01\tKiel\n")}) / "t.tsv.gz"
    export(read(source), out := tmp_path / f"o.{kind}", {"a.jpg": ["02"]})
    assert (tags(out), tags(out, tags_column="place")) == ({"a.jpg": ["02"]}, {"a.jpg": ["Kiel"]})


def test_a_plain_export_names_the_columns_that_it_leaves_out(tmp_path):
    source = put(tmp_path, {"t.csv": "place,image,label\nKiel,a.jpg,cat\nKiel,a.jpg,dog\n"}) / "t.csv"
    assert export(read(source), tmp_path / "o.csv", format="plain") == ["These columns are left out: place."]
    assert (tmp_path / "o.csv").read_text() == "file,tags\na.jpg,cat;dog\n"


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_hugging_faces_metadata_files_make_one_collection_and_come_back_in_their_splits(tmp_path, kind):
    def files(label):
        def metadata(label):
            return table(kind, ["file_name", "label"], [["1.png", label]])

        tables = {f"train/metadata.{kind}": metadata("cat"), f"test/metadata.{kind}": metadata(label)}
        return tables | {"train/1.png": 1, "test/1.png": 2, "README.md": "kept"}

    assert tags(put(tmp_path / "in", files("dog"))) == {"test/1.png": ["dog"], "train/1.png": ["cat"]}
    export(read(tmp_path / "in"), tmp_path / "out", {"test/1.png": ["owl"]})
    assert contents(tmp_path / "out") == contents(put(tmp_path / "expected", files("owl")))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "file,tags\n", "no rows under its header"),
        ("t.csv", "file,tags\na.jpg,cat\nb.jpg,cat,dog\n", "row 3 has more cells than the header"),
        ("t.csv", 'file,tags\na.jpg,"cat\nb.jpg,dog\n', "row 2: a quotation mark is opened and never closed"),
        (
            "t.csv",
            "file,a,b,c\n1.jpg,1,0,0\n2.jpg,0,1,o\n3.jpg,0,0,1",
            'row 3: "o" under "c" is neither 0 nor 1',
        ),
        ("t.csv", b"\x89PNG\0\0\0", "not text"),
        ("t.jsonl", json.dumps({"file": "a.jpg"}) + '\n{"file": \n', "line 2: not valid JSON"),
        ("t.jsonl", '{\n "file": "a.jpg"\n}', "expected one record a line"),
        ("t.xlsx", "file,tags\n", "not an Excel workbook"),
        ("t.parquet", b"PAR1", "not a Parquet file"),
        ("t.xls", "", "Save it as .xlsx or .csv"),
        ("t.zip", "", "Unpack it"),
    ],
)
def test_a_faulty_table_gets_one_line_that_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(RelookError, match=f"^{tmp_path / name}.*{message}.*$"):
        read(put(tmp_path, {name: content}) / name)

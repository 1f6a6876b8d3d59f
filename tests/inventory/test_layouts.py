"""Each file in exports/ holds the same two products, as one platform lays them out."""

import gzip
from pathlib import Path

import openpyxl
import pandas
import polars
import pyarrow
import pytest

from kgrag.errors import BadRow, InputError
from kgrag.inventory.layouts.names import is_aspect_name
from kgrag.inventory.sources import read_listings, sources_in
from kgrag.settings import Columns

EXPORTS = sorted(Path(__file__).with_name("exports").iterdir())
PRODUCTS = [
    ("Trail Tee", "Shirts", {"Brand": {"Acme"}, "Size": {"S", "007"}, "Color": {"Red", "Blue"}}),
    ("Camp Mug", "Products", {"Brand": {"Bolt"}}),
]


def read(given, **columns):
    found = read_listings(given, Columns(**columns))
    return [
        str(own)
        if isinstance(own, BadRow)
        else (own.title, own.category, {a: set(v) for a, v in own.aspects.items()})
        for own in found
    ]


@pytest.mark.parametrize("path", EXPORTS, ids=lambda path: path.name)
def test_an_export_is_read_by_its_content_even_gzipped(path, tmp_path):
    assert read(path) == PRODUCTS
    (tmp_path / "export.gz").write_bytes(
        gzip.compress(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    )
    assert read(tmp_path / "export.gz") == PRODUCTS


def test_the_reader_says_what_it_made_of_the_columns():
    reader = sources_in(EXPORTS[0].with_name("shopify_new.csv"), Columns())[0].reader()
    list(reader.listings())
    for said in (
        "Shopify",
        "Id: URL handle",
        "Category: Type, else Product category",
        "Vendor as Brand",
        "Not used: Description, Price",
    ):
        assert said in reader.describe()


def test_options_name_the_columns_and_a_misspelt_one_is_caught(tmp_path):
    (tmp_path / "a.csv").write_text("Artikel,Gruppe,Price,Name,Notiz\nTee,Shirts,Low,Trail,x\n")
    own = {"title": "artikel", "aspects": ["Price"], "ignore": "Notiz"}
    assert read(tmp_path / "a.csv", category="Gruppe", **own) == [
        ("Tee", "Shirts", {"Price": {"Low"}, "Name": {"Trail"}})
    ]
    with pytest.raises(InputError, match="Did you mean Gruppe"):
        read(tmp_path / "a.csv", category="Grupe", **own)


@pytest.mark.parametrize("make", [list, iter, pandas.DataFrame, polars.DataFrame, pyarrow.Table.from_pylist])
def test_a_programs_own_table_is_read(make):
    rows = [
        {"title": "Tee", "Size": 9, "Color": ["Red", "Blue"]},
        {"title": "Mug", "Size": None, "Color": None},
    ]
    assert read(make(rows)) == [
        ("Tee", "Products", {"Size": {"9"}, "Color": {"Red", "Blue"}}),
        ("Mug", "Products", {}),
    ]


def test_a_workbooks_cells_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (["Spring range"], [], ["Title", "Code", "Version"], ["Tee", 7, 1.1]):
        book.active.append(row)
    book.active["B4"].number_format, book.active["C4"].number_format = "000", "0.00"
    book.create_sheet("Notes").append(["Ask about the mugs"])
    book.save(tmp_path / "a.xlsx")
    product, skipped = read(tmp_path / "a.xlsx")
    assert (product[2], "[Notes]" in skipped) == ({"Code": {"007"}, "Version": {"1.10"}}, True)


def test_an_orphan_variation_and_a_second_header_are_reported(tmp_path):
    header = "ID,Type,Name,Parent,Attribute 1 name\n"
    (tmp_path / "a.csv").write_text(f"{header}ID,Name,Type,Parent\n3,variation,Tee - S,id:1,\n{header}")
    second, orphan = read(tmp_path / "a.csv")
    assert ("a.csv:2: is a second header" in second, 'a.csv:3: belongs to "id:1"' in orphan) == (True, True)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "a.xml",
            '<!DOCTYPE r [<!ENTITY a "x">]><rss><item><title>&a;</title></item></rss>',
            "never expands",
        ),
        ("a.xml", "<a>" * 99, "more than 32 deep"),
        ("a.xml", "<rss><item></rss>", "line 1"),
        ("a.json", "[\n" * 100_000, "nested too deeply"),
        ("a.json", '[\n{"title": "a"},\n{"title"}]', "a.json:3"),
        ("a.csv", "title,Brand\nTee,Acme\nBrand,title\nBolt,Mug\n", "another header starts here"),
        ("a.csv.gz", "title\nTee", "Not a gzipped file"),
        ("a.xlsx", "PK\x03\x04 cut short", "as an Excel workbook"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_a_template_with_only_a_header_says_so(tmp_path, run):
    (tmp_path / "a.csv").write_text("".join(EXPORTS[0].read_text().splitlines(keepends=True)[:3]))
    assert "no listings in a.csv. Only a header" in run("build", "a.csv")[2]
    (tmp_path / "a.json").write_text("[]")
    assert "no listings in a.json. Only a header or nothing is there." in run("build", "a.json")[2]


def test_an_inch_mark_between_tabs_swallows_no_row(tmp_path):
    (tmp_path / "a.tsv").write_text('title\tBrand\n"Big lamp\tA\nChair\tB\nTV 55"\tC\n"Two\nlines"\tD\n')
    assert [title for title, *_ in read(tmp_path / "a.tsv")] == ['"Big lamp', "Chair", 'TV 55"', "Two\nlines"]


def test_attributes_that_are_passed_over_are_named_and_can_be_asked_for():
    long = EXPORTS[0].with_name("long.csv")
    reader = sources_in(long, Columns())[0].reader()
    list(reader.listings())
    assert reader.describe().endswith("Not used: Price.")
    assert read(long, aspects="Price")[0][2]["Price"] == {"9,90"}


def test_terms_of_sale_are_told_from_aspects_by_their_names():
    terms = (
        "Current stock,Wholesale,Net price each,Qty in warehouse,Store "
        "Name,Sellers phone,Image Alt Text,Notes,imageUrl"
    )
    aspects = (
        "Image stabilization,Stock material,Face ID,Unit quantity,Link material,Top notes,Body type,Storage"
    )
    assert [name for name in f"{terms},{aspects}".split(",") if is_aspect_name(name)] == aspects.split(",")


def test_an_ebay_report_repeats_its_item_number_and_a_title_may_start_with_info(tmp_path):
    rows = [
        "Title,Item number,Variation details,eBay category 1 name",
        *(f"InFocus X1,1,Size={own},TVs" for own in ("8;9", 8, 9)),
    ]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    assert read(tmp_path / "a.csv") == [("InFocus X1", "TVs", {"Size": {"8", "9"}})]

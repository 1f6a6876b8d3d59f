import csv
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

import kgrag
from kgrag.errors import InputError
from kgrag.inventory.sources import read_listings
from tests.helpers import listing, write_lines

TITLE = "Apple iPhone 15 Pro 256GB"
FILES = {
    "shopify": f"Handle,Title,Vendor,Type,Option1 Name,Option1 Value,Price\r\n"
    f'a,{TITLE},,,Storage,1 TB, 9.90\r\na,,,,,128 GB,"1,5"\r\n',
    "woo": f"ID,Type,Name,Categories,Parent,Attribute 1 name,Attribute 1 value(s)\n"
    f"1,variable,{TITLE},Phones,,Storage,1 TB\n2,variation,x,,id:1,Storage,1 TB\n",
    "ebay": f"Info,Version=1\n*Action(SiteID=US),Category name,*Title,Relationship,"
    "RelationshipDetails,C:Brand\n"
    f"Add,Phones,{TITLE},,Storage=1 TB,\n,,,Variation,Storage=1 TB,\n",
    "wide": f'\ufeffReport\n\ntitle;Brand;Storage;Price\n{TITLE};;1 TB;007\n"broken;x\n\n',
    "long": f"id,title,attribute,value\n1,{TITLE},Storage,1 TB\n1,{TITLE},Brand,\n",
}


def cells(path, delimiter):
    return [
        next(csv.reader([line], delimiter=delimiter), []) for line in path.read_text("utf-8").splitlines()
    ]


def products(path):
    return [own for own in read_listings(path, kgrag.Columns()) if hasattr(own, "title")]


def assert_enriched(path):
    (product,) = products(path)
    assert (
        product.aspects.items()
        >= {"Brand": ["Apple"], "Model": ["iPhone 15 Pro"], "Operating System": ["iOS"]}.items()
    )
    assert "256 GB" not in product.aspects["Storage"]


@pytest.mark.parametrize("name", FILES)
def test_only_empty_cells_of_a_products_first_row_change(shop, tmp_path, name):
    (tmp_path / "in.csv").write_bytes(FILES[name].encode())
    done = kgrag.enrich(shop, tmp_path / "in.csv", tmp_path / "out.csv")
    assert_enriched(tmp_path / "out.csv")
    before, after = (cells(tmp_path / own, ";" if name == "wide" else ",") for own in ("in.csv", "out.csv"))
    if name == "long":
        after = [after[0], after[1], after[-1]]
    for old, new in zip(before, after, strict=True):
        assert all(was == now for was, now in zip(old, new[: len(old)], strict=True) if was)
    if name in ("shopify", "woo", "ebay"):
        assert after[-1] == before[-1] + [""] * (len(after[-1]) - len(before[-1]))
    assert len(cells(tmp_path / "out.review.csv", ",")) == 1 + done.additions
    assert kgrag.enrich(shop, tmp_path / "out.csv", tmp_path / "again.csv").additions == 0
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "out.csv").read_bytes()


def test_json_parquet_and_workbooks_keep_their_other_values(shop, tmp_path):
    line = f'{{"title": "{TITLE}", "price": 9.90, "aspects": {{"Storage": ["1 TB"], "Brand": []}}}}'
    (tmp_path / "in.jsonl").write_text(line)
    (tmp_path / "in.json").write_text(f'{{"products": [\n{line}]}}')
    pyarrow.parquet.write_table(
        pyarrow.Table.from_pylist([json.loads(line.replace(', "Brand": []', ""))]), tmp_path / "in.parquet"
    )
    book = openpyxl.Workbook()
    for row in (["Title", "Storage", "Price"], [TITLE, "1 TB", "=4+5"]):
        book.active.append(row)
    book.save(tmp_path / "in.xlsx")
    for ending in ("jsonl", "json", "parquet", "xlsx"):
        kgrag.enrich(shop, tmp_path / f"in.{ending}", tmp_path / f"out.{ending}")
        assert_enriched(tmp_path / f"out.{ending}")
    assert '"price": 9.90' in (tmp_path / "out.json").read_text()
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["C2"].value == "=4+5"


def test_accepting_a_sheet_applies_just_what_is_left_of_it_as_corrected(shop, tmp_path, run):
    (tmp_path / "in.csv").write_text(FILES["shopify"])
    enrich = ("enrich", shop.path, "in.csv", "-o", "out.csv")
    assert "--accept out.review.csv" in run(*enrich)[1]
    header, *rows = cells(tmp_path / "out.review.csv", ",")
    kept = [[*row[:3], "Apple Inc", "", "", row[-1]] for row in rows if row[2] == "Brand"]
    kept += [
        ["a", TITLE, aspect, value, "", "", "2"] for aspect, value in (("Storage", "2 TB"), ("Note", "=1+1"))
    ]
    edited = "\n".join(";".join(row) for row in [header, *kept, ["b", "Gone", "Brand", "X", "", "", "9"]])
    (tmp_path / "out.review.csv").write_text(edited)
    _, output, messages = run(*enrich, "--accept", "out.review.csv")
    assert products(tmp_path / "out.csv")[0].aspects == {
        "Brand": ["Apple Inc"],
        "Storage": ["1 TB", "128 GB"],
    }
    assert "1 addition to 1 listing" in output
    for said in ("gives that aspect already", "as a formula", "out.review.csv:5: matches no listing"):
        assert said in messages
    run(*enrich)
    assert (tmp_path / "out.review.1.csv").read_text() == edited


def test_the_input_is_never_overwritten(shop, tmp_path):
    (tmp_path / "in.csv").write_text(FILES["wide"])
    (tmp_path / "link.csv").symlink_to(tmp_path / "in.csv")
    for options in (
        {"output": tmp_path / "link.csv"},
        {"output": tmp_path / "out.csv", "review": tmp_path / "in.csv"},
    ):
        with pytest.raises(InputError, match="is also an input"):
            kgrag.enrich(shop, tmp_path / "in.csv", **options)
    assert (tmp_path / "in.csv").read_text() == FILES["wide"]


def test_the_ebay_profile_keeps_to_its_limits(shop, tmp_path, caplog):
    row = listing(f"={TITLE} {'fine ' * 12}", **{f"Spec {number}": "x" for number in range(43)})
    done = kgrag.enrich(
        shop, write_lines(tmp_path / "in.jsonl", [row]), tmp_path / "out.jsonl", profile="ebay"
    )
    assert (done.additions, len(products(tmp_path / "out.jsonl")[0].aspects)) == (2, 45)
    assert "eBay takes 80" in caplog.text
    assert cells(tmp_path / "out.review.csv", ",")[1][1].startswith("'=Apple")


def test_a_small_category_draws_on_the_whole_shop(tmp_path):
    kinds, colours = ["Hat", "Glove", "Scarf", "Sock", "Belt"], ["Ochre", "Sage", "Slate"]
    rows = [listing(f"Acme {c} {kind}", f"{kind}s", Brand="Acme", Color=c) for kind in kinds for c in colours]
    graph = kgrag.build(
        [*rows, listing("Bolt Rust Mug", "Mugs", Brand="Bolt", Color="Rust")], tmp_path / "shop.kg"
    )
    answer = graph.extract("Bolt Rust Glove", category="Gloves")
    assert answer.aspects == {"Brand": ["Bolt"], "Color": ["Rust"]}
    assert (answer.category, graph.info().categories) == ("Gloves", 6)


def test_an_ignored_column_stays_empty_and_aspects_may_be_json_in_a_cell(shop, tmp_path):
    (tmp_path / "a.csv").write_text(f"title,Brand\n{TITLE},\n")
    kgrag.enrich(shop, tmp_path / "a.csv", tmp_path / "a2.csv", columns=kgrag.Columns(ignore="Brand"))
    assert {"Brand", "Model"} & products(tmp_path / "a2.csv")[0].aspects.keys() == {"Model"}
    (tmp_path / "b.csv").write_text(f'title,aspects\n{TITLE},"{{""Storage"": ""1 TB""}}"\n')
    kgrag.enrich(shop, tmp_path / "b.csv", tmp_path / "b2.csv")
    assert_enriched(tmp_path / "b2.csv")


def test_a_sheet_saved_by_excel_in_another_encoding_is_accepted(shop, tmp_path):
    (tmp_path / "in.csv").write_text(FILES["shopify"])
    (tmp_path / "sheet.csv").write_text(f"Id,Title,Aspect,Value,Row\na,{TITLE},Vendor,Niké,2\n", "cp1252")
    kgrag.enrich(
        shop,
        tmp_path / "in.csv",
        tmp_path / "out.csv",
        accept=tmp_path / "sheet.csv",
        columns=kgrag.Columns(encoding="cp1252"),
    )
    assert f"{TITLE},Niké," in (tmp_path / "out.csv").read_text("cp1252")

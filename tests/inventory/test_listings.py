import json

import pyarrow
import pyarrow.parquet
import pytest

from kgrag.errors import BadRow, InputError
from kgrag.inventory.sources import read_listings
from kgrag.settings import Columns

CLEAN = 'id,category,title,Brand,Size\n1,Shoes,"Café racer, red",Puma,007\n2,Shoes,Samba,Adidas,1.10\n'
EXPECTED = [
    ("1", "Shoes", "Café racer, red", {"Brand": ["Puma"], "Size": ["007"]}),
    ("2", "Shoes", "Samba", {"Brand": ["Adidas"], "Size": ["1.10"]}),
]


def read(path, content=None, encoding=None):
    if content is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    rows = list(read_listings(path, Columns(encoding=encoding)))
    good = [(row.id, row.category, row.title, row.aspects) for row in rows if not isinstance(row, BadRow)]
    return good, {row.line: row.cause for row in rows if isinstance(row, BadRow)}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace("; red", ", red"),
        CLEAN.replace(",", "\t").replace("\t red", ", red"),
        CLEAN.replace("id,category,title", "ID, Category , TITLE"),
        CLEAN.replace("\n", "\n\n,,,,\n"),
        CLEAN.replace("\n", ",,\n"),
        "Export of March\n\n" + CLEAN,
        "sep=,\n" + CLEAN,
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path, content):
    assert read(tmp_path / "shop.csv", content) == (EXPECTED, {})


def test_json_numbers_stay_as_they_were_written(tmp_path):
    line = '{"id": 1, "title": "Samba", "aspects": {"Size": [1.10], "Vegan": false, "Color": null}}'
    good, _ = read(tmp_path / "shop.jsonl", line)
    assert good == [("1", "Products", "Samba", {"Size": ["1.10"], "Vegan": ["No"]})]


@pytest.mark.parametrize("shape", ["columns", "struct", "map"])
def test_parquet_aspects_may_be_columns_a_struct_or_a_map(tmp_path, shape):
    ids, categories, titles, aspects = map(list, zip(*EXPECTED, strict=True))
    as_map = pyarrow.map_(pyarrow.string(), pyarrow.list_(pyarrow.string()))
    own = {
        "columns": {name: [row[name][0] for row in aspects] for name in aspects[0]},
        "struct": {"aspects": aspects},
        "map": {"aspects": pyarrow.array([list(row.items()) for row in aspects], as_map)},
    }[shape]
    table = pyarrow.table({"id": ids, "category": categories, "title": titles, **own})
    pyarrow.parquet.write_table(table, tmp_path / "shop.parquet")
    assert read(tmp_path / "shop.parquet") == (EXPECTED, {})


def test_each_bad_json_line_is_named_and_the_rest_are_read(tmp_path):
    lines = [
        b'{"title": "first"}',
        b'{"title": "cut',
        b"[1, 2]",
        b'{"aspects": {"Brand": ["Puma"]}}',
        b'{"title": "x", "aspects": "Puma"}',
        b'{"title": "x", "aspects": {"Brand": [{"name": "Puma"}]}}',
        b'{"title": "caf\xe9"}',
        b'{"title": "\\ud800"}',
        b"[" * 100_000,
        json.dumps({"title": "x", "aspects": {"Tag": list(range(1001))}}).encode(),
        b'{"title": "last"}',
    ]
    good, bad = read(tmp_path / "shop.jsonl", b"\n".join(lines))
    causes = [
        "JSON",
        "object",
        "no title",
        "aspects",
        "nested",
        "--encoding",
        "Unicode",
        "deeply",
        "1,000 values",
    ]
    assert [title for _, _, title, _ in good] == ["first", "last"]
    assert list(bad) == list(range(2, 11))
    assert all(cause in message for cause, message in zip(causes, bad.values(), strict=True))


def test_an_unclosed_quote_spoils_only_its_own_row(tmp_path):
    good, bad = read(
        tmp_path / "shop.csv", 'title,Brand\n"open,Puma\nSamba,Adidas\n"Two\nlines",Vans\nx,y,z\n'
    )
    assert [title for _, _, title, _ in good] == ["Samba", "Two\nlines"]
    assert list(bad) == [2, 6]
    assert "3 cells" in bad[6]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_reads_when_it_is_named(tmp_path, encoding):
    assert read(tmp_path / "shop.csv", CLEAN.encode(encoding), encoding) == (EXPECTED, {})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("shop.csv", None, "No such file"),
        ("shop.csv", "shoe,Brand\nSamba,Adidas\n", 'no header with a "title" column'),
        ("shop.csv", CLEAN.encode("utf-16"), "--encoding"),
        ("shop.parquet", "not Parquet", "as Parquet"),
        ("shop.xml", "<shop/>", "no product feed"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path / name, content)

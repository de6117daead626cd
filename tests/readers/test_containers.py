"""Folders, archives, pipes, workbooks and frames."""

import io
import json
import shutil
import sys
from datetime import date, datetime, time

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from xopen import xopen

from graphrec.errors import InputError
from graphrec.readers import inputs, read, read_objects
from graphrec.times import parse_time
from tests.readers.test_formats import CSV, FILES, OBJECTS, ROW, TEXT, URL, V2, WHEN

X_TIME = "Tue Apr 13 09:30:00 +0000 2021"
LONG_POST = {"text": f"Owls hunt by night, at length #Birds {URL}", "urls": [{"expandedUrl": URL}]}
X_ARCHIVE = {
    "tweets": [
        {"tweet": {"id_str": "1", "created_at": X_TIME, "full_text": "Owls hunt by… https://t.co/a", "entities": {}}}
    ],
    "tweets-part1": [{"tweet": {"id_str": "2", "created_at": X_TIME, "full_text": "RT @ben: Bats"}}],
    "account": [{"account": {"accountId": "7", "username": "Ana"}}],
    "note-tweet": [{"noteTweet": {"createdAt": WHEN, "core": LONG_POST}}],
    "deleted-tweets": [{"tweet": {"id_str": "3", "created_at": X_TIME, "full_text": "Regretted"}}],
    "direct-messages": [{"dmConversation": {"messages": [{"text": "Secret"}]}}],
}


def records(source):
    return [record for each in inputs(source) for batch in read(each) for record in batch]


def packed(folder, form):
    return shutil.make_archive(f"{folder}-packed", form, folder) if form else folder


@pytest.mark.parametrize("form", ["", "zip", "tar", "gztar"])
class TestAccountArchives:
    def test_x(self, tmp_path, form):
        (data := tmp_path / "archive/data").mkdir(parents=True)
        (data.parent / "Your archive.html").write_text("<html>")
        for name, entries in X_ARCHIVE.items():
            variable = name.removesuffix("-part1").replace("-", "_")
            (data / f"{name}.js").write_text(f"window.YTD.{variable}.part0 = {json.dumps(entries, indent=2)}")
        long, repost = sorted(records(packed(data.parent, form)), key=lambda post: post.id)
        assert (long.user, long.text, long.links[0].url, long.hashtags) == ("7", LONG_POST["text"], URL, ("birds",))
        assert (repost.id, repost.repost_of) == ("2", "")

    def test_mastodon(self, tmp_path, form):
        (folder := tmp_path / "archive").mkdir()
        (folder / "outbox.json").write_text(json.dumps({"orderedItems": [OBJECTS["outbox"]]}))
        (folder / "likes.json").write_text(json.dumps({"orderedItems": ["https://toots.example/users/b/statuses/9"]}))
        (folder / "actor.json").write_text(json.dumps({"id": "a", "type": "Person"}))
        (folder / "avatar.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
        assert records(packed(folder, form)) == read_objects([OBJECTS["outbox"]])


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_compressed_on_standard_input(tmp_path, monkeypatch, suffix):
    with xopen(path := tmp_path / f"posts{suffix}", "w", threads=0) as file:
        file.write(FILES["plain"] * 3000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    assert records("-") == records(path) == read_objects([ROW]) * 3000


def test_an_escape_may_straddle_two_chunks(tmp_path, monkeypatch):
    (path := tmp_path / "posts").write_text((json.dumps(ROW | {"text": "\0🦉\\u0000"}) + "\n") * 400)
    monkeypatch.setattr("graphrec.readers.expansion._CHUNK_BYTES", 307)
    assert [post.text for post in records(path)] == ["\ufffd🦉\\u0000"] * 400


def workbook(path, *rows):
    formats = {datetime: "dd/mm/yyyy hh:mm", date: "dd/mm/yyyy", time: "hh:mm"}
    with xlsxwriter.Workbook(path, {"strings_to_urls": False}) as book:
        book.add_worksheet("Notes").write(0, 0, "Collected in April")
        sheet = book.add_worksheet("Posts")
        sheet.write(0, 1, "Our posts")
        for line, row in enumerate(rows, 2):
            for column, cell in enumerate(row, 1):
                sheet.write(line, column, cell, book.add_format({"num_format": formats.get(type(cell), "General")}))
    return path


def test_a_workbook_with_dates_and_numbers_as_cells(tmp_path):
    path = tmp_path / "posts.xlsx"
    whole = workbook(path, ["ID", "User", "Time", "Text"], [], [1, "ana", datetime(2021, 4, 13, 9, 30), TEXT])
    assert records(whole) == read_objects([ROW])
    split = workbook(path, ["id", "user", "date", "time", "text"], [1, "ana", date(2021, 4, 13), time(9, 30), TEXT])
    assert records(split) == read_objects([ROW])
    rows = workbook(path, ["user", "item", "time"], [123456789012345, "007", 1618306200], [7, 7, date(2021, 4, 3)])
    assert [(row.user, row.item, row.time) for row in records(rows)] == [
        ("123456789012345", "007", parse_time(WHEN)),
        ("7", "7", parse_time("2021-04-03")),
    ]


def test_a_long_id_is_whole_only_as_a_text_cell(tmp_path):
    path, id = tmp_path / "posts.xlsx", 1312874450468118533
    assert records(workbook(path, list(ROW), [str(id), "ana", WHEN, TEXT]))[0].id == str(id)
    with pytest.raises(InputError, match=r"line 4: column 'id'.*rounded"):
        records(workbook(path, list(ROW), [id, "ana", WHEN, TEXT]))


def test_a_small_file_cannot_ask_for_a_huge_table(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "sparse") as book:
        (sheet := book.add_worksheet()).write_row(0, 0, list(ROW))
        sheet.write("XFD1048576", "stray")
    pl.select(user=pl.repeat("a", 12_000_000), time=1, item=0).write_parquet(tmp_path / "long")
    pl.select(user=pl.repeat("a", 999), time=1, text=pl.lit("x" * 2**20, pl.Categorical)).write_parquet(
        tmp_path / "wide"
    )
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="expands"):
            records(path)


def test_ids_in_thousands(tmp_path):
    (path := tmp_path / "posts.csv").write_text(CSV.replace("\n1,", '\n"1,234,567",'))
    assert records(path)[0].id == "1234567"
    path.write_text(CSV.replace("\n1,", '\n"1,312,874,450,468,110,000",'))
    with pytest.raises(InputError, match="rounded"):
        records(path)


@pytest.mark.parametrize("frame", [pl.DataFrame, pl.LazyFrame, pd.DataFrame])
class TestFrames:
    def test_typed_columns(self, frame):
        moment = datetime.fromisoformat("2021-04-13T11:30:00+02:00")
        typed = {"id": [2**60 + 1], "user": ["ana"], "time": [moment], "text": [TEXT], "hashtags": [["Birds"]]}
        assert records(frame(typed)) == read_objects([ROW | {"id": 2**60 + 1}])

    def test_an_apis_objects(self, frame):
        tagged, linked = {"hashtags": [{"tag": "Owls"}]}, {"urls": [{"url": URL}]}
        tweets = [V2 | {"entities": tagged}, V2 | {"id": "2", "entities": linked}]
        assert records(frame(tweets)) == read_objects(tweets)

    def test_ids_that_became_floats(self, frame):
        with pytest.raises(InputError, match="rounded"):
            records(frame([ROW | {"id": 1.3e18}]))

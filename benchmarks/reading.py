"""Times the reading of each format beside a plain `json.loads` or `csv` loop that extracts the same fields.

    python -m benchmarks.reading SAMPLES [NAME...]

SAMPLES has a folder for each format. Each sample is repeated to 4 MB, so both sides find most addresses in a cache.
"Agree" is the share of graphrec's posts with content for which the plain loop finds the same links and hashtags.
"""

import csv
import json
import sys
import zipfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import polars as pl

import graphrec
from benchmarks import reading_plainly as plainly
from benchmarks.reading_plainly import Records, Row
from graphrec.readers import inputs, read
from graphrec.records import Post

SIZE = 4_000_000
ROUNDS = 7


def lines(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8", newline="\n") as file:
        yield from map(json.loads, file)


def array(path: Path) -> list[Row]:
    return json.loads(path.read_text(encoding="utf-8"))


def outbox(path: Path) -> list[Row]:
    return json.loads(path.read_text(encoding="utf-8"))["orderedItems"]


def table(path: Path) -> Iterator[Row]:
    with path.open(encoding="utf-8", newline="") as file:
        yield from csv.DictReader(file, delimiter="\t" if path.suffix == ".tsv" else ",")


def parquet(path: Path) -> Iterator[Row]:
    return pl.read_parquet(path).iter_rows(named=True)


def workbook(path: Path) -> Iterator[Row]:
    return pl.read_excel(path).iter_rows(named=True)


def archive(path: Path) -> Iterator[tuple[Row, Row]]:
    with zipfile.ZipFile(path) as file:
        tweets, [owner] = (json.loads(file.read(f"data/{n}.js").partition(b"=")[2]) for n in ("tweets", "account"))
    return ((tweet, owner["account"]) for tweet in tweets)


FORMATS: dict[str, tuple[str, Callable, Callable[..., Records]]] = {
    "Twitter v1.1 stream": ("twitter-v1/stream-multilingual.jsonl", lines, plainly.twitter_v1),
    "Twitter v2 pages": ("twitter-v2/page-brexit.jsonl", lines, plainly.twitter_v2_page),
    "twarc2 flattened": ("twitter-v2/flattened.jsonl", lines, plainly.twitter_v2),
    "snscrape": ("snscrape/synthetic.jsonl", lines, plainly.snscrape),
    "Jetstream": ("bluesky-jetstream/events.jsonl", lines, plainly.jetstream),
    "Bluesky feed pages": ("bluesky-feed/author-feed.json", lines, plainly.bluesky_feed),
    "plain objects": ("table/posts.csv", lines, plainly.table_post),
    "graphrec export": ("congresstweets/2020-10-04.json", lines, plainly.exported),
    "Twitter v1.1 timeline": ("twitter-v1/rest-timeline.json", array, plainly.twitter_v1),
    "Mastodon API": ("mastodon-api/account-statuses.json", array, plainly.mastodon_api),
    "Mastodon export": ("mastodon-export/synthetic-outbox.json", outbox, plainly.mastodon_export),
    "X archive": ("x-archive/synthetic.zip", archive, lambda pair: plainly.x_archive(*pair)),
    "congresstweets": ("congresstweets/2020-10-04.json", array, plainly.congress),
    "twarc-csv": ("twarc-csv/brexit.csv", table, plainly.twarc_csv),
    "rtweet": ("rtweet-csv/synthetic.csv", table, plainly.rtweet),
    "TAGS": ("tags/aect.csv", table, plainly.tags),
    "posts, CSV": ("table/posts.csv", table, plainly.table_post),
    "posts, TSV": ("table/posts.tsv", table, plainly.table_post),
    "posts, Parquet": ("table/posts.csv", parquet, plainly.table_post),
    "posts, Excel": ("table/posts.csv", workbook, plainly.table_post),
    "interactions, CSV": ("table/interactions.csv", table, plainly.interaction),
}


def enlarge(sample: Path, parse: Callable, path: Path) -> None:
    data = sample.read_bytes().strip()
    times = SIZE // len(data) + 1
    if parse is lines:
        path.write_bytes((b"\n".join(filter(bytes.strip, data.split(b"\n"))) + b"\n") * times)
    elif parse is array:
        path.write_bytes(b"[" + b",".join([data[1:-1]] * times) + b"]")
    elif parse is outbox:
        path.write_text(json.dumps({"orderedItems": outbox(sample) * times}, separators=(",", ":")))
    elif parse is table:
        header, body = data.split(b"\n", 1)
        path.write_bytes(b"\n".join([header, *[body] * times]))
    elif parse is archive:
        with zipfile.ZipFile(sample) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
            start, _, tweets = old.read("data/tweets.js").strip().partition(b"[")
            new.writestr("data/tweets.js", start + b"[" + b",".join([tweets[:-1]] * (SIZE // len(tweets))) + b"]")
            new.writestr("data/account.js", old.read("data/account.js"))
    else:
        frame = pl.concat([pl.read_csv(sample, infer_schema=False)] * times)
        frame.write_parquet(path) if parse is parquet else frame.write_excel(path)


def agreement(ours: Iterable[list], plain: Iterable[Records]) -> str:
    found = {(record[0], *map(frozenset, record[3:5])) for each in plain for record in each if len(record) > 6}
    posts = {
        (post.id, frozenset(link.key for link in post.links), frozenset(post.hashtags))
        for batch in ours
        for post in batch
        if type(post) is Post and post.text
    }
    return f"{len(posts & found) / len(posts):.0%}" if posts else ""


def milliseconds(loop: Callable[[], Iterable]) -> float:
    start = process_time()
    deque(loop(), maxlen=0)
    return (process_time() - start) * 1000


def compare(name: str, samples: Path, scratch: Path) -> None:
    source, parse, extract = FORMATS[name]
    sample, path = samples / source, scratch / Path(source).name
    if name == "plain objects":
        pl.read_csv(sample, infer_schema=False).write_ndjson(sample := scratch / "sample.jsonl")
    elif name == "graphrec export":
        with graphrec.open(scratch / "store") as graph:
            graph.load(sample)
            graph.export(sample := scratch / "sample.jsonl")
    enlarge(sample, parse, path)
    loops = partial(read, inputs(path)[0]), lambda: map(extract, parse(path))
    agree = agreement(*(loop() for loop in loops))
    ours, plain = map(min, zip(*([milliseconds(loop) for loop in loops] for _ in range(ROUNDS)), strict=True))
    kind = "JSON Lines" if parse is lines else ""
    print(f"| {name:22} | {kind:10} | {ours:11.0f} | {plain:8.0f} | {plain / ours:4.2f}x | {agree:>5} |", flush=True)


def main(samples: str, *wanted: str) -> None:
    print(f"| {'Format':22} | {'':10} | graphrec ms | plain ms | Speed | Agree |\n|---|---|--:|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        for name in FORMATS:
            if not wanted or any(each in name for each in wanted):
                compare(name, Path(samples), Path(scratch))


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Times reading beside a plain loop that extracts ids, times, text, links and hashtags.

python -m benchmarks.reading SAMPLES, where SAMPLES has a folder for each format. Each file is repeated to 4 MB, so
both sides keep a cache of addresses.
"""

import csv
import html
import json
import re
import sys
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from timeit import repeat
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from graphrec.readers import inputs, read

Row = dict[str, Any]


@lru_cache(16384)
def key(url: str) -> object:
    parts = urlsplit(url)
    return parts.hostname, parts.path.rstrip("/"), sorted(p for p in parse_qsl(parts.query) if p[0][:4] != "utm_")


def post(id: str, user: str, time: str, text: str, urls: Iterable[str], tags: Iterable[str]) -> object:
    when = datetime.fromisoformat(time) if time[0].isdigit() else datetime.strptime(time, "%a %b %d %H:%M:%S %z %Y")
    return id, user, when.timestamp(), html.unescape(text), [key(u) for u in urls if u], [t.casefold() for t in tags]


def scanned(row: Row) -> object:
    text, user = row["text"], row.get("user") or row["user_id"]
    found = post(row["id"], user, row["time"], text, re.findall(r"https?://\S+", text), re.findall(r"#(\w+)", text))
    return found, re.findall(r"@(\w+)", text)


def v1(row: Row) -> object:
    body = row.get("extended_tweet", row)
    urls, tags = (
        (u["expanded_url"] for u in body["entities"]["urls"]),
        (t["text"] for t in body["entities"]["hashtags"]),
    )
    own = post(
        row["id_str"], row["user"]["id_str"], row["created_at"], body.get("full_text") or row["text"], urls, tags
    )
    return own, [v1(row[other]) for other in ("retweeted_status", "quoted_status") if other in row]


def v2(row: Row) -> object:
    entities = row.get("entities", {})
    urls, tags = (u["expanded_url"] for u in entities.get("urls", ())), (t["tag"] for t in entities.get("hashtags", ()))
    own = post(row["id"], row["author_id"], row["created_at"], row["text"], urls, tags)
    return own, [v2(r) for r in row.get("referenced_tweets", ()) if "text" in r and r["type"] != "replied_to"]


def jetstream(row: Row) -> object:
    commit = row.get("commit", {})
    if "createdAt" not in (record := commit.get("record", {})):
        return commit.get("rkey")
    features = [feature for facet in record.get("facets", ()) for feature in facet["features"]]
    urls, tags = (f.get("uri") for f in features), (f["tag"] for f in features if "tag" in f)
    uri = f"at://{row['did']}/{commit['collection']}/{commit['rkey']}"
    return post(uri, row["did"], record["createdAt"], record.get("text", ""), urls, tags), record.get("subject")


def interaction(row: Row) -> object:
    return row["user_id"], row["item_id"], int(row["timestamp"])


PLAIN: dict[str, Callable[[Row], object]] = {
    "twitter-v1/stream-multilingual.jsonl": v1,
    "twitter-v2/flattened.jsonl": v2,
    "bluesky-jetstream/events.jsonl": jetstream,
    "congresstweets/2020-10-04.json": scanned,
    "table/posts.csv": scanned,
    "table/interactions.csv": interaction,
}


def plain_loop(path: Path, extract: Callable[[Row], object]) -> None:
    with path.open(encoding="utf-8", newline="" if path.suffix == ".csv" else "\n") as file:
        if path.suffix == ".json":
            rows = json.load(file)
        else:
            rows = csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, filter(str.strip, file))
        for row in rows:
            extract(row)


def graphrec_loop(path: Path) -> None:
    for _ in read(inputs(path)[0]):
        pass


def enlarged(path: Path) -> bytes:
    data = path.read_bytes().strip()
    times = 4_000_000 // len(data) + 1
    if path.suffix == ".json":
        return b"[" + b",".join([data[1:-1]] * times) + b"]"
    header, body = data.split(b"\n", 1) if path.suffix == ".csv" else (b"", data)
    return b"\n".join([header, *[body] * times])


def main(samples: Path) -> None:
    with TemporaryDirectory() as scratch:
        for name, extract in PLAIN.items():
            path = Path(scratch) / Path(name).name
            path.write_bytes(enlarged(samples / name))
            loops = partial(graphrec_loop, path), partial(plain_loop, path, extract)
            ours, plain = (min(repeat(loop, timer=process_time, number=1, repeat=3)) for loop in loops)
            print(f"{name:40} graphrec {ours * 1000:5.0f} ms   plain {plain * 1000:5.0f} ms   {plain / ours:.2f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

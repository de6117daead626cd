"""The commands on a store of synthetic posts, at two sizes.

    python -m benchmarks.scale FOLDER [POSTS...]     # default: 2 and 20 million, which takes about 40 GB in FOLDER

Each size is 30 days, in files of 50,000 posts. The last day is loaded on its own.
"""

import shutil
import sys
import time
import urllib.request
from itertools import groupby
from pathlib import Path
from socket import socket
from statistics import median
from subprocess import DEVNULL, Popen

import msgspec

import graphrec
from benchmarks.timing import GRAPHREC, median_seconds, recent_requests, run_process, shown
from graphrec.synthetic import START, generate, plain_objects
from graphrec.times import DAY

DAYS = 30


def write_files(folder, posts):
    for name in ("history", "last-day"):
        (folder / name).mkdir(parents=True)
    for number, batch in enumerate(generate(posts, days=DAYS)):
        for is_last, part in groupby(batch, key=lambda record: record.time >= START + (DAYS - 1) * DAY):
            lines = msgspec.json.Encoder().encode_lines(list(plain_objects(part)))
            (folder / ("last-day" if is_last else "history") / f"{number:05}.jsonl").write_bytes(lines)


def served_seconds(store, requests):
    with socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def get(route):
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/{route}") as reply:
            return reply.read()

    with Popen([*GRAPHREC, "serve", "--store", store, "--port", str(port)], stderr=DEVNULL) as server:
        try:
            for _ in range(600):
                try:
                    get("health")
                    break
                except OSError:
                    time.sleep(0.1)
            return median_seconds({"": lambda request: get("recommend?user={}&time={}".format(*request))}, requests)[""]
        finally:
            server.terminate()


def measure(folder, posts):
    store = folder / "store"

    def command(name, *words):
        seconds, cpu, memory = run_process(*GRAPHREC, *words, "--store", store)
        print(f"{posts:>11,}  {name:28} {shown(seconds):>9}  CPU {shown(cpu):>9}  {memory:5.1f} GB", flush=True)

    def line(name, value):
        print(f"{posts:>11,}  {name:28} {value:>9}", flush=True)

    write_files(folder, posts)
    command("load 29 days", "load", folder / "history")
    command("load one more day", "load", folder / "last-day")
    line("on disk", f"{sum(path.stat().st_size for path in store.iterdir()) / 1e9:.1f} GB")
    with graphrec.open(store) as graph:
        line("users", f"{graph.stats()['authors']:,}")
        since, requests = recent_requests(graph, "links", 2000)
        command("train, every kind", "train", "--until", since)
        for name in ("a blend request, first time", "a blend request, again"):
            line(name, shown(median_seconds({"": lambda request: graph.recommend(*request)}, requests)[""]))
    line(
        "graphrec recommend",
        shown(median(run_process(*GRAPHREC, "recommend", "--user", "ana", "--store", store)[0] for _ in range(5))),
    )
    line("GET /recommend", shown(served_seconds(store, requests)))
    command("evaluate blend", "evaluate", "--method", "blend")


def main(place, *sizes):
    for posts in map(int, sizes or (2_000_000, 20_000_000)):
        folder = Path(place, f"graphrec-scale-{posts}")
        folder.mkdir(parents=True)
        try:
            measure(folder, posts)
        finally:
            shutil.rmtree(folder)


if __name__ == "__main__":
    main(*sys.argv[1:])

"""The experiments. In a sweep one parameter moves, and the rest stay at the papers' settings."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import graphrec
from benchmarks.papers.drawings import drawings, trend_plot
from graphrec.evaluation.hiding.cells import active_cells
from graphrec.evaluation.hiding.protocol import VARIANTS
from graphrec.evaluation.report import Chapter, chapter
from graphrec.evaluation.tables import Table
from graphrec.readers.subsets import Subset, select
from graphrec.records import Post
from graphrec.times import EARLIEST, LATEST

COMBINATIONS = [
    f"hashtag:combine={combine},aggregate={each}" for combine in ("maxs", "wms") for each in ("max", "mean")
]
TEXT_METHODS = ["tfidf", "lsi", "topic-stg"]


@dataclass
class Lab:
    graph: graphrec.Graph
    scratch: Path
    active: tuple[int, int]
    subset_active: tuple[int, int]
    keywords: list[str]
    questions: int
    figures: dict[str, Any] = field(default_factory=dict)

    def run(self, title: str, methods: Sequence[str], graph: graphrec.Graph | None = None, **options: Any) -> Chapter:
        """An experiment that the data is too small or too large for says so, and the others go on."""
        try:
            found = (graph or self.graph).evaluate(
                methods, **{"preset": "paper", "questions": self.questions} | options
            )
        except (graphrec.TooLittleDataError, graphrec.OptionError) as error:
            return Chapter(title, [f"Not run: {error}"])
        self.figures[title] = found.to_dict()
        return chapter(found, title)

    def hide(
        self, title: str, methods: Sequence[str], active: tuple[int, int] | None = None, **options: Any
    ) -> Chapter:
        users, urls = active or self.active
        options |= {"protocol": "hide-one-out", "active_user": users, "active_url": urls}
        return self.run(f"Hide-one-out: {title}", methods, **options)

    def rank(self, title: str, methods: Sequence[str], **options: Any) -> Chapter:
        return self.run(f"Mean rank: {title}", methods, protocol="mean-rank", **options)

    @cached_property
    def subsets(self) -> dict[str, Path]:
        """A store for each keyword."""
        records = [record for batch in self.graph.store.records() for record in batch]
        tags = Counter(tag for record in records if isinstance(record, Post) for tag in record.hashtags)
        stores = {}
        for number, phrase in enumerate(self.keywords or sorted(tags, key=lambda tag: (-tags[tag], tag))[:3]):
            stores[phrase] = self.scratch / f"subset-{number}"
            with graphrec.open(stores[phrase]) as subset:
                subset.add([])
                with subset.store.writing() as writer:
                    writer.add(select(records, Subset(keywords=(phrase,))))
        return stores


def _counts(name: str, graph: graphrec.Graph, active: tuple[int, int]) -> list[str]:
    stats = graph.stats()
    counts = [stats["posts"], stats["authors"], stats["nodes"]["URL"], stats["nodes"]["Hashtag"]]
    try:
        with graph.store.local() as local, local.cache as arrays:
            cells = active_cells(arrays, "links", EARLIEST, LATEST, *active)
        kept = [f"{len(cells.users):,}", f"{len(cells.items):,}"]
    except (graphrec.TooLittleDataError, graphrec.OptionError):
        kept = ["-", "-"]
    return [name, *(f"{count:,}" for count in counts), "{}/{}".format(*active), *kept]


def summary(lab: Lab) -> Iterator[Chapter]:
    rows = [_counts("all posts", lab.graph, active) for active in (lab.active, lab.subset_active)]
    for phrase, folder in lab.subsets.items():
        with graphrec.open(folder) as subset:
            rows.append(_counts(f"posts with {phrase}", subset, lab.subset_active))
    header = ["data", "posts", "users", "URLs", "hashtags", "filter", "active users", "active URLs"]
    yield Chapter("The data", tables=[Table("Counts", header, rows)])


def variants(lab: Lab) -> Iterator[Chapter]:
    yield lab.hide("the 16 variants and svd", [])
    weights = ("hashtag_weight=0", "user_weight=0")
    single = [f"hashtag:{weight},aggregate={each}" for weight in weights for each in ("max", "mean")]
    yield lab.hide("users only, and hashtags only", ["hashtag", *single])
    euclidean = ["hashtag:measure=euclidean,combine=maxs,aggregate=max"]
    yield lab.hide("empty_match", euclidean, lab.subset_active, sweep={"empty_match": "false,true"})


def windows(lab: Lab) -> Iterator[Chapter]:
    for measure in VARIANTS["measure"]:
        options = {"measure": measure, "questions": -(-lab.questions // 2)}
        yield lab.hide(f"window, {measure}", COMBINATIONS, sweep={"window": "7d..22d,30d,90d"}, **options)


def subsets(lab: Lab) -> Iterator[Chapter]:
    yield lab.hide("all posts, to compare with the subsets", COMBINATIONS, lab.subset_active)
    for phrase, folder in lab.subsets.items():
        with graphrec.open(folder) as subset:
            yield lab.hide(f"posts with {phrase}", COMBINATIONS, lab.subset_active, graph=subset)


def sweeps(lab: Lab) -> Iterator[Chapter]:
    yield lab.hide("the active filter", COMBINATIONS, sweep={"active_user/active_url": "10/5,20/10,20/15,30/10"})
    weights = [f"0.{tenths}/0.{10 - tenths}" for tenths in range(1, 10)]
    yield lab.hide("user_weight", COMBINATIONS[2:], sweep={"user_weight/hashtag_weight": weights})
    yield lab.hide("top_n", COMBINATIONS, sweep={"top_n": "5..20:5"})
    yield lab.hide("threshold", COMBINATIONS, sweep={"threshold": "0.3,0.5,0.7"})
    yield lab.hide("factors", ["svd"], sweep={"factors": "2,5,10,20,50,100"})
    yield lab.hide("init", ["svd:solver=gradient"], sweep={"init": "0.01,0.1,2,10,100"})


def replay(lab: Lab) -> Iterator[Chapter]:
    methods = ["hashtag", "hashtag:hashtag_weight=0", "hashtag:user_weight=0.9,hashtag_weight=0.1", "svd"]
    methods += ["stg:beta=0", "stg", "stg:beta=1", "blend:preset=default"]
    yield lab.run("Replay in time order", methods, sweep={"window": "none,7d"})


def mean_rank(lab: Lab) -> Iterator[Chapter]:
    methods = [*TEXT_METHODS, "lsi:anchor_weight=1", "topic-stg:propagate=false", "topic-stg:topic_model=lsi"]
    methods += ["topic-stg:topic_model=plsi", *(f"{method}:preset=default" for method in TEXT_METHODS)]
    yield lab.rank("random split", methods, sweep={"rank": "posts,users"})
    yield lab.rank("split in time", methods, split="time")


def text_sweeps(lab: Lab) -> Iterator[Chapter]:
    yield lab.rank("beta", ["topic-stg", "topic-stg:preset=default"], sweep={"beta": "0..1:0.25"})
    yield lab.rank("topics", ["topic-stg", "topic-stg:preset=default"], sweep={"topics": "25,100,200"})
    yield lab.rank("dimensions", ["lsi", "lsi:preset=default"], sweep={"dimensions": "50,100,200,400"})
    yield lab.rank("candidates", TEXT_METHODS, sweep={"candidates": "10,100"})


def trending(lab: Lab) -> Iterator[Chapter]:
    by_day: dict[str, list[str]] = {}
    for trend in lab.graph.trending(top=1_000_000):
        by_day.setdefault(trend.day, []).append(trend.word)
    by_day = lab.figures["Trending words"] = dict(sorted(by_day.items()))
    rows = [[day, f"{len(words):,}", " ".join(words[:8])] for day, words in by_day.items()]
    table = Table("Words three standard deviations above their daily mean", ["day", "words", "the first"], rows)
    yield Chapter("Trending words", tables=[table], plots=[trend_plot(by_day)] if by_day else [])


def graphs(lab: Lab) -> Iterator[Chapter]:
    lab.graph.train("topic-stg")
    yield Chapter("The graph around a few users", plots=list(drawings(lab.graph.to_networkx())))


PARTS: dict[str, Callable[[Lab], Iterator[Chapter]]] = {
    part.__name__.replace("_", "-"): part
    for part in (summary, variants, windows, subsets, sweeps, replay, mean_rank, text_sweeps, trending, graphs)
}

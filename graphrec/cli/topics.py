"""`topics`, `trending`, `anchors` and `score`."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Struct
from typer import Argument, Option

import graphrec
from graphrec.cli import options
from graphrec.cli.notices import tell
from graphrec.cli.output import print_rows
from graphrec.stores import DEFAULT_STORE

Interested = Annotated[str | None, Option(metavar="ID|HANDLE", help="Also show this user's interest in each.")]
TextMethod = Annotated[str, Option(metavar="lsi|tfidf|topic-stg", help="What scores a text for the user.")]


def topics(
    time: options.Time = None,
    user: Interested = None,
    words: Annotated[int, Option(help="How many words to show of each.")] = 10,
    preset: options.Preset = "default",
    settings: options.Settings = None,
    output: options.Format = None,
    store: options.Store = DEFAULT_STORE,
) -> None:
    """List the topics of the posts, with their words."""
    with graphrec.open(store) as graph:
        found = graph.topics(time, user=user, words=words, preset=preset, params=options.pairs("--set", settings))
    _print(output, ("number", "share", *_interest(user), "words"), found)


def trending(
    time: options.Time = None,
    day: Annotated[str | None, Option(metavar="DATE", help="Only this UTC day. Default: each, latest first.")] = None,
    user: Interested = None,
    top: Annotated[int, Option(help="How many to list for a day.")] = 20,
    sigmas: Annotated[float, Option(help="How many standard deviations a word must lie above its mean.")] = 3.0,
    min_count: Annotated[int, Option(help="How often it must occur on the day.")] = 10,
    normalise: Annotated[bool, Option("--normalise", help="Divide each count by the day's posts.")] = False,
    window: Annotated[str | None, Option(metavar="DURATION", help="Go by this much of the past only.")] = None,
    method: TextMethod = "lsi",
    preset: options.Preset = "default",
    settings: options.Settings = None,
    output: options.Format = None,
    store: options.Store = DEFAULT_STORE,
) -> None:
    """List the words and hashtags that burst on a day."""
    with graphrec.open(store) as graph:
        found = graph.trending(
            time,
            day=day,
            user=user,
            top=top,
            sigmas=sigmas,
            min_count=min_count,
            normalise=normalise,
            window=window,
            method=method,
            preset=preset,
            params=options.pairs("--set", settings),
        )
    if not found:
        tell("No word trends. Try another --day, or lower --sigmas or --min-count.")
    _print(output, ("day", "word", "count", "mean", "sigmas", *_interest(user)), found)


def anchors(
    time: options.Time = None,
    user: Annotated[str | None, Option(metavar="ID|HANDLE", help="Only this user's.")] = None,
    days: Annotated[int, Option(help="On how many days a word must be used.")] = 3,
    output: options.Format = None,
    store: options.Store = DEFAULT_STORE,
) -> None:
    """List the words that only one user writes."""
    with graphrec.open(store) as graph:
        found = graph.anchors(time, user=user, days=days)
    if not found:
        tell("No anchor words. Try fewer --days.")
    _print(output, ("user", "coverage", "words"), found)


def score(
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="Posts that need not be in the store.")],
    user: Annotated[str, Option(metavar="ID|HANDLE", help="Whom to score them for.")],
    time: options.Time = None,
    method: TextMethod = "lsi",
    preset: options.Preset = "default",
    settings: options.Settings = None,
    output: options.Format = None,
    store: options.Store = DEFAULT_STORE,
) -> None:
    """Rank texts of your own for a user."""
    with graphrec.open(store) as graph:
        scores = graph.score_texts(
            user, texts, time, method=method, preset=preset, params=options.pairs("--set", settings)
        )
    ranked = sorted(zip(scores, texts, strict=True), key=lambda scored: (-scored[0], scored[1]))
    print_rows(output, ("rank", "score", "text"), [(rank, *scored) for rank, scored in enumerate(ranked, 1)])


def _interest(user: str | None) -> tuple[str, ...]:
    return () if user is None else ("interest",)


def _print(output: str | None, header: Sequence[str], found: Sequence[Struct]) -> None:
    def cell(value: object) -> object:
        return " ".join(value) if isinstance(value, list) and output != "json" else value

    if found or output:
        print_rows(output, header, [[cell(getattr(each, name)) for name in header] for each in found])


COMMANDS = (topics, trending, anchors, score)

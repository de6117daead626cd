"""Which method to use, in words: no more than the intervals bear out."""

from collections.abc import Iterator

from graphrec.evaluation.results import Evaluation, Result
from graphrec.recommenders import method_named
from graphrec.recommenders.base import DEFAULT_PRESET
from graphrec.times import SECOND, format_duration

FEWEST_USERS = 10
"""Resampling fewer gives intervals that are too narrow to act on."""

_MUCH_FASTER = 2
_MOST_NAMED = 4


def advice(evaluation: Evaluation, group: list[Result]) -> list[str]:
    """Sentences about one of the groups of `Evaluation.ranked`."""
    if not (usable := evaluation.usable(group)):
        return []
    best, metric = usable[0], evaluation.metric
    if best.overall.users < FEWEST_USERS:
        return [f"Too few users to choose a method by: {best.overall.users}, and it takes {FEWEST_USERS}. Load more."]
    blind = [each for each in group if each.entry.method == "random"]
    if not all(_beats(evaluation, best, each) for each in blind):
        return ["No method is clearly better than chance here. Load more, or compare other methods."]
    others = [each for each in group if each is not best]
    level = [each for each in others if not _beats(evaluation, best, each)]
    figure = f"{metric.label} {best[metric.key]:.3f}"
    can_advise = evaluation.protocol.name == "replay"
    said = [f"Use {best.name}: {figure}." if can_advise else f"{best.name} is the best method here: {figure}."]
    if behind := [each for each in others if each not in level]:
        gap = evaluation.difference(best.name, behind[0].name)
        low, high = sorted((abs(gap.low), abs(gap.high)))
        said.append(f"It beats {behind[0].name} by {abs(gap.value):.3f} (95% interval {low:.3f} to {high:.3f}).")
    if level:
        more = f" or {len(level) - _MOST_NAMED} more" if len(level) > _MOST_NAMED else ""
        said.append(f"It is not clearly better than {', '.join(each.name for each in level[:_MOST_NAMED])}{more}.")
    if not can_advise:
        return said
    timed = [each for each in level if each in usable]
    if timed and (fastest := min(timed, key=_latency)) and _latency(best) >= _MUCH_FASTER * _latency(fastest):
        said.append(f"{fastest.name} answers {_latency(best) / _latency(fastest):.0f} times as fast.")
    return [*said, *_exceptions(evaluation, usable)]


def _latency(result: Result) -> float:
    return result["latency_ms"]


def _beats(evaluation: Evaluation, first: Result, second: Result) -> bool:
    gap = evaluation.difference(first.name, second.name)
    return gap.excludes_zero and (gap.value > 0) == evaluation.metric.higher_is_better


def _exceptions(evaluation: Evaluation, usable: list[Result]) -> Iterator[str]:
    """The amounts of history at which another method clearly does better."""
    key = evaluation.metric.key
    for band, scores in usable[0].by_history.items():
        leader = max(usable, key=lambda result: result.by_history[band].draws[key][0])
        if scores.users >= FEWEST_USERS and leader.by_history[band].minus(scores, key).low > 0:
            yield f"For users with {band} {evaluation.protocol.history}, {leader.name} does better."


def next_commands(evaluation: Evaluation) -> list[list[str]]:
    """The arguments of the commands that put a replay's advice to use; none if there is no one method to use."""
    [group, *others] = evaluation.ranked()
    if others or not "".join(advice(evaluation, group)).startswith("Use "):
        return []
    entry = evaluation.best_of(group).entry
    method = method_named(entry.method)
    chosen = ["--method", entry.method, "--kind", evaluation.kind]
    chosen += [] if entry.preset == DEFAULT_PRESET else ["--preset", entry.preset]
    chosen += [] if entry.settings.horizon == SECOND else ["--horizon", format_duration(entry.settings.horizon)]
    values = [word for name, value in entry.values.items() for word in ("--set", f"{name}={value}")]
    training = [["train", *chosen, *(values if method.needs_model else ())]] if method.learns else []
    return [*training, ["recommend", *chosen, *values, "--user", "USER"]]

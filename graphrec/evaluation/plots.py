"""The report's plots: every metric by method or along a sweep, and the first metric by amount of history."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphrec.evaluation.bootstrap import Estimate
from graphrec.evaluation.entries import method_text
from graphrec.evaluation.protocol import Metric
from graphrec.evaluation.results import Evaluation, Result
from graphrec.evaluation.tables import bands_of, label

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#5d3a9b", "#000000")
"""Distinct with any colour vision."""

WIDTH = 11
_GREY = "#8a8f98"
_DASHES = {"popular": "--", "random": ":", "constant": "-."}
_MOST_BARS = 40
_MOST_LEADERS = 5
_MOST_TICKS = 8


class Plot(NamedTuple):
    caption: str
    figure: Figure


def plots(evaluation: Evaluation) -> Iterator[Plot]:
    swept: dict[str, dict[str, None]] = defaultdict(dict)
    for result in evaluation.values():
        for name, value in result.entry.swept.items():
            swept[name][value] = None
    if swept:
        longest = max(swept, key=lambda name: len(swept[name]))
        yield from _sweep(evaluation, longest, list(swept[longest]))
    [group, *others] = evaluation.ranked()
    if not others:
        if len(swept) != 1 and len(group) <= _MOST_BARS:
            yield _bars(evaluation, group)
        leaders = [each for place, each in enumerate(group) if place < _MOST_LEADERS or each.entry.is_control]
        yield _history(evaluation, leaders[: len(COLOURS)])


def literal(text: str) -> str:
    """Matplotlib reads what stands between dollar signs as a formula."""
    return text.replace("$", r"\$")


def tidy(axes: Axes, title: str) -> None:
    axes.set_title(title, fontsize=9, loc="left")
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    axes.grid(color="#e8eaed")
    axes.set_axisbelow(True)


def _title(metric: Metric) -> str:
    return f"{metric.label} {'↑' if metric.higher_is_better else '↓'}"


def _estimate(result: Result, metric: Metric) -> Estimate:
    """A figure that has no interval gets one of no width."""
    value = result.figures.get(metric.key, np.nan)
    return result.estimates.get(metric.key, Estimate(value, value, value))


def _bars(evaluation: Evaluation, results: list[Result]) -> Plot:
    metrics, places = evaluation.protocol.metrics, range(len(results))
    figure = Figure((WIDTH, 1 + 0.28 * len(results)), layout="constrained")
    colours = [_GREY if result.entry.is_control else COLOURS[0] for result in results]
    for axes, metric in zip(figure.subplots(1, len(metrics), sharey=True, squeeze=False)[0], metrics, strict=True):
        values, lows, highs = np.array([_estimate(result, metric) for result in results]).T
        axes.barh(places, values, color=colours, height=0.65)
        axes.hlines(places, lows, highs, color="black", linewidth=1.2)
        axes.set_yticks(places, [literal(label(result)) for result in results])
        axes.set_ylim(len(results) - 0.5, -0.5)
        axes.locator_params(axis="x", nbins=3)
        tidy(axes, _title(metric))
    return Plot("Every metric, by method. Black lines are 95% intervals; the arrows point to better.", figure)


def _line(axes: Axes, number: int, name: str, result: Result, estimates: Sequence[Estimate]) -> None:
    values, lows, highs = np.array(estimates).T
    style: dict[str, Any] = {"color": COLOURS[number % len(COLOURS)], "marker": "o", "markersize": 4}
    if result.entry.is_control:
        style = {"color": _GREY, "linestyle": _DASHES[result.entry.method], "marker": "."}
    axes.plot(values, label=literal(name), **style)
    axes.fill_between(range(len(values)), lows, highs, color=style["color"], alpha=0.1, linewidth=0)


def _finish(figure: Figure, ticks: list[str], name: str) -> None:
    step = -(-len(ticks) // _MOST_TICKS)
    for axes in figure.axes:
        axes.set_xticks(range(0, len(ticks), step), map(literal, ticks[::step]))
        axes.set_xlabel(literal(name), fontsize=9)
    lines, names = figure.axes[0].get_legend_handles_labels()
    figure.legend(lines, names, loc="outside lower center", ncols=2, frameon=False, fontsize=8)


def _history(evaluation: Evaluation, results: list[Result]) -> Plot:
    figure, bands, metric = Figure((WIDTH, 3.8), layout="constrained"), bands_of(evaluation), evaluation.metric
    axes = figure.subplots()
    for number, result in enumerate(results):
        known = {band: scores.estimates()[metric.key] for band, scores in result.by_history.items()}
        estimates = [known.get(band, Estimate(np.nan, np.nan, np.nan)) for band in bands]
        _line(axes, number, label(result), result, estimates)
    tidy(axes, _title(metric))
    _finish(figure, bands, f"the user's {evaluation.protocol.history}")
    return Plot(f"{metric.label} by how much history the user has, with 95% intervals.", figure)


def _sweep(evaluation: Evaluation, name: str, values: list[str]) -> Iterator[Plot]:
    """A line for each series and each value of the other sweeps. What the sweep does not move is a level line."""
    lines: dict[str, dict[str, Result]] = defaultdict(dict)
    for result in evaluation.values():
        entry = result.entry
        rest = method_text(entry.series, {key: value for key, value in entry.swept.items() if key != name})
        lines[rest].update(dict.fromkeys([entry.swept[name]] if name in entry.swept else values, result))
    controls = [line for line, results in lines.items() if results[values[0]].entry.is_control]
    methods = [line for line in lines if line not in controls]
    size = len(COLOURS) if len(methods) <= len(COLOURS) else len(COLOURS) // 2
    metrics = evaluation.protocol.metrics
    rows, columns = -(-len(metrics) // 3), min(3, len(metrics))
    for start in range(0, max(1, len(methods)), size):
        figure = Figure((WIDTH, 1 + 2.5 * rows), layout="constrained")
        for place, metric in enumerate(metrics, 1):
            axes = figure.add_subplot(rows, columns, place)
            for number, line in enumerate([*methods[start : start + size], *controls]):
                estimates = [_estimate(lines[line][value], metric) for value in values]
                _line(axes, number, line, lines[line][values[0]], estimates)
            tidy(axes, _title(metric))
        _finish(figure, values, name)
        yield Plot(f"Every metric along {name}, with 95% intervals. The arrows point to better.", figure)

"""One web page with tables and plots. It runs no script and fetches nothing."""

import io
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from matplotlib import rc_context
from matplotlib.figure import Figure

from graphrec.errors import OptionError
from graphrec.evaluation.plots import Plot, plots
from graphrec.evaluation.results import Evaluation
from graphrec.evaluation.tables import Table, account


@dataclass(frozen=True)
class Chapter:
    title: str
    notes: Sequence[str] = ()
    tables: Sequence[Table] = ()
    plots: Sequence[Plot] = ()
    advice: Sequence[str] = ()
    leaks: Sequence[str] = ()


def chapter(evaluation: Evaluation, title: str = "") -> Chapter:
    told, protocol = account(evaluation), evaluation.protocol
    notes = [*told.tasks, protocol.caveat, "Intervals come from resampling users."]
    title = title or f"{protocol.name}, on {evaluation.kind}"
    return Chapter(title, notes, told.tables, list(plots(evaluation)), told.advice, told.leaks)


def write_report(path: Path, chapters: Sequence[Chapter], title: str = "graphrec evaluation") -> None:
    templates = Environment(loader=PackageLoader(__package__, "."), autoescape=True, undefined=StrictUndefined)
    page = templates.get_template("report.html").render(title=title, chapters=chapters, inline=_inline)
    try:
        path.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise OptionError(f"cannot write the report to {path}: {error.strerror}. Choose another place.") from error


def _inline(figure: Figure) -> str:
    """As an image, in which nothing can run. Text stays text, so the browser finds a font for any script."""
    drawn = io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "graphrec"}):
        figure.savefig(drawn, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{b64encode(drawn.getvalue()).decode()}"

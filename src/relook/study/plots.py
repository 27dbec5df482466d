"""The report's figures."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from relook.loading.files import replacing
from relook.study.design import QUESTIONS, VARIANTS
from relook.study.results import Table

_COLOURS = ("#8a8f98", "#3553d1", "#e08a1e")


def save_plots(tables: dict[str, Table], label: str, folder: Path) -> None:
    """`label` says who took part, and heads each figure."""
    figure, (left, right) = _figure(label, (1, 2))
    _lines(left, np.array([row[1:] for row in tables["table3a"].rows], float))
    by_tag = tables["table3b"].rows[:-1]
    _bars(right, [row[0] for row in by_tag], np.array([row[1:] for row in by_tag], float))
    right.set(title="By tag", ylim=left.get_ylim())
    _save(figure, folder / "corrected.png")

    figure, (left, middle, right) = _figure(label, (2, 3, 4))
    variants = tables["variants"]
    measures = dict(
        zip(variants.header[1:], np.array([row[1:] for row in variants.rows], float).T, strict=True)
    )
    for axes, name in ((left, "speech_efficiency"), (middle, "seconds_per_fix")):
        axes.bar_label(axes.bar(VARIANTS, measures[name], color=_COLOURS), fmt="%.2f")
        axes.set(title=name.replace("_", " ").capitalize())
    _bars(right, list(QUESTIONS), np.array([measures[name] for name in QUESTIONS]))
    right.set(title="Share of yes answers" if tables["answers"].rows else "No answers", ylim=(0, 1))
    _save(figure, folder / "variants.png")


def _figure(label: str, widths: tuple[int, ...]) -> tuple[Figure, list[Axes]]:
    figure = Figure(figsize=(11, 4), layout="constrained")
    figure.suptitle(label, fontweight="bold")
    panels = list(np.ravel(np.asarray(figure.subplots(1, len(widths), width_ratios=widths))))
    for axes in panels:
        axes.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _lines(axes: Axes, means: np.ndarray) -> None:
    """A line for each participant. The last row is their average."""
    axes.plot(VARIANTS, means[:-1].T, color="#c5c8ce", marker=".", linewidth=1)
    axes.plot(VARIANTS, means[-1], color="#1d1f24", marker="o", linewidth=2.5)
    axes.set(title="By participant, and the average", ylabel="images corrected in a task", xmargin=0.15)
    axes.set_ylim(0, 1.08 * np.nanmax(means, initial=1))


def _bars(axes: Axes, names: list[str], values: np.ndarray) -> None:
    """`values` has a row for each name, and a column for each variant."""
    places = np.arange(len(names))
    for column, (variant, colour) in enumerate(zip(VARIANTS, _COLOURS, strict=True)):
        axes.bar(places + 0.27 * (column - 1), values[:, column], 0.25, color=colour, label=variant)
    axes.set_xticks(places, [name[:18] for name in names], parse_math=False)
    axes.set_xlim(-0.6, len(names) - 0.4)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _save(figure: Figure, path: Path) -> None:
    with replacing(path) as scratch:
        figure.savefig(scratch, dpi=110)

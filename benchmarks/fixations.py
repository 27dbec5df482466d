"""Fixation detection against Lund 2013's two experts, and its speed, beside pymovements.

python -m benchmarks.fixations [agreement] [rates] [speed] [command]
"""

import itertools
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.csv

from benchmarks.common import DATA, print_table, timed
from relook.gaze import Fixations, Samples, Thresholds, detect_fixations
from relook.loading.tables import read_table

SCREEN_PX, SCREEN_CM, DISTANCE_CM = (1024, 768), (38, 30), 67
PIXELS_PER_DEGREE = 32.0
TUNED_IVT = {"velocity_threshold": 30, "minimum_duration": 60}
RATES_HZ, NOISES_DEG = (500, 250, 125, 62, 20), (0, 0.1, 0.3)
GRID = {
    "speed_deg_s": (15.0, 20.0, 30.0),
    "window_ms": (4.0, 6.0),
    "merge_deg": (0.3, 0.5, 0.7),
    "shortest_rest_ms": (6.0, 12.0),
    "settle_ms": (0.0, 4.0, 8.0),
    "shortest_ms": (40.0, 60.0),
}
PEER_SCRIPT = f"""
import sys
import pymovements as pm

screen = pm.Experiment(*{SCREEN_PX}, *{SCREEN_CM}, {DISTANCE_CM}, "upper left", sampling_rate=1000)
gaze = pm.gaze.from_csv(sys.argv[1], screen, time_column="t_ms", time_unit="ms", pixel_columns=["x", "y"])
gaze.pix2deg()
gaze.pos2vel()
gaze.detect("ivt")
print(gaze.events.frame.write_csv())
"""


@dataclass
class Trial:
    observer: str
    samples: Samples
    experts: np.ndarray
    """Whether each expert called each sample a fixation. Shape (samples, 2)."""


def lund_trials() -> list[Trial]:
    table = read_table(DATA / "gaze" / "events" / "lund2013_images.csv")
    t_ms, x, y = (table.numbers(table.require(name)) for name in ("t_ms", "x", "y"))
    lost = (x == 0) & (y == 0)
    samples = Samples.of(t_ms, np.where(lost, np.nan, x), np.where(lost, np.nan, y))
    trial, observer, *labels = (
        np.array(table.text(table.require(name))) for name in ("trial", "observer", "label_mn", "label_ra")
    )
    experts = np.column_stack(labels) == "fixation"
    rows = (trial == name for name in dict.fromkeys(trial))
    return [Trial(observer[own][0], samples[own], experts[own]) for own in rows]


def fast(trials: list[Trial]) -> list[Trial]:
    """Those recorded at 500 Hz. Two are at 200."""
    return [trial for trial in trials if trial.samples.interval_ms < 3]


def counts(trial: Trial, called: np.ndarray) -> np.ndarray:
    """The confusion matrix against each expert. Shape (2, 4)."""
    return np.array([np.bincount(2 * called + expert, minlength=4) for expert in trial.experts.T])


def kappa(counts: np.ndarray) -> np.ndarray:
    neither, expert, ours, both = np.moveaxis(counts / counts.sum(axis=-1, keepdims=True), -1, 0)
    chance = (ours + both) * (expert + both) + (neither + expert) * (neither + ours)
    return (neither + both - chance) / (1 - chance)


def ours(trial: Trial, thresholds: Thresholds | None = None) -> np.ndarray:
    return counts(
        trial, detect_fixations(trial.samples, PIXELS_PER_DEGREE, thresholds).cover(trial.samples.t_ms)
    )


def left_out(trials: list[Trial]) -> np.ndarray:
    """Each trial's counts, under the thresholds that suit the other observers best."""
    choices = [
        Thresholds(**dict(zip(GRID, values, strict=True))) for values in itertools.product(*GRID.values())
    ]
    scores = np.array([[ours(trial, choice) for trial in trials] for choice in choices])
    print("Best on all observers:", choices[kappa(scores.sum(axis=1)).mean(axis=1).argmax()], file=sys.stderr)
    observers = np.array([trial.observer for trial in trials])
    best = [kappa(scores[:, observers != name].sum(axis=1)).mean(axis=1).argmax() for name in observers]
    return scores[best, np.arange(len(trials))]


def peer(samples: Samples, method: str, **options: float) -> Fixations:
    """pymovements' array functions, its quickest way from pixels to events. They give no positions."""
    import pymovements as pm
    from pymovements.transforms import numpy as transforms

    rate_hz = round(1000 / samples.interval_ms)
    pixels = np.column_stack([samples.x, samples.y])
    degrees = transforms.pix2deg(pixels, SCREEN_PX, SCREEN_CM, DISTANCE_CM, "upper left")
    steps = np.arange(len(samples)) * (1000 // rate_hz)
    if method == "ivt":
        velocities = transforms.pos2vel(degrees, sampling_rate=rate_hz)
        events = pm.events.ivt(velocities, timesteps=steps, **options).frame
    else:
        events = pm.events.idt(degrees, timesteps=steps, **options).frame
    first, last = (np.searchsorted(steps, events[name].to_numpy()) for name in ("onset", "offset"))
    return Fixations.of(samples.t_ms[first], samples.t_ms[last], None, None)


def theirs_on(trial: Trial, method: str, **options: float) -> np.ndarray:
    return counts(trial, peer(trial.samples, method, **options).cover(trial.samples.t_ms))


def agreement(trials: list[Trial]) -> None:
    def theirs(method: str, **options: float) -> np.ndarray:
        return np.array([theirs_on(trial, method, **options) for trial in trials])

    results = {
        "Relook, tuned leaving one observer out": left_out(trials),
        "Relook's defaults (chosen on these trials)": np.array([ours(trial) for trial in trials]),
        "pymovements I-VT, defaults": theirs("ivt"),
        "pymovements I-VT, 30°/s and 60 ms": theirs("ivt", **TUNED_IVT),
        "pymovements I-DT, defaults": theirs("idt"),
    }
    rows = []
    for name, found in results.items():
        pooled = kappa(found.sum(axis=0))
        rows.append([name, *(f"{value:.3f}" for value in (*pooled, pooled.mean(), kappa(found).mean()))])
    print_table(["detector", "expert MN", "expert RA", "mean", "mean over trials"], rows)


def degraded(trial: Trial, rate_hz: int, noise_deg: float) -> Trial:
    """As a slower and noisier tracker would have recorded it. The labels stay the experts'."""
    rows = slice(None, None, round(1000 / rate_hz / trial.samples.interval_ms))
    kept = trial.samples[rows]
    dx, dy = np.random.default_rng(0).normal(0, noise_deg * PIXELS_PER_DEGREE, (2, len(kept)))
    return Trial(trial.observer, Samples.of(kept.t_ms, kept.x + dx, kept.y + dy), trial.experts[rows])


def rates(trials: list[Trial]) -> None:
    def cell(rate_hz: int, noise_deg: float) -> str:
        worse = [degraded(trial, rate_hz, noise_deg) for trial in fast(trials)]
        theirs = (theirs_on(trial, "ivt", **TUNED_IVT) for trial in worse)
        return " / ".join(f"{kappa(sum(found)).mean():.2f}" for found in (map(ours, worse), theirs))

    header = ["added noise", *(f"{rate_hz} Hz" for rate_hz in RATES_HZ)]
    print_table(header, ([f"{noise}°", *(cell(rate, noise) for rate in RATES_HZ)] for noise in NOISES_DEG))


def an_hour(trials: list[Trial]) -> Samples:
    """An hour at 1 kHz: the 500 Hz trials, interpolated and repeated."""
    joined = Samples.join(trial.samples for trial in fast(trials))
    t_ms = np.arange(3_600_000.0)
    places = t_ms / 2 % (len(joined) - 1)
    x, y = (np.interp(places, np.arange(len(joined)), values) for values in (joined.x, joined.y))
    return Samples.of(t_ms, x, y, np.full(len(t_ms), 3.0))


def race(title: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    """The best of three runs each, taken in turns."""
    mine, peers = np.min([[timed(run)[1] for run in (ours, theirs)] for _ in range(3)], axis=0)
    row = [title, f"{mine:.2f}", f"{peers:.2f}", f"{peers / mine:.1f}"]
    print_table(["an hour at 1 kHz", "Relook, s", "pymovements I-VT, s", "ratio"], [row])


def speed(trials: list[Trial]) -> None:
    hour = an_hour(trials)
    race("arrays to fixations", lambda: detect_fixations(hour, PIXELS_PER_DEGREE), lambda: peer(hour, "ivt"))


def command(trials: list[Trial]) -> None:
    hour = an_hour(trials)

    def python(*arguments: str) -> Callable[[], object]:
        return lambda: subprocess.run([sys.executable, *arguments], check=True, stdout=subprocess.DEVNULL)

    with tempfile.TemporaryDirectory() as folder:
        file = f"{folder}/hour.csv"
        x, y = (pa.array(values.round(1), from_pandas=True) for values in (hour.x, hour.y))
        pyarrow.csv.write_csv(pa.table({"t_ms": hour.t_ms.astype(int), "x": x, "y": y}), file)
        relook = python("-m", "relook", "gaze", "fixations", file)
        race("CSV to CSV, as a new process", relook, python("-c", PEER_SCRIPT, file))


if __name__ == "__main__":
    parts = {"agreement": agreement, "rates": rates, "speed": speed, "command": command}
    for part in sys.argv[1:] or parts:
        parts[part](lund_trials())

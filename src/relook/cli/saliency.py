"""`relook saliency`: where people look, and where one person will."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from relook import saliency
from relook.cli.console import progress_bars, say
from relook.cli.saliency_options import (
    CohortOption,
    Device,
    EncoderOption,
    FixationsFile,
    ImageFolder,
    Panel,
    PixelsPerDegree,
)
from relook.cli.saliency_record import record
from relook.cli.saliency_view import view
from relook.core.errors import RelookError

if TYPE_CHECKING:
    from relook.saliency.scoring import Row

app = typer.Typer(help="Predict where people look, and where one person will.", no_args_is_help=True)

Preset = Annotated[
    str, typer.Option(help="The multi-task network's optimiser: default, or paper (1,000 epochs).")
]
Epochs = Annotated[int | None, typer.Option(min=1, help="Passes over the images, for each network.")]
Encoder = Annotated[str, typer.Option(help="A DINOv2 model: a hub name or a folder.")]
Seed = Annotated[int, typer.Option(min=0, help="For what is drawn at random.")]
_ENCODER = "facebook/dinov2-small"


def _read_panel(panel: Path | None, images: Path | None) -> "saliency.Fixations | None":
    return saliency.read_fixations(panel, images) if panel else None


@app.command()
def train(
    fixations: FixationsFile,
    images: ImageFolder,
    out: Annotated[Path, typer.Option(metavar="COHORT", help="The model file to write.")],
    pixels_per_degree: PixelsPerDegree = None,
    preset: Preset = "default",
    epochs: Epochs = None,
    encoder: Encoder = _ENCODER,
    device: Device = "auto",
) -> None:
    """Learn a cohort: the universal map, each member's map, and how people differ. Run it again to resume."""
    from relook.saliency.storage import check_replaceable

    check_replaceable(out, "cohort")
    options: dict[str, Any] = {"preset": preset, "epochs": epochs, "encoder": encoder, "device": device}
    table = saliency.read_fixations(fixations, images)
    with progress_bars() as progress:
        cohort = saliency.train(
            table, images, pixels_per_degree=pixels_per_degree, progress=progress, **options
        )
    cohort.save(out)
    say(f"Trained on {len(cohort.members)} observers and {len(table.images):,} images, and saved as {out}.")


@app.command()
def select(
    images: ImageFolder,
    n: Annotated[int, typer.Option("-n", help="How many images.")] = 10,
    cohort: CohortOption = None,
    method: Annotated[
        str, typer.Option(help="information, objects (the paper's) or random.")
    ] = "information",
    panel: Panel = None,
    pixels_per_degree: PixelsPerDegree = None,
    detector: Annotated[
        str, typer.Option(help="For objects: DETR, by hub name or folder.")
    ] = "facebook/detr-resnet-50",
    seed: Seed = 0,
    encoder: EncoderOption = None,
    device: Device = "auto",
) -> None:
    """Print the images to calibrate on, one a line, best first."""
    model, others = saliency.load_cohort(cohort, device, encoder), _read_panel(panel, images)
    options: dict[str, Any] = {"pixels_per_degree": pixels_per_degree, "detector": detector, "seed": seed}
    with progress_bars() as progress:
        chosen = saliency.select(images, n, model, method, others, progress=progress, **options)
    print(*chosen, sep="\n")


@app.command()
def calibrate(
    fixations: FixationsFile,
    images: ImageFolder,
    out: Annotated[Path, typer.Option(metavar="PERSON", help="The model file to write.")],
    observer: Annotated[
        str | None, typer.Option(metavar="ID", help="Whose fixations, if there are several.")
    ] = None,
    cohort: CohortOption = None,
    method: Annotated[
        str, typer.Option(help="likelihood, similarity, tensor or tensor-residual.")
    ] = "likelihood",
    panel: Panel = None,
    person: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An earlier calibration to add these fixations to.")
    ] = None,
    keep_offset: Annotated[
        bool, typer.Option("--keep-offset", help="Do not subtract a clear tracker offset.")
    ] = False,
    rank: Annotated[int | None, typer.Option(min=1, max=500, help="For tensor: R. [default: 50]")] = None,
    ridge: Annotated[
        float | None, typer.Option("--lambda", min=0, help="For tensor: the penalty. [default: 1000]")
    ] = None,
    pixels_per_degree: PixelsPerDegree = None,
    encoder: EncoderOption = None,
    device: Device = "auto",
) -> None:
    """Learn one person from their fixations on a few images."""
    from relook.saliency.methods import Tensor
    from relook.saliency.storage import check_replaceable

    check_replaceable(out, "person")
    given: dict[str, Any] = {
        name: value for name, value in (("rank", rank), ("ridge", ridge)) if value is not None
    }
    if given and method != "tensor":
        raise RelookError("--rank and --lambda go with --method tensor.")
    with progress_bars() as progress:
        learned = saliency.calibrate(
            saliency.read_fixations(fixations, images),
            images,
            saliency.load_cohort(cohort, device, encoder),
            observer,
            Tensor(**given) if given else method,
            _read_panel(panel, images),
            saliency.load_person(person) if person else None,
            keep_offset=keep_offset,
            pixels_per_degree=pixels_per_degree,
            progress=progress,
        )
    learned.save(out)
    say(
        f'Calibrated "{learned.name}" on {learned.fixations:,} fixations in {learned.images:,} images, '
        f"and saved as {out}."
    )


@app.command()
def predict(
    images: Annotated[list[Path], typer.Argument(metavar="IMAGE...", help="Images, or folders of them.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")],
    person: Annotated[
        Path | None, typer.Option(metavar="FILE", help="From `calibrate`. [default: anyone]")
    ] = None,
    cohort: CohortOption = None,
    panel: Panel = None,
    pixels_per_degree: PixelsPerDegree = None,
    encoder: EncoderOption = None,
    device: Device = "auto",
) -> None:
    """Write STEM.npy, a fixation density of the image's shape that sums to 1, and STEM.png, an overlay."""
    from relook.saliency.output import map_files, write_map

    targets = map_files(images, out)
    sources = {path.absolute().as_posix(): path for path in targets}
    model, who = (
        saliency.load_cohort(cohort, device, encoder),
        saliency.load_person(person) if person else None,
    )
    others = _read_panel(panel, next(iter(targets)).parent)
    with progress_bars() as progress:
        maps = saliency.predict_all(
            sources, model, who, others, pixels_per_degree=pixels_per_degree, progress=progress
        )
        for name, density in maps:
            write_map(sources[name], density, targets[sources[name]])


@app.command()
def drift(
    fixations: FixationsFile,
    images: ImageFolder,
    cohort: CohortOption = None,
    pixels_per_degree: PixelsPerDegree = None,
    encoder: EncoderOption = None,
    device: Device = "auto",
) -> None:
    """Print observer,dx,dy: the tracker's offset in the images' pixels, to subtract."""
    from relook.loading.spreadsheet import write_csv

    table, model = saliency.read_fixations(fixations, images), saliency.load_cohort(cohort, device, encoder)
    with progress_bars() as progress:
        found = saliency.drift(table, images, model, pixels_per_degree, progress=progress)
    write_csv(
        sys.stdout,
        ("observer", "dx", "dy"),
        ((who, f"{d.dx:.1f}", f"{d.dy:.1f}") for who, d in found.items()),
    )


@app.command()
def evaluate(
    fixations: FixationsFile,
    images: ImageFolder,
    method: Annotated[
        list[str] | None, typer.Option(help="A personal method; may be repeated. [default: all]")
    ] = None,
    shots: Annotated[int, typer.Option(min=1, help="Images to calibrate each person on.")] = 100,
    selection: Annotated[
        str, typer.Option(help="How they are chosen: as for `select --method`.")
    ] = "information",
    maps: Annotated[
        list[Path] | None, typer.Option(metavar="DIR", help="Another model's maps; may be repeated.")
    ] = None,
    folds: Annotated[
        int, typer.Option(min=1, max=3, help="How many thirds of the study take a turn as the test.")
    ] = 1,
    seed: Seed = 0,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    pixels_per_degree: PixelsPerDegree = None,
    preset: Preset = "default",
    epochs: Epochs = None,
    encoder: Encoder = _ENCODER,
    device: Device = "auto",
) -> None:
    """Train on two thirds of the people and images, and score every method on the rest."""
    with progress_bars() as progress:
        rows = saliency.evaluate(
            saliency.read_fixations(fixations, images),
            images,
            methods=method,
            shots=shots,
            selection=selection,
            maps={str(folder): folder for folder in maps or ()},
            folds=folds,
            seed=seed,
            pixels_per_degree=pixels_per_degree,
            progress=progress,
            preset=preset,
            epochs=epochs,
            encoder=encoder,
            device=device,
        )
    if as_json:
        print(
            json.dumps(
                [{"setting": row.setting, "method": row.method, **row.summary()} for row in rows], indent=1
            )
        )
    else:
        _print_scores(rows)


def _print_scores(rows: "list[Row]") -> None:
    titles = {"cold": "Cold: nobody has viewed the image", "panel": "Panel: the cohort has viewed it"}
    width = max(len(row.method) for row in rows)
    for setting, title in titles.items():
        summaries = {row.method: row.summary() for row in rows if row.setting == setting}
        print(f"{title}\n{'method':{width}}", *(f"{name:>22}" for name in next(iter(summaries.values()))))
        for method, summary in summaries.items():
            cells = ("{mean:.3f} [{low:.3f}, {high:.3f}]".format(**figures) for figures in summary.values())
            print(f"{method:{width}}", *(f"{cell:>22}" for cell in cells))
        print()
    print("Brackets: 95% intervals over people and images. Lower KL is better. IG is bits a fixation over")
    print('the centre bias. "swapped" predicts each person with another\'s calibration.')


app.command()(record)
app.command()(view)

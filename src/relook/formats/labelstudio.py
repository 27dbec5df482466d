"""Label Studio's JSON and JSON-MIN. Each labelled region is an item, and so is an image with choices."""

from dataclasses import dataclass
from pathlib import Path

from relook.core.collection import Collection, Corrections
from relook.core.errors import RelookError, counted
from relook.formats.boxes import WHOLE, Rectangle, Regions, around, around_turned, size_of
from relook.formats.fixes import changes, edited
from relook.formats.listing import is_image
from relook.formats.locating import dataset_root, image_folders, place_names, tidy
from relook.formats.options import ReadOptions, expecting
from relook.formats.plan import Plan
from relook.loading.text import Text, bulk_allocation, clean_tag, dump_json, load_text, parse_json

_LABELS = ("rectanglelabels", "polygonlabels", "ellipselabels", "keypointlabels", "labels")
_SIDES = ("x", "y", "width", "height", "radiusX", "radiusY", "rotation")
_LEVEL = "|"


@dataclass
class Source:
    path: Path
    text: Text


@dataclass
class _Item:
    task: int
    rectangle: Rectangle
    results: list[dict]
    """The results that hold its labels."""
    siblings: list[dict]
    """The list that they lie in."""


def _value(result: dict) -> dict:
    return result.get("value", result)


def _key(result: dict, keys: tuple[str, ...]) -> str | None:
    return next((key for key in keys if isinstance(_value(result).get(key), list)), None)


def _tags(result: dict) -> list[str]:
    labels = _value(result)[_key(result, (*_LABELS, "choices", "taxonomy"))]
    return [clean_tag(_LEVEL.join(one) if isinstance(one, list) else str(one)) for one in labels]


def _set_tags(result: dict, tags: list[str]) -> None:
    key = _key(result, (*_LABELS, "choices", "taxonomy"))
    spelled = dict(zip(_tags(result), _value(result)[key], strict=True))
    _value(result)[key] = [
        spelled.get(tag) or (tag.split(_LEVEL) if key == "taxonomy" else tag) for tag in tags
    ]


def _rectangle(result: dict) -> Rectangle | None:
    """A region's box in fractions of the image. The file has percentages."""
    points = _value(result).get("points")
    value = {key: float(side) for key in _SIDES if (side := _value(result).get(key)) is not None}
    if points:
        box = around([float(x) for x, _ in points], [float(y) for _, y in points])
    elif value.get("x") is None:
        return None
    elif "radiusX" in value:
        across, down = value["radiusX"], value["radiusY"]
        box = value["x"] - across, value["y"] - down, 2 * across, 2 * down
    else:
        box = value["x"], value["y"], value.get("width", 0), value.get("height", 0)
    if value.get("rotation") and "x" in value:
        width, height = _size(result)
        aspect = width / height if height else 1
        wide = box[0] * aspect, box[1], box[2] * aspect, box[3]
        x, y, across, down = around_turned(wide, value["rotation"], (value["x"] * aspect, value["y"]))
        box = x / aspect, y, across / aspect, down
    return [side / 100 for side in box]


def _size(result: dict) -> tuple[float, float]:
    return size_of(result.get("original_width"), result.get("original_height"))


def _annotations(task: dict) -> list[list[dict]]:
    """The results of each of a task's annotations, the one that counts most last."""
    if "data" not in task:
        return [
            value for value in task.values() if isinstance(value, list) and value and type(value[0]) is dict
        ]
    done = [
        one
        for one in task.get("annotations") or task.get("completions") or []
        if not one.get("was_cancelled")
    ]
    done.sort(key=lambda one: bool(one.get("ground_truth")))
    return [one["result"] for one in done if isinstance(one.get("result"), list)]


def _items(tasks: list[dict]) -> list[_Item]:
    items, bare = [], []
    for place, task in enumerate(tasks):
        annotations = _annotations(task)
        for results in annotations:
            for result in results:
                if _key(result, _LABELS) and (rectangle := _rectangle(result)):
                    items.append(_Item(place, rectangle, [result], results))
        last = annotations[-1] if annotations else []
        choices = [one for one in last if _key(one, ("choices", "taxonomy")) and not _rectangle(one)]
        items += [_Item(place, WHOLE, choices, last)] * bool(choices)
        bare += [_Item(place, WHOLE, [], last)] * (not choices)
    if all(item.rectangle is WHOLE for item in items):
        return sorted(items + bare, key=lambda item: item.task)
    return items


def _image_key(tasks: list[dict], path: Path, options: ReadOptions) -> str:
    data = tasks[0].get("data", tasks[0])
    keys = [
        key
        for key, value in data.items()
        if isinstance(value, str) and is_image(tidy(value).partition("?")[0])
    ]
    for key in [options.file_column] if options.file_column else ["image", "img", *keys, "image_url", "url"]:
        if isinstance(data.get(key), str):
            return key
    raise RelookError(
        f"{path}: its tasks name no image. Their fields are {', '.join(data)}. Pass --file-column."
    )


@bulk_allocation()
def read(path: Path, options: ReadOptions, root: Path | None = None) -> Collection:
    text = load_text(path)
    tasks = parse_json(text.text, path)
    if not isinstance(tasks, list) or not tasks:
        raise RelookError(f"{path} is not a Label Studio export: it is no list of tasks.")
    root = root or dataset_root(path)
    with expecting(path, "Label Studio JSON"):
        key = _image_key(tasks, path, options)
        names = [task.get("data", task)[key] for task in tasks]
        regions = Regions(place_names(names, root, image_folders(path, root), options), [(0, 0)] * len(tasks))
        for item in _items(tasks):
            regions.image_of.append(item.task)
            regions.rectangles.append(item.rectangle)
            regions.tags.append(tuple(dict.fromkeys(t for one in item.results for t in _tags(one) if t)))
            if item.rectangle is not WHOLE:
                regions.sizes[item.task] = _size(item.results[0])
        source = Source(path, text)
        collection = regions.collection(root, options, path, True, format="labelstudio", source=source)
    collection.one_tag &= all(len(tags) <= 1 for tags in collection.tags)
    return collection


@bulk_allocation()
def write(collection: Collection, corrections: Corrections, in_place: bool = False) -> Plan:
    source: Source = collection.source
    plan, text = Plan(), source.text.text
    if changed := dict(changes(collection, corrections)):
        tasks = parse_json(text, source.path)
        items = _items(tasks)
        # A choice belongs to one control of the labelling form, and a new one follows others of its name.
        controls = {
            tag: dict(one)
            for item in items
            if item.rectangle is WHOLE
            for one in item.results
            for tag in _tags(one)
        }
        dropped = set()
        for index, tags in changed.items():
            item = items[index]
            if item.rectangle is not WHOLE:
                _relabel(item, tags)
            elif tags is None:
                dropped.add(item.task)
            else:
                _rechoose(item, tasks[item.task], tags, controls)
        known = {tag for tags in collection.tags for tag in tags}
        if new := sorted({tag for tags in changed.values() for tag in tags or ()} - known):
            plan.notes.append(
                f"Add {counted(new, 'new tag')} to the project's labelling set-up before importing."
            )
        text = dump_json([task for place, task in enumerate(tasks) if place not in dropped], like=text)
    plan.files[source.path.relative_to(collection.root).as_posix()] = source.text.encode(text)
    return plan


def _relabel(item: _Item, tags: tuple[str, ...] | None) -> None:
    """Change a region's labels, or remove it with the results that share its id or refer to it."""
    result = item.results[0]
    if tags is not None:
        _set_tags(result, list(tags))
        return
    own = result.get("id", object())
    item.siblings[:] = [
        one
        for one in item.siblings
        if one is not result and own not in map(one.get, ("id", "from_id", "to_id"))
    ]


def _rechoose(item: _Item, task: dict, tags: tuple[str, ...], controls: dict[str, dict]) -> None:
    gone, come = edited([tag for one in item.results for tag in _tags(one)], tags)
    losing = [one for one in item.results if set(_tags(one)) & set(gone)]
    for result in losing:
        _set_tags(result, [tag for tag in _tags(result) if tag not in gone])
    for tag in come:
        model = controls.get(tag) or next(iter([*losing, *item.results, *controls.values()]), {})
        name = model.get("from_name", "choice")
        result = next((one for one in item.results if one.get("from_name", "choice") == name), {})
        if not result:
            kind = model.get("type", "choices")
            result = {
                "type": kind,
                "value": {kind: []},
                "from_name": name,
                "to_name": model.get("to_name", "image"),
            }
            if not _annotations(task):
                task["annotations"] = [*(task.get("annotations") or []), {"result": item.siblings}]
            item.siblings.append(result)
            item.results.append(result)
        _set_tags(result, [*_tags(result), tag])
    item.siblings[:] = [one for one in item.siblings if not (one in losing and not _tags(one))]

"""Writing a YOLO data set's description back: its classes, and paths that must lead to the export."""

import json
import re
from pathlib import Path

import yaml

from relook.formats.plan import Plan
from relook.formats.yolo.dataset import Dataset, is_yaml, parse_yaml, within
from relook.loading.text import load_text


def describe(dataset: Dataset, classes: dict[int, str], in_place: bool, plan: Plan) -> None:
    path, changed = dataset.class_file, classes != dataset.classes
    if path is None:
        if any(name != str(number) for number, name in classes.items()):
            plan.files["classes.txt"] = _class_lines(classes, "\n").encode()
        return
    inside = path.is_relative_to(dataset.root)
    name = path.relative_to(dataset.root).as_posix() if inside else path.name
    text = load_text(path)
    if is_yaml(path):
        settings, node = parse_yaml(text, path)
        values = _class_settings(settings, classes, text.newline) if changed else {}
        if not in_place and (paths := _path_settings(dataset, settings, plan)):
            plan.notes.append(f"The paths in {name} now lead to the export, not to the original.")
            values |= paths
        content = text.encode(_replaced(text.text, node, values, text.newline))
    else:
        content = text.encode(_class_lines(classes, text.newline) if changed else text.text)
    if in_place and not inside:
        plan.beyond[path] = content
    else:
        plan.files[name] = content
    for name in dataset.names if changed else ():
        if name.endswith(".data"):
            text = load_text(dataset.root / name)
            total = re.sub(r"(?m)^(\s*classes\s*=\s*)\d+", rf"\g<1>{max(classes) + 1}", text.text)
            plan.files[name] = text.encode(total)


def _class_lines(classes: dict[int, str], newline: str) -> str:
    return "".join(" ".join(classes.get(n, str(n)).splitlines()) + newline for n in range(max(classes) + 1))


def _quoted(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)


def _class_settings(settings: dict, classes: dict[int, str], newline: str) -> dict[str, str | None]:
    if isinstance(settings.get("names"), list):
        names = " " + _quoted([classes.get(number, str(number)) for number in range(max(classes) + 1)])
    else:
        names = "".join(f"{newline}  {number}: {_quoted(name)}" for number, name in sorted(classes.items()))
    return {"names": names, "nc": f" {max(classes) + 1}"} if "nc" in settings else {"names": names}


def _path_settings(dataset: Dataset, settings: dict, plan: Plan) -> dict[str, str | None]:
    """Left as they are, absolute paths would have a model trained on the old labels."""
    values: dict[str, str | None] = {}
    if settings.get("path", ".") not in (".", "./", ""):
        values["path"] = None  # Without it, Ultralytics looks beside the file.
    for split, found in dataset.splits.items():
        stated = settings[split] if isinstance(settings[split], list) else [settings[split]]
        if any(map(_is_absolute, stated)):
            values[split] = " " + _quoted(found if isinstance(settings[split], list) else found[0])
        for name in found:
            if name.endswith(".txt"):
                text = load_text(dataset.root / name)
                lines = [_relocated(line, dataset.root) for line in text.text.splitlines(keepends=True)]
                plan.files[name] = text.encode("".join(lines))
    return values


def _is_absolute(entry: str) -> bool:
    return bool(re.match(r"[/\\]|[A-Za-z]:", entry))


def _relocated(line: str, root: Path) -> str:
    found = _is_absolute(line) and within(root, line.strip())
    return line.replace(line.strip(), f"./{found}") if found else line


def _end(node: yaml.Node) -> int:
    """Where a value's text ends. A block's own mark lies past the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style and node.value:
        last = node.value[-1]
        return _end(last[1] if isinstance(last, tuple) else last)
    return node.end_mark.index


def _replaced(text: str, node: yaml.MappingNode, values: dict[str, str | None], newline: str) -> str:
    """The YAML with some settings changed or removed, and its comments and the rest as they were."""
    if node.flow_style and values:
        block = yaml.safe_dump(yaml.safe_load(text), sort_keys=False, allow_unicode=True)
        return _replaced(block, yaml.compose(block), values, "\n")
    values = dict(values)
    for key, value in reversed(node.value):
        if key.value in values:
            new = values.pop(key.value)
            setting = "" if new is None else f"{key.value}:{new}"
            text = text[: key.start_mark.index] + setting + text[max(_end(value), key.end_mark.index) :]
    return text + "".join(f"{newline}{key}:{new}{newline}" for key, new in values.items())

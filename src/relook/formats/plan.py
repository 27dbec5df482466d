"""What an export will hold, and writing it so that a failure leaves nothing half done."""

import os
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from relook.core.errors import RelookError, counted
from relook.formats.listing import is_image
from relook.loading.files import flush, replacing
from relook.loading.text import printable


@dataclass
class Plan:
    """An export's files, by their names relative to the source's folder."""

    files: dict[str, bytes | Path] = field(default_factory=dict)
    """New content, or a file to copy."""
    notes: list[str] = field(default_factory=list)
    """What the export loses or had to decide, one line each."""
    removed: list[str] = field(default_factory=list)
    """Files of the source that have no place in the export."""

    folders: list[str] = field(default_factory=list)
    """Folders to make even if no file goes in them."""
    beyond: dict[Path, bytes] = field(default_factory=dict)
    """In place only: new content for a file that the user opened from outside the source's folder."""

    def add(self, other: "Plan") -> None:
        self.files |= other.files
        self.notes += [note for note in other.notes if note not in self.notes]
        self.removed += other.removed
        self.folders += other.folders
        self.beyond |= other.beyond

    def carry(self, root: Path, names: list[str]) -> None:
        """Take along, unchanged, those of the source's files that the plan does not yet mention."""
        removed = set(self.removed)
        self.files |= {name: root / name for name in names if name not in self.files and name not in removed}


def _inside(folder: Path, name: str) -> Path:
    if Path(name).anchor or ".." in Path(name).parts:
        raise RelookError(f'"{name}" would lie outside {folder}, so nothing was written.')
    return folder / name


def _put(content: bytes | Path, path: Path, link: bool) -> None:
    if isinstance(content, bytes):
        path.write_bytes(content)
    elif link:
        path.symlink_to(content.resolve())
    else:
        shutil.copyfile(content, path)
        about = content.stat()
        os.utime(path, ns=(about.st_atime_ns, about.st_mtime_ns))


def write_file(content: bytes | Path, target: Path) -> None:
    with replacing(target) as scratch:
        _put(content, scratch, link=False)


def write_tree(plan: Plan, target: Path, link: bool) -> list[str]:
    """Build the tree beside `target`, then give it that name. Only images are ever linked."""
    if target.exists() and not (target.is_dir() and not any(target.iterdir())):
        raise RelookError(f"{target} is already there. This export is a folder: name a new or empty one.")
    target = target.resolve()
    for name in plan.files:
        _inside(target, name)
    scratch = target.with_name(f".relook-{secrets.token_hex(4)}")
    scratch.mkdir(parents=True)
    gone = []
    try:
        for folder in {name.rpartition("/")[0] for name in plan.files}.union(plan.folders):
            (scratch / folder).mkdir(parents=True, exist_ok=True)
        for name, content in plan.files.items():
            if isinstance(content, Path) and not os.path.exists(content):  # noqa: PTH110 (survives loops)
                gone.append(printable(name))
            else:
                _put(content, scratch / name, link and is_image(name))
        if target.exists():
            target.rmdir()
        scratch.rename(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return [f"{counted(gone, 'missing file')} could not be copied."] if gone else []


def _unused(name: Callable[[str], Path]) -> Path:
    paths = (name(f"-{number}" if number > 1 else "") for number in count(1))
    return next(path for path in paths if not os.path.lexists(path))


def replace_file(content: bytes | Path, source: Path) -> list[str]:
    """Replace one file, and keep the old one beside it."""
    source = source.resolve()
    if _same(content, source):
        return [f"{source} needed no change."]
    backup = _unused(lambda number: source.with_name(f"{source.name}{number}.bak"))
    with replacing(source) as scratch:
        _put(content, scratch, link=False)
        write_file(source, backup)
        for path in (scratch, backup):
            path.chmod(source.stat().st_mode | 0o200)
    return [f"The old file is kept as {backup}."]


def _same(content: bytes | Path, path: Path) -> bool:
    return content == path or (isinstance(content, bytes) and path.is_file() and path.read_bytes() == content)


def replace_tree(plan: Plan, root: Path) -> list[str]:
    """Change the files that differ, all or none, and keep the old ones in a hidden folder."""
    changed = {name: new for name, new in plan.files.items() if not _same(new, _inside(root, name))}
    if not changed and not plan.removed:
        return [f"{root} needed no change."]
    stamp = time.strftime("%Y%m%d-%H%M%S")
    backup = _unused(lambda number: root / f".relook-backup-{stamp}{number}")
    staged = root / f".relook-{secrets.token_hex(4)}"
    staged.mkdir()
    try:
        for index, (name, content) in enumerate(changed.items()):
            old = content if isinstance(content, Path) else root / name
            _stand_in(content, staged / str(index), old)
        for name in [*changed, *plan.removed]:
            if os.path.lexists(root / name):
                (backup / name).parent.mkdir(parents=True, exist_ok=True)
                _stand_in(root / name, backup / name, root / name)
        with ExitStack() as undo:
            leaving = {root / name: name for name in plan.removed}
            for index, (name, content) in enumerate(changed.items()):
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                new = staged / str(index)
                # A file that moves goes by way of its old name, so a kill never leaves it in both places.
                if isinstance(content, Path) and content in leaving:
                    new = new.replace(content)
                    undo.callback(_restore, backup / leaving.pop(content), content)
                new.replace(root / name)
                undo.callback(_restore, backup / name, root / name)
            for name in leaving.values():
                (root / name).unlink()
                undo.callback(_restore, backup / name, root / name)
            undo.pop_all()
    finally:
        shutil.rmtree(staged, ignore_errors=True)
    for folder in {(root / name).parent for name in plan.removed} - {root}:
        with suppress(OSError):  # Only one that is now empty goes: loaders refuse a class with no image.
            folder.rmdir()
    return [f"The old files are kept in {backup}."] if backup.exists() else []


def _stand_in(content: bytes | Path, path: Path, old: Path) -> None:
    """Write what may take an old file's place: safely on disk, with its permissions, or a link like it."""
    _put(content, path, link=isinstance(content, Path) and content.is_symlink())
    if not path.is_symlink():
        flush(path)
        if old.exists():
            shutil.copymode(old, path)


def _restore(kept: Path, path: Path) -> None:
    if os.path.lexists(kept):
        kept.replace(path)
    else:
        path.unlink()

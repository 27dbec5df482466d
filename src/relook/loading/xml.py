"""Users' XML. Entities are never expanded, nothing is fetched, and nesting stops at 256 levels."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from lxml import etree

from relook.core.errors import RelookError

Element: TypeAlias = etree._Element

_SAFE = {"resolve_entities": False, "no_network": True, "load_dtd": False}
_BEFORE_START = re.compile(rb"(?:\xef\xbb\xbf|\s)*")


def parse_xml(data: bytes, path: Path) -> Element:
    with _explained(path):
        root = etree.fromstring(_BEFORE_START.sub(b"", data, count=1), etree.XMLParser(**_SAFE))
    _refuse_entities(root, path)
    return root


def stream_xml(data: bytes, path: Path, *tags: str) -> Iterator[Element]:
    """The root's children of these names, each emptied after its turn. A tree takes 20 times the bytes."""
    with _explained(path):
        events = etree.iterparse(io.BytesIO(_BEFORE_START.sub(b"", data, count=1)), tag=tags, **_SAFE)
        for _, element in events:
            if element.getparent() is not None and element.getparent().getparent() is None:
                yield element
                element.clear()
    _refuse_entities(events.root, path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        reason = " ".join(re.sub(r", line \d+.*|,? (use|try|see) (XML_|xml).*", "", error.msg).split())
        raise RelookError(f"{path}, line {error.lineno}: not valid XML ({reason}).") from error


def _refuse_entities(root: Element, path: Path) -> None:
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise RelookError(f"{path} declares XML entities, which are never expanded. Save it without them.")


def dump_xml(root: Element, like: bytes) -> bytes:
    """The document as UTF-8, with the declaration and line endings of an earlier one."""
    data = etree.tostring(root.getroottree(), encoding="utf-8", xml_declaration=False)
    if b"<?xml " in like[:20]:
        data = b'<?xml version="1.0" encoding="utf-8"?>\n' + data
    data += b"\n" * like.endswith(b"\n")
    return data.replace(b"\n", b"\r\n") if b"\r\n" in like else data


def legal(text: str) -> str:
    """Text without the control characters that XML cannot hold."""
    return re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "\ufffd", text)


def remove(element: Element) -> None:
    """Take an element out, and leave the indentation around it as it was."""
    parent, before = element.getparent(), element.getprevious()
    if before is None:
        parent.text = element.tail
    else:
        before.tail = element.tail
    parent.remove(element)


def append(
    parent: Element, tag: str, text: str | None = None, namespaces: dict[str, str] | None = None
) -> Element:
    """Add a last child, indented like the ones before it."""
    last = parent[-1] if len(parent) else None
    child = etree.SubElement(parent, tag, nsmap=namespaces)
    child.text = text and legal(text)
    if last is not None:
        child.tail, last.tail = last.tail, parent.text
    return child

"""Keywords in an XMP packet, in the several fields that photo managers keep them in."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from lxml import etree

from relook.core.errors import RelookError
from relook.formats.fixes import edited
from relook.loading.text import clean_tag, clean_tags
from relook.loading.xml import Element, append, dump_xml, legal, parse_xml, remove

LEVEL = "|"
"""Between the levels of a hierarchical tag, as in Lightroom."""

_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_FLAT = "{http://purl.org/dc/elements/1.1/}subject"
_LIGHTROOM = "{http://ns.adobe.com/lightroom/1.0/}hierarchicalSubject"
_DIGIKAM = "{http://www.digikam.org/ns/1.0/}TagsList"
_ACDSEE = "{http://ns.acdsee.com/iptc/1.0/}categories"
_PREFIXES = {_FLAT: "dc", _LIGHTROOM: "lr"}
_HIERARCHIES = {
    _LIGHTROOM: "|",
    _DIGIKAM: "/",
    "{http://ns.microsoft.com/photo/1.0/}LastKeywordXMP": "/",
    "{http://ns.microsoft.com/photo/1.0}LastKeywordXMP": "/",
    "{http://ns.iview-multimedia.com/mediapro/1.0/}CatalogSets": "|",
}
_BOOKKEEPING = "darktable|"
"""darktable notes among the keywords that a photo is a JPEG, or was exported."""
EMPTY = b"""<?xpacket begin="\xef\xbb\xbf" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about=""/>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>
"""


def parse(data: bytes, path: Path) -> Element:
    packet = parse_xml(data if b"\0" in data[:4] else data.rstrip(b"\0 \r\n"), path)
    if next(packet.iter(f"{_RDF}RDF"), None) is None:
        raise RelookError(f"{path} is not XMP.")
    return packet


def _descriptions(packet: Element) -> list[Element]:
    """Those of the photo itself. Others, nested deeper, describe faces or the files it was made from."""
    return [one for rdf in packet.iter(f"{_RDF}RDF") for one in rdf.iterchildren(f"{_RDF}Description")]


def _fields(packet: Element) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for description in _descriptions(packet):
        for name in {_FLAT, *_HIERARCHIES}.intersection(description.attrib):
            fields.setdefault(name, []).append(description.get(name))
        for field in description.iterchildren(_FLAT, *_HIERARCHIES):
            entries = list(field.iter(f"{_RDF}li")) or [field]
            fields.setdefault(field.tag, []).extend(entry.text or "" for entry in entries)
    return {name: list(filter(None, map(clean_tag, values))) for name, values in fields.items()}


def _levels(tags: Iterable[str]) -> set[str]:
    return {level for tag in tags for level in tag.split(LEVEL)}


def keywords(packet: Element) -> tuple[str, ...] | None:
    """The packet's tags; None if it has no field for them. A level of a hierarchy is not also a tag."""
    fields = _fields(packet)
    if not fields:
        return None
    flat, paths = fields.get(_FLAT, []), list(fields.get(_LIGHTROOM, []))
    # A slash may be part of a name, as in AC/DC. The other fields tell.
    spelled = {tag.replace(LEVEL, "/") for tag in paths}
    others = [_DIGIKAM] if paths or _DIGIKAM in fields else [name for name in _HIERARCHIES if name in fields]
    for name in others:
        unseen = [value for value in fields.get(name, []) if value not in spelled]
        paths += [value if value in flat else value.replace(_HIERARCHIES[name], LEVEL) for value in unseen]
    covered = _levels(paths)
    tags = dict.fromkeys(paths + [tag for tag in flat if tag not in covered])
    return tuple(tag for tag in tags if not tag.startswith(_BOOKKEEPING))


def with_keywords(data: bytes, tags: Sequence[str], path: Path, new_file: bool = False) -> bytes:
    """The packet with these tags in every keyword field that it has, and all else as it was."""
    packet = parse(data, path)
    old, fields = keywords(packet) or (), _fields(packet)
    gone, come = edited(old, tags)
    flat = fields.get(_FLAT, [])
    # Lightroom lists a keyword's parents among the flat keywords too, and digiKam does not.
    with_parents = any(tag.split(LEVEL)[0] in flat for tag in old if LEVEL in tag)
    stale = (_levels(gone) | set(gone)) - _levels(tags) - set(tags)
    added = [level for tag in come for level in tag.split(LEVEL)[0 if with_parents else -1 :]]
    _store(packet, _FLAT, [keyword for keyword in flat if keyword not in stale] + added)

    # A plain tag that is also a level of another would be hidden by it, unless it is listed as a path.
    levels = _levels(tag for tag in tags if LEVEL in tag)
    # Immich reads only the hierarchical fields, so a sidecar that had no keywords gets one too.
    if levels or new_file or not fields:
        fields.setdefault(_LIGHTROOM, list(tags))
    for name in fields.keys() & _HIERARCHIES:
        wanted = [t for t in tags if t in come or LEVEL in t or t in levels or t in fields[name]]
        wanted += [value for value in fields[name] if value.startswith(_BOOKKEEPING)]
        _store(packet, name, [tag.replace(LEVEL, _HIERARCHIES[name]) for tag in wanted])
    _store_categories(packet, tags)
    return dump_xml(packet, like=data)


def _store(packet: Element, name: str, values: list[str]) -> None:
    descriptions = _descriptions(packet) or [append(next(packet.iter(f"{_RDF}RDF")), f"{_RDF}Description")]
    fields = [field for description in descriptions for field in description.iterchildren(name)]
    for description in descriptions:
        description.attrib.pop(name, None)
    for twin in fields[1:]:
        remove(twin)
    namespace = {_PREFIXES[name]: etree.QName(name).namespace} if name in _PREFIXES else None
    field = fields[0] if fields else append(descriptions[0], name, namespaces=namespace)
    bag = next(field.iterchildren(f"{_RDF}Bag", f"{_RDF}Seq", f"{_RDF}Alt"), None)
    if bag is None:
        field.text, bag = None, append(field, f"{_RDF}Bag")
    wanted = set(map(legal, clean_tags(values)))
    present = {clean_tag(entry.text or "") for entry in bag}
    for value in clean_tags(values):
        if value not in present:
            append(bag, f"{_RDF}li", value)
    for entry in bag.findall(f"{_RDF}li"):
        if clean_tag(entry.text or "") not in wanted:
            remove(entry)


def _store_categories(packet: Element, tags: Sequence[str]) -> None:
    """ACDSee's copy of the keywords, which digiKam also writes, is a tree of XML inside one string."""
    nodes = {"": (tree := etree.Element("Categories"))}
    for tag in tags:
        path = ""
        for level in tag.split(LEVEL):
            parent, path = nodes[path], f"{path}{LEVEL}{level}"
            if path not in nodes:
                nodes[path] = append(parent, "Category", level)
                nodes[path].set("Assigned", "0")
        nodes[path].set("Assigned", "1")
    text = etree.tostring(tree, encoding="unicode")
    for description in _descriptions(packet):
        if _ACDSEE in description.attrib:
            description.set(_ACDSEE, text)
        for field in description.iterchildren(_ACDSEE):
            field.text = text

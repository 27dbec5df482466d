"""With no decisions an export holds its source's data. With decisions, only those change."""

from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from relook.loading.text import clean_tag
from tests.formats.helpers import contents, data_in, export, put, read, scratch, tags
from tests.formats.writers import BOX_FORMATS, TABLE_KINDS, Boxes, box_files, table, table_rows

AWKWARD = ["cat", "01", "None", "3.10", "sea lion", 'a"b', "Möwe", "猫", "R&B <live>", "no"]
usual = st.sampled_from(AWKWARD)
any_tag = usual | st.text("ab1 ,;|'\"[]{}=+-@#:/\\é猫😀", min_size=1, max_size=6).map(clean_tag).filter(bool)
stems = st.lists(st.text("abé#%1 ", max_size=4).map("x{}x".format), min_size=1, max_size=4, unique=True)


@st.composite
def box_sets(draw):
    classes = draw(st.lists(usual, min_size=2, max_size=4, unique=True))
    own = st.lists(st.sampled_from(classes), min_size=1, max_size=3)
    return Boxes(classes, {stem: draw(own) for stem in sorted(draw(stems), key="{}.".format)})


def tagged(tag, most=3):
    own = st.lists(tag, max_size=most, unique=True)
    return stems.flatmap(lambda names: st.fixed_dictionaries({f"{name}.jpg": own for name in names}))


def decisions(data, images, tag, most=3):
    """New tags for some images, and others to exclude. The first image always stays."""
    own = st.lists(tag, max_size=most, unique=True)
    fixes = data.draw(st.dictionaries(st.sampled_from(list(images)), own))
    excluded = data.draw(st.sets(st.sampled_from(list(images)))) - {next(iter(images))}
    return fixes, excluded, {file: own for file, own in (images | fixes).items() if file not in excluded}


def as_sets(images):
    return [(file, set(own)) for file, own in images.items()]


@pytest.mark.parametrize("writer", BOX_FORMATS)
@given(boxes=box_sets(), data=st.data())
def test_a_box_format_changes_only_in_the_boxes_that_were_fixed(writer, boxes, data):
    with scratch() as folder:
        collection = read(put(folder / "in", box_files(writer, boxes)), need_images=True)
        old = [tag for own in boxes.images.values() for tag in own]
        assert list(collection.tags) == [(tag,) for tag in old]
        assert all(collection.path(index).is_file() for index in range(len(old)))
        export(collection, folder / "same")
        assert contents(folder / "same") == contents(folder / "in")

        new = [data.draw(st.just(tag) | any_tag | st.none()) for tag in old]
        pairs = dict(zip(collection.items, new, strict=True))
        fixes = {item: [tag] for item, tag in pairs.items() if tag}
        export(collection, folder / "out", fixes, pairs.keys() - fixes.keys())
        expected = data_in(put(folder / "expected", box_files(writer, boxes.fixed(new))))
        assert data_in(folder / "out") == expected
        export(collection, None, fixes, pairs.keys() - fixes.keys(), in_place=True)
        assert {k: v for k, v in data_in(folder / "in").items() if not k.endswith(".bak")} == expected


def one_column(images):
    return ["tags"], [(file, [";".join(own)]) for file, own in images.items()]


def a_row_a_tag(images):
    return ["label"], [(file, [tag]) for file, own in images.items() for tag in own or [""]]


def a_column_a_tag(images):
    return AWKWARD, [(file, [int(tag in own) for tag in AWKWARD]) for file, own in images.items()]


@pytest.mark.parametrize("shape", [one_column, a_row_a_tag, a_column_a_tag])
@pytest.mark.parametrize("kind", TABLE_KINDS)
@settings(max_examples=20)
@given(images=tagged(usual), data=st.data())
def test_a_table_changes_only_in_the_tags_that_were_fixed(kind, shape, images, data):
    columns, cells = shape(images)
    rows = [[f"00{len(file)}", file, f'a "note",\non {file}', *own] for file, own in cells]
    source = table(kind, ["serial", "file", "note", *columns], rows)
    with scratch() as folder:
        collection = read(put(folder, {f"tags.{kind}": source}) / f"tags.{kind}")
        assert as_sets(tags(folder / f"tags.{kind}")) == as_sets(images)
        export(collection, out := folder / f"out.{kind}")
        assert out.read_bytes() == source

        fixes, excluded, expected = decisions(data, images, any_tag)
        export(collection, out, fixes, excluded)
        assert as_sets(tags(out)) == as_sets(expected)
        (header, *before), (new_header, *after) = table_rows(kind, source), table_rows(kind, out.read_bytes())
        assert new_header[: len(header)] == header
        assert {tuple(row[:3]) for row in after} == {tuple(row[:3]) for row in before if row[1] in expected}
        untouched = expected.keys() - fixes.keys()
        assert [row[: len(header)] for row in after if row[1] in untouched] == [
            row for row in before if row[1] in untouched
        ]


@pytest.mark.parametrize("kind", TABLE_KINDS)
@given(images=tagged(any_tag))
def test_a_plain_export_reads_back_as_the_same_tags(kind, images):
    with scratch() as folder:
        put(folder, {"in.json": [{"file": file, "tags": own} for file, own in images.items()]})
        export(read(folder / "in.json"), folder / f"out.{kind}", format="plain")
        assert tags(folder / f"out.{kind}") == images


@given(data=st.data(), names=stems, split=st.sampled_from(["", "train/"]))
def test_class_folders_change_only_in_the_images_that_were_fixed(data, names, split):
    def tree(classes):
        files = {f"{split}{tag}/{name}.png": names.index(name) for name, tag in classes.items() if tag}
        return files | {f"{split}ant/1.png": 98, f"{split}bee/1.png": 99, "README.txt": "kept"}

    folder_name = st.sampled_from(["ant", "01", "None", "sea lion", "Möwe", "猫"])
    old = {name: data.draw(folder_name) for name in names}
    new = {name: data.draw(folder_name | st.none()) for name in names}
    with scratch() as folder:
        collection = read(put(folder / "in", tree(old)))
        export(collection, folder / "same")
        assert contents(folder / "same") == contents(folder / "in")
        items = {f"{split}{old[name]}/{name}.png": new[name] for name in names}
        fixes = {item: [tag] for item, tag in items.items() if tag}
        expected = contents(put(folder / "expected", tree(new)))
        for to, options in (("copies", {}), ("links", {"link": True}), (None, {"in_place": True})):
            export(collection, to and folder / to, fixes, items.keys() - fixes.keys(), **options)
            assert contents(folder / (to or "in")) == expected


def _whole_coco(images):
    return {
        "images": [{"id": n, "file_name": file} for n, file in enumerate(images)],
        "annotations": [
            {"id": 10 * n + k, "image_id": n, "category_id": AWKWARD.index(tag)}
            for n, own in enumerate(images.values())
            for k, tag in enumerate(own)
        ],
        "categories": [{"id": n, "name": tag} for n, tag in enumerate(AWKWARD)],
    }


def _whole_label_studio(images):
    def annotations(own):
        return [{"result": [{"type": "choices", "from_name": "kind", "value": {"choices": own}}]}] * bool(own)

    return [{"data": {"image": file}, "annotations": annotations(own)} for file, own in images.items()]


def _whole_label_studio_min(images):
    return [
        {"image": file, "choice": {"choices": own} if len(own) > 1 else "".join(own), "annotator": 1}
        for file, own in images.items()
    ]


def _whole_cvat(images):
    def image(file, own):
        return f'<image name="{file}">{"".join(f"<tag label={quoteattr(tag)}/>" for tag in own)}</image>'

    return f"<annotations>{''.join(map(image, images, images.values()))}</annotations>"


@pytest.mark.parametrize("writer", [_whole_coco, _whole_label_studio, _whole_label_studio_min, _whole_cvat])
@given(images=tagged(usual), data=st.data())
def test_labels_on_whole_images_survive_the_annotation_formats(writer, images, data):
    name = "a.xml" if writer is _whole_cvat else "a.json"
    fixes, excluded, expected = decisions(data, images, any_tag)
    with scratch() as folder:
        assert tags(put(folder, {name: writer(images)}) / name) == images
        export(read(folder / name), folder / "out" / name, fixes, excluded)
        assert as_sets(tags(folder / "out" / name)) == as_sets(expected)


def sidecar(own):
    flat = "".join(f"<rdf:li><![CDATA[{tag.rpartition('|')[2]}]]></rdf:li>" for tag in own)
    paths = "".join(f"<rdf:li><![CDATA[{tag}]]></rdf:li>" for tag in own)
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
 xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="4"><dc:format>image/jpeg</dc:format>
<dc:subject><rdf:Bag>{flat}</rdf:Bag></dc:subject>
<lr:hierarchicalSubject><rdf:Bag>{paths}</rdf:Bag></lr:hierarchicalSubject>
</rdf:Description></rdf:RDF></x:xmpmeta>"""


paths = st.lists(st.sampled_from(["cat", "01", "AC/DC", "Möwe"]), min_size=1, max_size=3).map("|".join)


@given(images=tagged(paths), data=st.data(), habit=st.sampled_from(["", ".jpg"]))
def test_sidecars_change_only_in_the_keywords_that_were_fixed(images, data, habit):
    names = {file: f"{file.removesuffix('.jpg')}{habit}.xmp" for file in images}
    fixes, _, _ = decisions(data, images, paths | any_tag)
    with scratch() as folder:
        sidecars = contents(put(folder / "in", {names[file]: sidecar(own) for file, own in images.items()}))
        collection = read(put(folder / "in", dict.fromkeys(images, 0)))
        assert tags(folder / "in") == images
        export(collection, folder / "same")
        assert contents(folder / "same") == sidecars

        export(collection, folder / "out", fixes)
        written = contents(folder / "out")
        assert all(written[names[file]] == sidecars[names[file]] for file in images.keys() - fixes.keys())
        assert all(b'xmp:Rating="4"><dc:format>image/jpeg<' in data for data in written.values())
        read_back = tags(put(folder / "out", dict.fromkeys(images, 0)))
        assert dict(as_sets(read_back)) == dict(as_sets(images | fixes))

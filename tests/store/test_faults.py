"""A few seeded rounds of each fault. `benchmarks/faults.py` runs many more."""

import sys
from pathlib import Path

import pytest

if sys.platform != "linux":
    pytest.skip("these faults are made with Linux's calls", allow_module_level=True)

from tests.samples import open_pictures
from tests.store import faults
from tests.store.sites import Site


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, items=150, seed=0)


@pytest.mark.parametrize("class_folders", [False, True], ids=["table", "class folders"])
def test_every_acknowledged_decision_outlives_killed_servers_and_exports(tmp_path, class_folders):
    site = Site(tmp_path, items=150, seed=1, class_folders=class_folders)
    for _ in range(3):
        faults.kill_the_server(site)
        faults.kill_an_export(site)
    assert site.reviewer.acknowledged >= 3


def test_class_folders_hold_each_image_once_at_every_step_of_an_export_in_place(tmp_path, monkeypatch):
    site = Site(tmp_path, items=6, seed=0, class_folders=True)
    replace, steps = Path.replace, []

    def watched(path, target):
        moved = replace(path, target)
        steps.append(sorted(file.name for file in site.source.glob("[!.]*/*")))
        return moved

    with open_pictures(site.source) as project:
        project.rename_tags({"cat": "dog"})
        monkeypatch.setattr(Path, "replace", watched)
        project.export(in_place=True)
    assert steps and all(names == [f"{number}.png" for number in range(6)] for names in steps)
    assert len(list(site.source.glob("dog/*"))) == 4


def test_the_check_notices_a_lost_decision(site):
    with site.serving() as (_, http):
        earlier = site.log.read_bytes()
        site.reviewer.act(http)
    site.log.write_bytes(earlier)
    with pytest.raises(AssertionError, match="differs from what was acknowledged"):
        site.check()


@pytest.mark.parametrize(
    "fault",
    [faults.fill_the_disk, faults.damage_the_cache, faults.share_the_project, faults.meet_a_newer_version],
)
def test_nothing_is_lost_when_we(site, fault):
    fault(site)
    assert site.reviewer.acknowledged >= 1

import pytest

from relook.core.errors import RelookError
from relook.gaze import FEATURES, read_viewings

ITEMS = "observer,trial,item,left,top,width,height\na,1,0,0,0,10,10\na,1,1,10,0,10,10"


@pytest.fixture
def read(tmp_path):
    def read(*tables, **options):
        for number, text in enumerate(tables):
            (tmp_path / f"{number}.csv").write_text(text)
        return read_viewings(*(tmp_path / f"{number}.csv" for number in range(len(tables))), **options)

    return read


def test_fixations_follow_their_order_and_ids_match_with_or_without_a_decimal_point(read):
    (viewing,) = read("observer,trial,order,item\na,1.0,2,0.0\na,1.0,0,1.0\na,1.0,1,", ITEMS)
    assert (viewing.trial, viewing.fixation_items.tolist()) == ("1", [1, -1, 0])


def test_samples_give_the_time_viewed_outside_fixations(read):
    samples = "observer,trial,t_ms,x,y,valid\n" + "".join(
        f"a,1,{t},5,5,{int(t < 300)}\n" for t in range(0, 400, 50)
    )
    (viewing,) = read("observer,trial,start_ms,duration_ms,x,y\na,1,0,150,5,5", ITEMS, samples)
    assert viewing.features()[0, FEATURES.index("numOutsideFix")] == 100


@pytest.mark.parametrize(
    ("fixations", "message"),
    [
        ("observer,trial,duration_ms\na,1,200", "nothing tells which item"),
        ("observer,trial,item\nb,1,0", "no observer and trial in common"),
        ("observer,trial,item,duration_ms\na,1,0,-5", "row 2: a fixation cannot end"),
    ],
)
def test_tables_that_do_not_go_together_are_refused(read, fixations, message):
    with pytest.raises(RelookError, match=message):
        read(fixations, ITEMS)

from relook.study.demo import write_digits


def test_damaged_pictures_are_drawn_again_and_whole_ones_are_left(tmp_path):
    first, *_ = write_digits(tmp_path, 5)
    picture = tmp_path / first
    whole, drawn_at = picture.read_bytes(), picture.stat().st_mtime_ns
    write_digits(tmp_path, 5)
    assert picture.stat().st_mtime_ns == drawn_at
    picture.write_bytes(whole[:700] + bytes(100) + whole[800:])
    write_digits(tmp_path, 5)
    assert picture.read_bytes() == whole

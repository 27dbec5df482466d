import csv

import numpy as np
import soundfile
import soxr

from tests.speech.voices import spoken


def test_every_clip_gets_a_row_and_a_broken_one_a_line_and_a_failing_status(cli, tmp_path):
    (tmp_path / "tags.txt").write_text("dining_table\ntvmonitor\nflour\nflower\n")
    (tmp_path / "aliases.csv").write_text("tag,alias\nTVMonitor,television\n")
    stereo = np.tile(soxr.resample(spoken("dining table"), 16000, 44100)[:, None], 2)
    soundfile.write(tmp_path / "table.ogg", stereo, 44100)
    soundfile.write(tmp_path / "tv.flac", spoken("television"), 16000)
    soundfile.write(tmp_path / "flower.wav", spoken("flower"), 16000)
    soundfile.write(tmp_path / "silent.wav", np.zeros(8000), 8000)
    (tmp_path / "broken.wav").write_bytes(b"RIFF")
    clips = ["table.ogg", "broken.wav", "tv.flac", "flower.wav", "silent.wav", "absent.wav"]

    options = ["--vocabulary", "tags.txt", "--aliases", "aliases.csv"]
    result = cli("hear", *clips, *options, cwd=tmp_path, check=False)

    header, *rows = csv.reader(result.stdout.splitlines())
    assert header == ["file", "tag", "confidence"]
    assert [row[0] for row in rows] == clips
    assert [row[1] for row in rows] == ["dining_table", "", "tvmonitor", "", "", ""]
    assert float(rows[0][2]) > 0.8
    assert result.stderr.splitlines() == [
        "broken.wav is empty, broken or not audio. Use a WAV, FLAC or Ogg file.",
        'flower.wav: could be "flour" or "flower".',
        "silent.wav: silent.",
        "absent.wav: No such file or directory.",
    ]
    assert result.returncode == 1
    assert (
        cli("hear", "silent.wav", *options, cwd=tmp_path).stdout == "file,tag,confidence\nsilent.wav,,0.000\n"
    )

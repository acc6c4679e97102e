import io

import numpy as np
import pytest
import soundfile
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ubss_core import InputError, files

MATRIX = [[0.5, -0.25, 1.0], [0.125, 2.0, -0.75]]
FORMS = {
    "csv": "0.5,-0.25,1\n0.125,2,-0.75\n",
    "windows": "\ufeff0.5,-0.25,1\r\n\r\n0.125,2,-0.75\r\n,,\r\n",
    "decimal commas": "0,5;-0,25;1\n0,125;2;-0,75",
    "quoted decimal commas": '"0,5","-0,25",1\n"0,125",2,"-0,75"',
    "copied cells": "0,5\t−0,25\t1\n0,125\t2\t−0,75",
    "spaces": "  5.0e-01 -2.5E-01  1\n .125  2. -0.75",
    "spaces and decimal commas": "0,5 -0,25 1\n0,125 2 -0,75",
    "title and labels": "Matrix 2027,,,\n,,,\n,Bass,Voice 1,Voice 2\nLeft,0.5,-0.25,1\nRight,0.125,2,-0.75",
    "title with a number": "Week,3\n0.5,-0.25,1\n0.125,2,-0.75\nMeasured by hand",
    "offset in the sheet": ",,,,\n,0.5,-0.25,1,\n,0.125,2,-0.75,",
    "pandas": ",0,1,2\n0,0.5,-0.25,1.0\n1,0.125,2.0,-0.75",
    "numbered channels": "Channel,a,b,c\n1,0.5,-0.25,1\n2,0.125,2,-0.75",
    "a total": "L,0.5,-0.25,1\nR,0.125,2,-0.75\nTotal,0.625,1.75,0.25",
    "comments": "# 2 by 3\n0.5, -0.25, 1\n0.125, 2, -0.75",
    "excel's hint": "sep=;\n0.5;-0.25;1\n0.125;2;-0.75",
    "matlab": "A = [0.5 -0.25 1; 0.125, 2, -0.75];",
    "matlab on lines": "A = [0.5 -0.25 ...\n 1  % left\n 0.125 2 -0.75]",
    "matlab's display": "A =\n\n    0.5000   -0.2500    1.0000\n    0.1250    2.0000   -0.7500\n",
    "no brackets": "0.5 -0.25 1; 0.125 2 -0.75",
    "numpy": "np.array([[0.5, -0.25, 1.],\n          [0.125, 2., -0.75]], dtype=np.float32)",
    "numpy's print": "[[ 0.5   -0.25   1.   ]\n [ 0.125  2.    -0.75 ]]",
}


@pytest.mark.parametrize("form", FORMS)
def test_a_matrix_reads_the_same_in_every_form(form):
    assert files.parse_matrix(FORMS[form].encode()).tolist() == MATRIX


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "No rows of numbers"),
        ("1,2,3\n4,5", "Row 2 .* 2 entries"),
        ("1,,3\n4,5,7", "Row 1, column 2 .* empty"),
        ("x,2,3\n4,5,7", "Row 1, column 1 .* 'x'"),
        ("x,2,y\n4,5,7\n1,0,1", "Row 1, column 1 .* 'x'"),
        ("1,2,3\n4,5,7\nnan,nan,nan", "Row 3"),
        ("#DIV/0!,2,3\n4,5,7\n1,0,1", "Row 1, column 1"),
        ("0,1,2\n0.5,1,0\n1,0.5,2", "headings or numbers"),
        ("[1 0; 0 1; 1 1]'", "transposed or scaled"),
        ("0.5 * [1 0 1; 0 1 1]", "transposed or scaled"),
        ("1.0e-03 *\n\n 1 0 1\n 0 1 1", "transposed or scaled"),
        ("1,2\n" * 10_000, "at most"),
        ("1,0,1\n0,1,1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_doubtful_matrix_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=message):
        files.parse_matrix(text)


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from([*'0125,;\t \n\r[]".-e%#|a', "0.5", "1e999", "1e-320", "\n1,2"])).map("".join)
    | st.text()
)
@example('a,b\n"')
def test_any_text_gives_a_matrix_or_a_message(text):
    try:
        matrix = files.parse_matrix(text)
    except InputError:
        return
    assert files.parse_matrix(files.format_matrix(matrix)).tolist() == matrix.tolist()


def encoded(speech, extension, subtype=None):
    file = io.BytesIO()
    soundfile.write(file, speech.mixtures[:2].T, 16_000, subtype, format=extension)
    return file.getvalue()


KINDS = [("wav", s) for s in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32", "DOUBLE")]
KINDS += [(extension, None) for extension in ("flac", "mp3", "ogg", "aiff")]


@pytest.mark.parametrize("kind", KINDS)
def test_every_format_reads_whole_and_is_refused_when_cut_short(speech, kind):
    content = encoded(speech, *kind)
    samples, rate = files.read_recording([io.BytesIO(content)])
    assert rate == 16_000 and samples.shape == (2, 48_000)
    assert np.corrcoef(samples.ravel(), speech.mixtures[:2].ravel())[0, 1] > 0.95
    with pytest.raises(InputError, match="damaged"):
        files.read_audio(io.BytesIO(content[: len(content) * 2 // 3]))


def test_a_wav_from_a_pipe_has_no_length_yet_reads(speech):
    content = bytearray(encoded(speech, "wav"))
    content[4:8] = content[40:44] = b"\xff" * 4
    assert files.read_audio(io.BytesIO(content))[0].shape == (2, 48_000)


def test_a_file_past_the_limit_is_refused_from_its_header(speech):
    content = bytearray(encoded(speech, "flac"))
    content[22:26] = (16_000 * 3_600).to_bytes(4, "big")  # the length in STREAMINFO: an hour
    with pytest.raises(InputError, match="limit is 20 minutes"):
        files.read_audio(io.BytesIO(content))


def test_peaks_above_one_are_kept():
    assert files.read_audio(io.BytesIO(files.wav_bytes(np.array([0.5, -30, 7]), 8_000)))[0].tolist() == [
        [0.5, -30, 7]
    ]


def test_interrupted_output_leaves_nothing_and_keeps_what_was_there(tmp_path):
    (tmp_path / "old.txt").write_text("old")
    for target in tmp_path / "old.txt", tmp_path / "new" / "new.txt":
        with pytest.raises(KeyboardInterrupt), files.new_file(target, overwrite=True) as scratch:
            scratch.write_text("half")
            raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.txt", "old")]

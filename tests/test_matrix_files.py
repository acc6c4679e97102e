from contextlib import suppress

import numpy as np
import pytest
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
    "fractions": "1/2,-1/4,1\n1/8,2,-3/4",
    "numbered headings": "Source\t1\t2\t3\nCh 1\t0.5\t-0.25\t1\nCh 2\t0.125\t2\t-0.75",
    "numbered rows": "Mic no\tS1\tS2\tS3\n1\t0.5\t-0.25\t1\n2\t0.125\t2\t-0.75",
    "both numbered": "Mic/source;1;2;3\n1;0,5;-0,25;1\n2;0,125;2;-0,75",
    "a printed frame": "       a     b     c\n0  0.500 -0.25  1.00\n1  0.125  2.00 -0.75",
    "a printed frame with no names": "       0     1     2\n0  0.500 -0.25  1.00\n1  0.125  2.00 -0.75",
    "labels of two words": "Left mic 0.5 -0.25 1\nRight mic 0.125 2 -0.75",
    "markdown": "| | a | b | c |\n|---|---|---|---|\n| L | 0.5 | -0.25 | 1 |\n| R | 0.125 | 2 | -0.75 |",
    "a column of totals": "a,b,c,Total\n0.5,-0.25,1,1.25\n0.125,2,-0.75,1.375",
    "a title with commas": "Lab three, take two, final\n0.5 -0.25 1\n0.125 2 -0.75",
    "a long title": "Mixing matrix, lab three, take two, final, checked\n0.5,-0.25,1\n0.125,2,-0.75",
    "a title over labels": "Mixing matrix, take two\nL,0.5,-0.25,1\nR,0.125,2,-0.75",
    "notes on the right": "a,b,c,Side\n0.5,-0.25,1,Left\n0.125,2,-0.75,Right",
    "fenced": "```csv\n0.5,-0.25,1\n0.125,2,-0.75\n```",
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


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_matrix_reads_the_same_in_every_encoding(encoding):
    text = "Côté\tFlûte\tVoix\tBasse\r\nÀ gauche\t0,5\t-0,25\t1\r\nÀ droite\t0,125\t2\t-0,75\r\n"
    assert files.parse_matrix(text.encode(encoding)).tolist() == MATRIX


@pytest.mark.parametrize(
    ("text", "matrix"),
    [
        ("1,2,3\n4,5,7", [[1, 2, 3], [4, 5, 7]]),
        ("Bass,Voice,Drums\n0,0.5,1\n1,0.5,0", [[0, 0.5, 1], [1, 0.5, 0]]),
        ("1.0,0.5,0.2\n2.0,0.3,0.9", [[1, 0.5, 0.2], [2, 0.3, 0.9]]),
        ("[1 0.5 0.2; 2 0.3 0.9]", [[1, 0.5, 0.2], [2, 0.3, 0.9]]),
    ],
)
def test_numbers_that_happen_to_count_are_kept(text, matrix):
    assert files.parse_matrix(text).tolist() == matrix


@given(
    st.integers(0, 2**31),
    st.sampled_from([",", ";", "\t", " | "]),
    st.sampled_from(["", "Mic {}", "{}"]),
    st.sampled_from(["", "S{}", "{}"]),
    st.sampled_from(["", "My matrix\n\n"]),
)
@settings(max_examples=300)
def test_labels_never_change_the_matrix(seed, mark, row_label, heading, title):
    rng = np.random.default_rng(seed)
    matrix = rng.standard_normal(rng.integers(2, 6, size=2))
    table = [list(map(repr, row)) for row in matrix.tolist()]
    if row_label:
        table = [[row_label.format(r), *row] for r, row in enumerate(table, 1)]
    if heading:
        corner = [""] if row_label else []
        table.insert(0, corner + [heading.format(c + 1) for c in range(matrix.shape[1])])
    text = title + "\n".join(map(mark.join, table))
    if (row_label, heading) in (("{}", ""), ("", "{}")):  # nothing but their values sets them apart
        with pytest.raises(InputError, match="headings or numbers"):
            files.parse_matrix(text)
    else:
        assert files.parse_matrix(text).tolist() == matrix.tolist()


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
        ("[[0.9, 0.6], [0.3, 0.7, [0.5, 0.1]]", "pair up"),
        ("[0.9, 0.6], [0.3, 0.7], [0.5, 0.1]]", "pair up"),
        ("[0.9 0.6; 0.3 0.7; %0.5 0.1]", "pair up"),
        ('"L;0,9;0,6\nR;0,3;0,7\nC;0,5;0,1', "pair up"),
        ("[" * 19_000, "No rows of numbers"),
        ("1,2\n" * 10_000, "at most"),
        (b"PK\3\4\x14\0\0\0", "plain text"),
        ("Ch 1\t0.9\t\t\t0.4\nCh 2\t0.3\t0.8\t0.6\t-0.2\nCh 3\t0.1\t0.5\t-0.7\t0.9", "Row 1, column 2"),
        ("Ch 1,0.9,0.2\nCh 2,0.3,0.8\nCh 3,,", "Row 3, column 1 .* empty"),
        ("a,b,c\n0.9,0.2,\n0.3,0.8,", "Row 1, column 3 .* empty"),
        ("sqrt(2),0.6,0.2\ncos(1),0.7,0.9", "Row 1, column 1 .* 'sqrt"),
        ("50%,0.6,0.2\n30%,0.7,0.9", "Row 1, column 1 .* '50%'"),
        ("1+2j,0.6,0.2\n3j,0.7,0.9", "Row 1, column 1 .* real"),
        ("1/0,0.6,0.2\n1,0.7,0.9", "Row 1, column 1"),
        ("Kanal,a,b\n1,0.5,0.2\n2,0.3,0.8", "first column, 1, 2, may be"),
        ("Mic,a,b\n3,0.5,0.2\n7,0.3,0.8", "first column, 3, 7, may be"),
        ("Ch 1 0.5 0.2\nCh 2 0.3 0.8", "first column, 1, 2, may be"),
        ("a b c\n0 0.9 0.6 0.2\n1 0.3 0.7 0.9", "first column, 0, 1, may be"),
        ("Quelle,1,2,3\nL,0.5,1,0\nR,1,0.5,2", "first row, 1, 2, 3, may be"),
    ],
)
def test_a_doubtful_matrix_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=message):
        files.parse_matrix(text)


@settings(max_examples=1000)
@given(
    st.lists(
        st.sampled_from([*'0125,;\t \n\r[]".-e%#|a', "0.5", "1e999", "1e-320", "mic", "total", "/", "\n1,2"])
    ).map("".join)
    | st.text()
)
@example('a,b\n"')
def test_any_text_gives_a_matrix_or_a_message(text):
    try:
        matrix = files.parse_matrix(text)
    except InputError:
        return
    assert files.parse_matrix(files.format_matrix(matrix)).tolist() == matrix.tolist()


@settings(max_examples=500)
@given(
    st.sampled_from(
        [
            "np.array([[0.9, 0.6, 0.2],\n [0.3, 0.7, -0.9],\n [0.5, 0.1, 0.4]])",
            "[0.9 0.6 0.2; 0.3 0.7 -0.9; 0.5 0.1 0.4]",
            "0.9,0.6,0.2\n0.3,0.7,-0.9\n0.5,0.1,0.4",
            "Mic;a;b;c\nL;0,9;0,6;0,2\nR;0,3;0,7;-0,9\nC;0,5;0,1;0,4",
        ]
    ),
    st.integers(0, 70),
    st.sampled_from(["", *'19,; \n[]()".-ex']),
    st.booleans(),
)
def test_one_slip_of_the_finger_never_loses_a_row_or_a_column(text, place, typed, over):
    with suppress(InputError):
        assert files.parse_matrix(text[:place] + typed + text[place + over :]).shape == (3, 3)

import datetime
import gzip
import io
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file

import core
from core import InputError
from core.data.reading import describe, open_table
from tests.reading.tables import (
    BODY,
    CLEAN,
    NAMES,
    ROWS,
    SPECIES,
    X,
    as_file,
    assert_is_clean_table,
    labels_of,
    noted,
    npz,
    read,
    workbook,
)

ARFF = (
    "% Fish\n@RELATION fish\n@attribute length integer\n@attribute 'weight'\tREAL\n"
    "@attribute colour {red, 'dark blue'}\n@attribute species {pike,perch}\n\n@data\n"
) + BODY.replace("dark blue", "'dark blue'")
FRAME = pd.DataFrame(ROWS, columns=NAMES)
FILES = {
    "csv": CLEAN.encode(),
    "xlsx": workbook(fish=[NAMES, *ROWS]),
    "parquet": FRAME.to_parquet(),
    "arff": ARFF.encode(),
    "npz": npz(X=X, y=SPECIES),
}
LIBSVM = b"# two rows\n+1 1:0.5 3:2 # first\n\n-1 2:1.5\n"


@pytest.mark.parametrize("kind", FILES)
def test_the_content_decides_the_format(kind, tmp_path):
    path = tmp_path / "fish.data"
    path.write_bytes(FILES[kind])
    data = core.read_table(path)
    assert_is_clean_table(data)
    assert data.name == "fish.data"


def test_a_file_object_can_be_text_and_be_read_twice():
    file = io.StringIO(CLEAN)
    assert_is_clean_table(core.read_table(file))
    assert_is_clean_table(core.read_table(file))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(encoding):
    data = read("Größe °C;y\n£1,5;café\n€2,5;crème\n".encode(encoding))
    assert (data.feature_names, data.class_names) == (["Größe °C"], ["café", "crème"])
    assert noted(data, "save the file as UTF-8") == (encoding == "cp1252")


def test_sheets():
    pets = [["x", "pet"], [1.5, "cat"], [2.5, "dog"]]
    content = workbook(notes=[["About"], ["Made in 2024"]], fish=[NAMES, *ROWS], pets=pets, no=[])
    table = open_table(as_file(content))
    assert (table.sheets, table.sheet) == (["notes", "fish", "pets", "no"], "fish")
    assert read(content, sheet="pets").class_names == ["cat", "dog"]
    assert read(content, sheet=2).class_names == ["cat", "dog"]
    for sheet, cause in [("birds", "no sheet “birds”"), ("no", "empty"), ("notes", "one column")]:
        with pytest.raises(InputError, match=cause):
            read(content, sheet=sheet)


def test_workbook_cells():
    day = datetime.date(2024, 1, 31)
    rows = [["x", "day", "y"], [1.5, day, 1], ["#DIV/0!", day.replace(day=1)], [4, day, 2]]
    data = read(workbook(lambda book: book["a"].merge_cells("C3:C4"), a=[[], *rows]))
    np.testing.assert_array_equal(data.X, [[1.5], [np.nan], [4]])
    assert labels_of(data) == ["1", "1", "2"]
    assert list(data.table.index) == [3, 4, 5]


def test_parquet_types():
    frame = pd.DataFrame(
        {
            "count": pd.array([1, None, 5, 2], dtype="Int64"),
            "flag": pd.array([True, False, None, True], dtype="boolean"),
            "when": pd.date_range("2024-01-01", periods=4, tz="UTC"),
            "tags": [[1], [], [2], [3]],
            "nothing": [None] * 4,
            "label": pd.Categorical(["b", "a", "b", None]),
        }
    )
    data = read(frame.to_parquet())
    assert data.feature_names == ["count", "flag=(missing)", "flag=False", "flag=True"]
    np.testing.assert_array_equal(data.X, [[1, 0, 0, 1], [np.nan, 0, 1, 0], [5, 1, 0, 0]])
    assert noted(data, "“tags”")
    assert noted(data, "“when”", "dates")


def test_arff_declarations():
    data = read(
        "@relation r\n@attribute n {1,2}\n@attribute d date 'yyyy-MM-dd'\n@attribute x numeric\n"
        "@attribute y {a,b,NA}\n@data\n1,2024-01-01,?,a\n% remark\n{0 2, 1 2024-01-02, 3 b}\n"
        "1,2024-01-02,3,NA\n"
    )
    assert data.feature_names[:2] == ["n=1", "n=2"]
    np.testing.assert_array_equal(data.table["x"], [np.nan, 0, 3])
    assert list(data.table.index) == [7, 9, 10]


def test_libsvm():
    data = read(LIBSVM)
    assert data.X.tolist() == [[0.5, 0, 2], [0, 1.5, 0]]
    assert labels_of(data) == ["+1", "-1"]
    assert list(data.table.index) == [2, 4]


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_as_scikit_learn_writes_it(zero_based):
    file = io.BytesIO()
    dump_svmlight_file(np.array(X), np.arange(24) % 2, file, zero_based=zero_based)
    np.testing.assert_allclose(core.read_table(file).X, X, rtol=1e-15)


def test_npz_with_names():
    data = read(npz(X=[[1.5], [2.5]], y=[1, 0], feature_names=["a"], class_names=["no", "yes"]))
    assert (data.feature_names, labels_of(data)) == (["a"], ["yes", "no"])


def test_npz_is_never_unpickled(tmp_path):
    class Marker:
        def __reduce__(self):
            return open, (tmp_path / "unpickled", "w")

    with pytest.raises(InputError, match="pickled"):
        read(npz(X=[[1.5], [2.5]], y=np.array([Marker(), Marker()])))
    assert not (tmp_path / "unpickled").exists()


REFUSED = [
    (b"", "empty"),
    (b"\xef\xbb\xbf \r\n", "empty"),
    (np.random.default_rng(0).bytes(2000), "binary"),
    (b"%PDF-1.7", "PDF"),
    (b"\x89PNG\r\n", "image"),
    (gzip.compress(b"a,b"), "compressed"),
    (pickle.dumps([1]), "pickle"),
    (b"<!DOCTYPE html><html>", "web page"),
    (b'[{"a": 1, "b": 2}]', "JSON"),
    (npz(a=[1]), "X and y"),
    (npz(X=[[1], [2]], y=[1, 2, 3]), "one label for each row"),
    (FILES["xlsx"][:-100], "cut off"),
    (FILES["parquet"][:-100], "cut off"),
    (FILES["npz"][:-100], "cut off"),
    (FILES["arff"][:-9], "Line 32"),
    (LIBSVM + b"+1 2:", "cut off"),
]


@pytest.mark.parametrize(("content", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_other_files_are_refused_by_name(content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_what_is_no_file_is_refused(tmp_path):
    for source in (tmp_path / "absent.csv", tmp_path, FRAME, None):
        with pytest.raises(InputError, match="path"):
            core.read_table(source)


@given(
    content=st.sampled_from([*FILES.values(), LIBSVM]),
    at=st.floats(0, 1),
    removed=st.sampled_from([0, 1, 9, 10**6]),
    added=st.binary(max_size=3) | st.text(',;"\n #:1', max_size=4).map(str.encode),
)
def test_damage_gives_a_dataset_or_an_input_error(content, at, removed, added):
    start = int(at * len(content))
    damaged = content[:start] + added + content[start + removed :]
    try:
        assert len(describe(open_table(as_file(damaged)))) > 1
        data = read(damaged)
    except InputError:
        return
    assert len(data.table) == len(data.X)

"""The `>>>` examples in the README and the manual give what they show."""

import doctest
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
DOCS = [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "doc",
    [doc for doc in DOCS if ">>>" in doc.read_text(encoding="utf-8")],
    ids=lambda doc: doc.name,
)
def test_examples(doc, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # examples may write files
    text = re.sub(r"(?m)^ *```.*$", "", doc.read_text(encoding="utf-8"))  # a fence ends an output
    # In a checkout the library is `core`, and one process must not load it under both names.
    text = text.replace("from descentlab import core", "import core")
    text = text.replace("descentlab.core", "core")
    examples = doctest.DocTestParser().get_doctest(text, {}, doc.name, str(doc), 0)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    results = doctest.DocTestRunner(optionflags=flags).run(examples)
    assert results.attempted > 0
    assert results.failed == 0

"""Runs the samples of the manual. Each block sees those before it on its page."""

import re
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (DOCS / page).read_text(), re.M | re.S)


@pytest.mark.parametrize("page", ["../README.md", "python.md", "testing.md"])
def test_the_samples_run(page, tmp_path, monkeypatch, cukiln_device):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CUKILN_DEVICE", "cpu")
    for source in blocks("guide.md", "cuda"):
        Path(source.split()[1]).write_text(source)
    samples, names = blocks(page, "python"), {}
    assert samples
    for sample in samples:
        exec(compile(sample, page, "exec"), names)
    for name, value in list(names.items()):
        if name.startswith("test_"):
            value(cukiln_device)

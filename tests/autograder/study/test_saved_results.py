"""A lesson that is run without its data displays its saved outputs, and no progress bar remains."""

import nbformat
from nbclient import NotebookClient

from autograder.paths import NOTEBOOKS


def test_the_case_study_keeps_its_outputs_without_data_and_a_bar_leaves_none(tmp_path, monkeypatch):
    monkeypatch.setenv("RISKCLUST_DATA", str(tmp_path))
    monkeypatch.delenv("TQDM_DISABLE", raising=False)
    saved, run = (nbformat.read(NOTEBOOKS / "12_case_study.ipynb", 4) for _ in range(2))
    slow = "import riskclust.progress as p; p.DELAY_SECONDS = 0; rc.elbow([1, 2, 4, 8]);"
    retry = 'with or_saved_results("12_case_study"):\n    policies = None'
    after_retry = next(cell.source for cell in saved.cells if "glimpse =" in cell.source)
    run.cells += map(nbformat.v4.new_code_cell, [slow, retry, after_retry])
    NotebookClient(run, allow_errors=True, resources={"metadata": {"path": tmp_path}}).execute()

    for before, after in zip(saved.cells, run.cells, strict=False):
        if "real-data" in before.metadata.get("tags", []):
            assert "beMTPL97.rda is not in" in after.outputs[0].text
        elif before.source.startswith("practice("):
            assert "application/vnd.jupyter.widget-view+json" in after.outputs[0].data
        elif before.cell_type == "code":
            assert [x.data for x in after.outputs] == [x.data for x in before.outputs]
    assert [x.get("data") for x in run.cells[-3].outputs] == [{}]
    assert run.cells[-1].outputs[0].ename == "AttributeError"  # it ran, on the "data" that came

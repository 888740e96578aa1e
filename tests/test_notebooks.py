"""To renew the outputs:

jupyter nbconvert --execute --inplace --ExecutePreprocessor.record_timing=False notebooks/*.ipynb
"""

import re
from pathlib import Path

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
MAX_BYTES = 400_000
each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def execute(notebook, folder):
    # With no folder of kernels to search, "python3" is ipykernel in the running Python.
    manager = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, km=manager, timeout=600, resources={"metadata": {"path": folder}})
    return client.execute(cleanup_kc=True)


def notebook_of(*sources):
    return nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def complaints(notebook):
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    return [output for output in outputs if output.output_type == "error" or output.get("name") == "stderr"]


def printed(notebook):
    """Without the reason for a proof, which may change while the story stays true."""
    outputs = [output for cell in code_cells(notebook) for output in cell.outputs]
    marked_down = "".join(output.get("data", {}).get("text/markdown", "") for output in outputs)
    text = "".join(output.get("text", "") for output in outputs)
    return re.sub("proved: .*", "proved", text), re.findall(r"\*\*(?:proved|refuted|undefined)\*\*", marked_down)


def test_there_are_three():
    assert len(NOTEBOOKS) == 3


@each_notebook
def test_it_runs_and_prints_what_was_committed(path, tmp_path):
    fresh = execute(nbformat.read(path, as_version=4), tmp_path)
    assert not complaints(fresh)
    assert printed(fresh) == printed(nbformat.read(path, as_version=4))


@each_notebook
def test_it_reads_without_running(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert all(cell.outputs for cell in cells)
    assert not complaints(notebook)


@each_notebook
def test_it_is_small_and_holds_no_paths_or_times(path):
    assert path.stat().st_size < MAX_BYTES
    assert not re.search(r'[\s">(](/[\w.-]+){3,}|\d{4}-\d\d-\d\dT', path.read_text(encoding="utf-8"))


def test_a_failing_cell_is_noticed(tmp_path):
    with pytest.raises(CellExecutionError, match="ZeroDivisionError"):
        execute(notebook_of("1 / 0"), tmp_path)


def test_one_derived_formula_displays_as_written_and_others_are_left_alone(tmp_path):
    sources = "from etd_sym import derive\nbeta = derive('beta')['beta']\nbeta", "1 / beta"
    beta, other = (cell.outputs[0].data["text/latex"] for cell in execute(notebook_of(*sources), tmp_path).cells)
    assert r"{1 - \gamma \lambda}" in beta
    assert r"- \gamma lam + 1" in other

"""Run the notebooks, and save them with their outputs. `make notebook-outputs` calls this."""

from pathlib import Path

import nbclient
import nbformat

NO_PROGRESS = "from farkle_sim.core.runtime.progress import hide_progress; hide_progress()"


def executed(path: Path, afterwards: str = "") -> nbformat.NotebookNode:
    """Without what differs from one run to the next: bars, timings and the line on compiling."""
    notebook = nbformat.read(path, 4)
    own = notebook.cells
    first, last = map(nbformat.v4.new_code_cell, (NO_PROGRESS, afterwards))
    notebook.cells = [first, *own, last]
    nbclient.execute(notebook, record_timing=False)
    notebook.cells = own
    for number, cell in enumerate((cell for cell in own if cell.cell_type == "code"), 1):
        cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
        for counted in (cell, *(output for output in cell.outputs if "execution_count" in output)):
            counted.execution_count = number
    return notebook


if __name__ == "__main__":
    for file in sorted(Path(__file__).parent.glob("*.ipynb")):
        nbformat.write(executed(file), file)

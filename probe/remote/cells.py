"""Reads the code cells of a notebook file, and names them so that people can find them.

A place in a notebook reads `book.ipynb In[4]:2`: the cell's name, then the line as the editor
counts it. Nothing here needs IPython.
"""

import collections
import json
import os
from typing import Any, Dict, List, NamedTuple, Optional

from ..errors import ProbeError


class Cell(NamedTuple):
    name: str
    source: str
    tags: List[str]


def read_cells(path: str) -> List[Cell]:
    """The cells that hold code, from the top. Raises ProbeError unless it is a Python notebook."""
    with open(path, "rb") as file:
        try:
            notebook = json.load(file)
            language = _language(notebook.get("metadata") or {})
            cells = _code_cells(notebook, os.path.basename(path))
        except (ValueError, LookupError, TypeError, AttributeError):
            raise ProbeError(f"{path} is not a Jupyter notebook") from None
    if "python" not in language.lower():
        raise ProbeError(f"{path} is a notebook in {language}, and probe runs only Python")
    return cells


def _language(metadata: Dict[str, Any]) -> str:
    of_kernel = (metadata.get("kernelspec") or {}).get("language")
    return str(of_kernel or (metadata.get("language_info") or {}).get("name") or "python")


def _code_cells(notebook: Dict[str, Any], file_name: str) -> List[Cell]:
    if "worksheets" in notebook:  # Format 3, which Jupyter still opens.
        every = [cell for sheet in notebook["worksheets"] for cell in sheet["cells"]]
        source_key, count_key = "input", "prompt_number"
    else:
        every, source_key, count_key = notebook["cells"], "source", "execution_count"
    by_position = {
        position: cell
        for position, cell in enumerate(every, 1)
        if cell["cell_type"] == "code" and "".join(cell[source_key]).strip()
    }
    labels = _labels({position: cell.get(count_key) for position, cell in by_position.items()})
    return [
        Cell(
            f"{file_name} {labels[position]}",
            "".join(cell[source_key]).replace("\r\n", "\n"),
            list((cell.get("metadata") or {}).get("tags") or ()),
        )
        for position, cell in by_position.items()
    ]


def _labels(saved_counts: Dict[int, Optional[int]]) -> Dict[int, str]:
    """Each cell's label, by its position among all cells.

    The label is the number that Jupyter shows beside the cell: the saved one or, in a cleared
    notebook, the one that "Run All" gives it. A cell with no number of its own goes by position.
    """
    if not any(saved_counts.values()):
        return {position: f"In[{count}]" for count, position in enumerate(saved_counts, 1)}
    uses = collections.Counter(saved_counts.values())
    return {
        position: f"In[{count}]" if count and uses[count] == 1 else f"cell {position}"
        for position, count in saved_counts.items()
    }

"""Runs a chapter's Python in the reader's interpreter: a line of JSON in, a line of JSON out.

It is started as a script, perhaps on Python 3.7 and with nothing of ours installed.
"""

import contextlib
import io
import json
import os
import sys
import traceback
import warnings
from typing import Any, Dict, List


def _take_figures() -> List[str]:
    pyplot: Any = sys.modules.get("matplotlib.pyplot")
    drawings = []
    for number in pyplot.get_fignums() if pyplot else ():
        drawing = io.StringIO()
        pyplot.figure(number).savefig(drawing, format="svg", bbox_inches="tight")
        pyplot.close(number)
        drawings.append(drawing.getvalue())
    return drawings


def _execute(request: Dict[str, Any], namespace: Dict[str, Any]) -> Dict[str, Any]:
    reply: Dict[str, Any] = {}
    output = io.StringIO()
    try:
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            exec(compile(request["code"], request["file"], "exec"), namespace)
            reply["figures"] = _take_figures()
            reply["untrue"] = [claim for claim in request["holds"] if not eval(claim, namespace)]
    except Exception as error:
        reply["error"] = traceback.format_exception_only(type(error), error)[-1].strip()
        if isinstance(error, ModuleNotFoundError):
            reply["missing"] = (error.name or "").partition(".")[0]
    return {**reply, "output": output.getvalue()}


def main() -> None:
    sys.path[0] = os.getcwd()
    if sys.version_info >= (3, 10):  # The oldest that `import probe` supports.
        sys.path[1:1] = sys.argv[1:]
    # Workers and compiled code write to descriptor 1 directly, which would garble the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    warnings.filterwarnings("ignore", ".*(non-interactive|non-GUI backend)")  # From plt.show().
    shared = {"__name__": "__main__"}
    for line in sys.stdin:
        request = json.loads(line)
        namespace = {"__name__": "__main__"} if request["alone"] else shared
        print(json.dumps(_execute(request, namespace)), file=replies, flush=True)


if __name__ == "__main__":
    main()

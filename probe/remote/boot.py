"""Entry point in a probed interpreter: `python boot.py MODULE [ARGS...]`.

MODULE is relative to the `probe` package, such as `remote.runner`; its `main(ARGS)` is called.
"""

import importlib
import os
import sys

HERE = os.path.dirname(os.path.realpath(__file__))


def package_name(user_folder: str) -> str:
    """Use `probe` if it means this package here, so that code that imports it shares our hooks."""
    from importlib.machinery import PathFinder

    spec = PathFinder.find_spec("probe", [user_folder, *sys.path])
    if (
        spec
        and spec.origin
        and os.path.dirname(os.path.realpath(spec.origin)) == os.path.dirname(HERE)
    ):
        # It may be found only in the user's folder, which joins `sys.path` when their code starts.
        sys.path.insert(0, user_folder)
        importlib.import_module("probe")
        del sys.path[0]
        return "probe"
    sys.path.append(os.path.join(HERE, "alias"))
    return "_split_probe"


def main() -> None:
    if os.path.realpath(sys.path[0]) == HERE:
        del sys.path[0]
    # The folder that the user's code will import from first may hold a `probe` of their own.
    user_folder = os.environ.pop("SPLIT_PROBE_USER_FOLDER", HERE)
    importlib.import_module(package_name(user_folder) + "." + sys.argv[1]).main(sys.argv[2:])


if __name__ == "__main__":
    main()

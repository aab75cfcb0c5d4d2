"""Statements, links, and what `probe source` prints."""

import base64
import hashlib
import json
import re
import subprocess
import sys

import pytest
import sklearn
from installed import needs_sklearn
from platforms import windows_lacks
from rich.console import Console

from probe.errors import ProbeError
from probe.output.highlight import highlighted
from probe.source.installed import codebase_on
from probe.source.links import link_to
from probe.source.statements import PatternMissed, pick
from probe.source.views.definition import code_listing, describe, numbered_lines

LOOP = '''
    def search(cv):
        """Summary.

        Mentions only_in_prose.
        """
        # only_in_comment
        for train, test in cv.split(
            X, "#y",  # only_in_comment
        ):
            fit(train)
        else:
            done()
'''


@pytest.fixture
def loop(package):
    return package({"a.py": LOOP}).find("search")


@pytest.mark.parametrize(
    ("patterns", "spans"),
    [
        (["cv.split(X, '#y')"], [(7, 12)]),
        (["fit("], [(10, 10)]),
        (["cv.split", "fit("], [(7, 12)]),
        (["absent", "done()", "fit("], [(10, 10), (12, 12)]),
        (["else:"], [(11, 12)]),
    ],
)
def test_picking_statements(loop, patterns, spans):
    assert [(excerpt.first, excerpt.last) for excerpt in pick(loop, *patterns)] == spans


@pytest.mark.parametrize("pattern", ["only_in_prose", "only_in_comment", "cv.spl.t"])
def test_a_pattern_that_misses_is_an_error(loop, pattern):
    with pytest.raises(PatternMissed, match=r"sklearn\.a\.search"):
        pick(loop, pattern)


def test_an_empty_pattern_is_refused(loop):
    with pytest.raises(ProbeError, match="empty"):
        pick(loop, " ")


def test_docstrings_fold_and_numbers_stay_true(loop):
    folded = code_listing(loop.excerpt).plain.splitlines()
    assert folded[1:3] == [' 2      """Summary. [+3 lines]"""', " 6      # only_in_comment"]
    shown = [line for _, line in numbered_lines(loop.excerpt, docstrings=True)]
    assert shown == loop.excerpt.text.splitlines()


def test_folding_hides_no_code(package):
    definition = package({"a.py": 'def f():\n    """a\n    b"""; act()'}).find("f")
    assert "act()" in code_listing(definition.excerpt).plain


def test_colour_changes_no_text(installed):
    excerpt = installed.find("BaseSearchCV.fit").excerpt
    coloured, plain = code_listing(excerpt), code_listing(excerpt, colour=False)
    assert coloured.plain == plain.plain


def test_highlighting_tells_code_from_strings_and_comments():
    lines = ["def f():  # it's", r'''    return X.sum("#\"if"), len("""a''', 'for""")']
    text = highlighted([(f"{number} ", line) for number, line in enumerate(lines, 1)])
    assert text.plain == "\n".join(f"{number} {line}" for number, line in enumerate(lines, 1))

    def style(piece):
        return text.get_style_at_offset(Console(), text.plain.index(piece))

    assert style("def") == style("return") != style("X.sum")
    assert style('if"') == style('for"') != style("return")
    assert style("# it's").dim and style("3 ").dim and not style('#\\"').dim


def test_highlighting_keeps_blank_lines_and_tabs():
    rows = [("1", ""), ("2", "\tx = 1"), ("3", "")]
    assert highlighted(rows).plain == "1\n2\tx = 1\n3"


@pytest.fixture
def release(tmp_path, write):
    """Lays out a scikit-learn as an installer would, and links to its one function."""

    def install(version, *, then=None):
        source, info = "def f():\n    pass\n", f"scikit_learn-{version}.dist-info"
        digest = base64.urlsafe_b64encode(hashlib.sha256(source.encode()).digest()).decode()
        record = f"sklearn/__init__.py,sha256={digest.rstrip('=')},{len(source)}\n"
        write(tmp_path, {"sklearn/__init__.py": source, f"{info}/RECORD": record})
        write(tmp_path, {name.replace("INFO", info): text for name, text in (then or {}).items()})
        return link_to(codebase_on([tmp_path]).find("f").excerpt)

    return install


@pytest.mark.parametrize("version", ["0.18", "1.5.2", "1.4.1.post1"])
def test_link_to_the_tag(release, version):
    blob = "https://github.com/scikit-learn/scikit-learn/blob"
    assert release(version).url == f"{blob}/{version}/sklearn/__init__.py#L1-L2"


FROM_FOLDER = json.dumps({"url": "file:///build", "dir_info": {}})


@pytest.mark.parametrize(
    ("version", "then", "reason"),
    [
        ("1.5.dev0", {}, "development build"),
        ("1.5.2+patched", {}, "development build"),
        ("1.5.2", {"INFO/direct_url.json": FROM_FOLDER}, "development build"),
        ("1.5.2", {"sklearn/__init__.py": "def f():\n    return\n"}, "edited"),
        ("1.5.2", {"INFO/RECORD": "sklearn/__init__.py,,\n"}, "no checksum"),
        ("1.5.2", {"INFO/RECORD": ""}, "not installed from a published release"),
    ],
)
def test_no_wrong_link(release, version, then, reason):
    link = release(version, then=then)
    assert link.url is None
    assert reason in link.why_not


def test_conda_packages_are_releases(release):
    assert release(
        "1.5.2", then={"INFO/direct_url.json": FROM_FOLDER, "INFO/INSTALLER": "conda"}
    ).url


def test_an_editable_checkout_is_read_and_not_linked(tmp_path, write):
    origin = {"url": (tmp_path / "my clone").as_uri(), "dir_info": {"editable": True}}
    write(tmp_path, {"my clone/sklearn/__init__.py": "def f(): pass"})
    write(tmp_path, {"site/scikit_learn-1.5.dev0.dist-info/direct_url.json": json.dumps(origin)})
    assert link_to(codebase_on([tmp_path / "site"]).find("f").excerpt).url is None


@windows_lacks("control characters in file names")
@pytest.mark.parametrize("colour", [False, True])
def test_escapes_and_markup_in_source_and_paths_stay_text(tmp_path, write, colour):
    site = tmp_path / "\x1b[31m[bold]"
    source = 'def f():\n    """\\x1b[2J\n    more"""\n    return "\x1b]0;title\x07 [red]"'
    write(site, {"sklearn/__init__.py": source})
    codebase = codebase_on([site])
    shown = describe(codebase, codebase.look_up("f"), colour=colour).plain
    assert shown.replace("\n", "").isprintable()
    for spelled_out in (r"\x1b[31m[bold]", r"\x1b[2J", r"\x1b]0;title\x07 [red]"):
        assert spelled_out in shown


def test_an_inherited_method_says_from_where(probe, installed):
    status, output, _ = probe("source", "GridSearchCV.fit")
    _, first, last = excerpt = installed.find("BaseSearchCV.fit").excerpt
    assert status == 0
    assert "GridSearchCV inherits it from BaseSearchCV." in output
    assert f"/blob/{sklearn.__version__}/{excerpt.module.path}#L{first}-L{last}\n" in output
    assert "Parameters\n" not in output
    assert "Parameters\n" in probe("source", "GridSearchCV.fit", "--doc")[1]
    assert "inherits" not in probe("source", "GridSearchCV._run_search")[1]


@pytest.mark.parametrize(("bases", "warned"), [("gone.Mixin, B", True), ("B, gone.Mixin", False)])
def test_an_unreadable_base_that_comes_first_is_named(package, bases, warned):
    codebase = package({"a.py": f"import gone\nclass B:\n def m(s): pass\nclass C({bases}): pass"})
    assert ("gone.Mixin comes first" in describe(codebase, codebase.look_up("C.m")).plain) == warned


def test_a_class_gets_an_outline(probe):
    own, inherited = probe("source", "GridSearchCV")[1].split("From BaseSearchCV")
    assert "class GridSearchCV(BaseSearchCV):" in own
    assert "def _run_search(self, evaluate_candidates" in own
    assert {"fit", "get_params"} < set(re.findall(r"\w+", inherited))
    assert "_run_search" not in inherited
    assert "ParameterGrid(" not in own
    assert "ParameterGrid(" in probe("source", "GridSearchCV", "--full")[1]


@needs_sklearn("1.3")
def test_a_stub_and_a_closure_are_called_that(probe):
    assert "stub for type checkers" in probe("source", "SVC.set_fit_request")[1]
    closure = probe("source", "evaluate_candidates")[1]
    assert "not a method" in closure
    assert "stub" not in closure


@pytest.mark.parametrize(
    "words", [["a b"], ["nothing_has_this_name"], ["KFold", "--match", "nothing holds this"]]
)
def test_misses_exit_with_2(probe, words):
    status, output, errors = probe("source", *words)
    assert (status, output) == (2, "")
    assert errors.startswith("probe: ")


def test_one_bad_environment_does_not_hide_another(probe, tmp_path):
    status, output, _ = probe("source", "clone", "--python", tmp_path, "--python", sys.executable)
    assert status == 2
    assert "not a Python environment" in output
    assert "def clone(" in output


def test_the_command_imports_nothing_heavy():
    code = (
        "import sys; from probe.cli import main; main(['source', 'KFold.split']);"
        "sys.exit(sorted({'numpy', 'sklearn', 'git'} & set(sys.modules)) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")

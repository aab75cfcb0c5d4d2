import contextlib
import shutil

import pytest

if not shutil.which("git"):  # The imports below need it.
    pytest.skip("git is not installed", allow_module_level=True)

from probe.source.history.repository import Repository
from probe.source.history.walk import Event, history_of

LOOP = """
    def search(cv, candidates):
        scores = []
        for candidate in candidates:
            folds = list(cv.split(X, y))
            scores.append(evaluate(candidate, folds, name="all"))
        return max(scores)
"""
FIXED = LOOP.replace("max(", "min(")


def changes(clone, symbol="search", patterns=()):
    with contextlib.closing(Repository(clone.folder)) as repository:
        return history_of(repository, symbol, label="the clone", patterns=patterns).changes


def story(clone, *args):
    return [(change.commit.subject, change.event) for change in changes(clone, *args)]


def edits(change):
    return [(row.mark, row.text.strip()) for row in change.rows if row.mark != " "]


def test_docstrings_comments_and_formatting_are_no_change(clone):
    clone.commit("other", {"pkg/a.py": "x = 1"})
    clone.commit("add", {"pkg/a.py": LOOP})
    polished = '''
        x = 2
        def search(
            cv, candidates,
        ):
          """Now documented."""
          scores = []  # and commented
          for (candidate) in candidates:

            folds = list(cv.split(X,
                                  y))
            scores.append(evaluate(candidate, folds, name=u'a' 'll'))
          return max(scores)
    '''
    clone.commit("polish", {"pkg/a.py": polished})
    assert story(clone) == [("add", Event.APPEARED)]
    clone.commit("fix and reformat", {"pkg/a.py": FIXED})
    fix = changes(clone)[-1]
    assert edits(fix) == [("-", "return max(scores)"), ("+", "return min(scores)")]
    assert [row.line for row in fix.rows] == [1, 12, 6]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("for a in b:\n  f()\n  g()", "for a in b:\n  f()\n g()", [("<", "g()")]),
        ("if a:\n  f()\n  g()", "if a:\n  f()\n else:\n  g()", [("+", "else:")]),
        (
            "if a: f()\n if b: g()",
            "if a: f()\n elif b: g()",
            [("-", "if b: g()"), ("+", "elif b: g()")],
        ),
        ("return 1", "return 1.0", [("-", "return 1"), ("+", "return 1.0")]),
        ("f('a b')", "f('a  b')", [("-", "f('a b')"), ("+", "f('a  b')")]),
    ],
)
def test_small_changes_of_meaning_show(clone, before, after, expected):
    clone.commit("add", {"a.py": f"def search():\n {before}"})
    clone.commit("change", {"a.py": f"def search():\n {after}"})
    assert edits(changes(clone)[1]) == expected


def test_a_pattern_narrows_the_changes(clone, probe):
    clone.commit("add", {"a.py": LOOP})
    clone.commit("fix", {"a.py": FIXED})
    clone.commit("groups", {"a.py": FIXED.replace("y)", "y, g)").replace("min", "sum")})
    added, narrowed = changes(clone, "search", ["cv.split"])
    assert edits(added) == [("+", "folds = list(cv.split(X, y))")]
    assert [mark for mark, text in edits(narrowed) if "cv.split" in text] == ["-", "+"]
    assert len(edits(narrowed)) == 2
    status, _, errors = probe("history", "search", "--repo", clone.folder, "--match", "absent")
    assert (status, "no statement" in errors) == (2, True)


@pytest.mark.parametrize(
    ("left_behind", "name", "event"),
    [
        (None, "search", Event.MOVED),
        ("x = 1", "search", Event.MOVED),
        ("x = 1", "explore", Event.MOVED),
        ("def search(*args):\n    return deprecated(b.search)(*args)", "search", Event.MOVED),
        (LOOP + "    x = 1", "search", Event.APPEARED),  # A copy.
    ],
)
def test_a_move_is_followed(clone, left_behind, name, event):
    clone.commit("add", {"pkg/a.py": LOOP})
    clone.commit("move", {"pkg/a.py": left_behind, "src/pkg/b.py": FIXED.replace("search", name)})
    earlier = [("add", Event.ALREADY_THERE)] if event is Event.MOVED else []
    assert story(clone, f"pkg.b.{name}") == [*earlier, ("move", event)]


def test_an_unrelated_definition_that_vanished_is_no_predecessor(clone):
    clone.commit("add", {"a.py": "def search(text):\n    return PATTERN.findall(text.lower())"})
    clone.commit("replace", {"a.py": None, "b.py": LOOP})
    assert story(clone) == [("replace", Event.APPEARED)]


def test_an_inherited_method_and_a_closure(clone):
    base = "class Base:\n def fit(self):\n  def step(): return 1\n  return step"
    clone.commit("add", {"p/a.py": base, "p/b.py": "from .a import Base\nclass Grid(Base): pass"})
    clone.commit("outer", {"p/a.py": base + "()"})
    clone.commit("inner", {"p/a.py": base.replace("1", "2") + "()"})
    assert [subject for subject, _ in story(clone, "Grid.fit")] == ["add", "outer", "inner"]
    assert [subject for subject, _ in story(clone, "step")] == ["add", "inner"]


def test_a_removed_definition(clone):
    clone.commit("add", {"a.py": LOOP})
    clone.commit("remove", {"a.py": "x = 1"})
    clone.commit("later", {"a.py": "x = 2"})
    assert story(clone) == [("add", Event.ALREADY_THERE), ("remove", Event.REMOVED)]


def test_a_deprecated_copy_does_not_stand_in_for_a_removed_definition(clone):
    copy = "warn('old', DeprecationWarning)\ndef search(): pass"
    clone.commit("add", {"new.py": LOOP, "old.py": copy})
    clone.commit("remove", {"new.py": "x = 1"})
    clone.commit("drop the copy", {"old.py": None})
    assert story(clone)[-1] == ("remove", Event.REMOVED)
    assert story(clone, "old.search")[-1] == ("drop the copy", Event.REMOVED)


def test_python_2_is_read_and_a_broken_commit_is_named(clone):
    old = "try:\n    print 'a', 0777\nexcept A, e:\n    raise B, 'c'\ndef search():\n    print "
    clone.commit("add", {"a.py": old + "1"})
    clone.commit("change", {"a.py": old + "2"})
    clone.commit("break", {"a.py": "def search(:"})
    clone.commit("mend", {"a.py": "def search():\n    print(3)"})
    events = [Event.ALREADY_THERE, Event.CHANGED, Event.UNREADABLE, Event.CHANGED]
    assert story(clone) == list(zip(["add", "change", "break", "mend"], events, strict=True))


def test_commit_date_author_pull_request_and_release(clone, probe):
    clone.commit("Add (#7)", {"a.py": LOOP + "\n\n\n\n    x = 1"})
    for tag in ("0.10", "0.9", "0.9rc1", "nightly"):
        clone.git("tag", tag)
    clone.git("switch", "--create", "topic")
    fix = clone.commit("Fix #3", {"a.py": FIXED + "\n\n\n\n    x = 1"}, author="Grace")
    clone.git("switch", "main")
    clone.commit("Meanwhile", {"a.py": LOOP + "\n\n\n\n    x = 2"})
    clone.git("merge", "topic", "--message", "Merge pull request #12 from grace/topic")
    clone.git("tag", "--annotate", "v1.0", "--message", "release")
    clone.commit("Direct", {"a.py": LOOP.replace("max", "sum")})
    clone.git("switch", "--create", "unrelated")
    clone.commit("Unrelated", {"b.py": ""})
    clone.git("switch", "main")
    clone.git("merge", "--no-ff", "unrelated", "--message", "Merge pull request #13 from x/y")
    facts = [
        (c.commit.author, c.commit.pull_request, c.commit.first_release) for c in changes(clone)
    ]
    assert facts == [("Ada", 7, "0.9"), ("Grace", 12, "v1.0"), ("Ada", None, None)]
    output = probe("history", "search", "--repo", clone.folder)[1]
    assert f"{fix[:10]}  2020-02-03  Grace  pull request #12  first in v1.0" in output
    assert "Direct" not in probe("history", "search", "--repo", clone.folder, "--rev", "v1.0")[1]


def test_the_clone_is_left_unchanged(clone, probe):
    clone.commit("add", {"a.py": LOOP})
    clone.commit("move", {"a.py": None, "b.py": FIXED})
    (clone.folder / "b.py").write_text("uncommitted")

    def state():
        return {path: path.stat().st_mtime_ns for path in clone.folder.rglob("*")}

    before = state()
    assert probe("history", "search", "--repo", clone.folder)[0] == 0
    assert probe("history", "serch", "--repo", clone.folder)[2].endswith("Did you mean search?\n")
    assert state() == before


def test_a_shallow_clone_is_named(clone, probe, tmp_path):
    clone.commit("add", {"a.py": LOOP})
    clone.commit("fix", {"a.py": FIXED})
    clone.git("clone", "--depth=1", clone.folder.as_uri(), tmp_path / "cut")
    shallow = probe("history", "search", "--repo", tmp_path / "cut")[1]
    assert "shallow clone" in shallow
    assert "appeared" not in shallow
    assert "shallow clone" not in probe("history", "search", "--repo", clone.folder)[1]


def test_escapes_in_a_repository_stay_text(clone, probe):
    clone.commit("\x1b[2J [bold]", {"a.py": LOOP.replace("all", "\x1b[1m")}, author="E\x1b[5mve")
    output = probe("history", "search", "--repo", clone.folder)[1]
    assert "\x1b" not in output
    assert all(text in output for text in (r"\x1b[2J [bold]", r"\x1b[1m", r"E\x1b[5mve"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--repo", "CLONE/absent"], "not the top folder of a git repository"),
        (["--repo", "CLONE"], "has no commit HEAD"),
        (["--repo", "CLONE", "--rev=--all"], "has no commit --all"),
        (["--rev", "main"], "--rev needs --repo"),
        (["--last", "0"], "1 or more"),
        (["--sklearn", "banana"], "not a scikit-learn release"),
    ],
)
def test_wrong_calls(clone, probe, words, message):
    words = [word.replace("CLONE", str(clone.folder)) for word in words]
    status, _, errors = probe("history", "search", *words)
    assert (status, message in errors) == (2, True)


def test_a_repository_that_gitpython_cannot_read_is_named(clone, probe):
    shutil.rmtree(clone.folder / ".git")
    clone.git("init", "--object-format=sha256")
    clone.commit("add", {"a.py": LOOP})
    assert "SHA-256" in probe("history", "search", "--repo", clone.folder)[2]


def test_a_missing_git_is_named(cli, tmp_path):
    done = cli("history", "KFold", env={"PATH": str(tmp_path)})
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr == "probe: history needs git, and there is no working `git` on PATH\n"

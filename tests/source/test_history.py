import contextlib
import shutil

import pytest

from probe.errors import ProbeError
from probe.source.history.archive import Archive, Releases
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


class Published:
    """Used like a clone. Each commit becomes a release, with its subject as the version."""

    def __init__(self, folder, write):
        self.folder, self.write = folder, write
        self.archive, self.dates = Archive("toy"), {}

    def commit(self, subject, files):
        self.write(self.folder, files)
        self.archive.add(subject, self.folder)
        self.dates[subject] = ""

    def open(self):
        return contextlib.nullcontext(Releases(self.archive, self.dates))


@pytest.fixture
def published(tmp_path, monkeypatch, write):
    monkeypatch.setenv("SPLIT_PROBE_CACHE", str(tmp_path / "cache"))
    return Published(tmp_path / "source", write)


@pytest.fixture(params=["published", "clone"])
def project(request):
    """Each of the two things that a history is read from."""
    return request.getfixturevalue(request.param)


def changes(project, symbol="search", patterns=()):
    with project.open() as commits:
        return history_of(commits, symbol, label="the project", patterns=patterns).changes


def story(project, *args):
    return [(change.commit.subject, change.event) for change in changes(project, *args)]


def edits(change):
    return [(row.mark, row.text.strip()) for row in change.rows if row.mark != " "]


def test_docstrings_comments_and_formatting_are_no_change(published):
    published.commit("other", {"pkg/a.py": "x = 1"})
    published.commit("add", {"pkg/a.py": LOOP})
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
    published.commit("polish", {"pkg/a.py": polished})
    assert story(published) == [("add", Event.APPEARED)]
    published.commit("fix and reformat", {"pkg/a.py": FIXED})
    fix = changes(published)[-1]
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
def test_small_changes_of_meaning_show(published, before, after, expected):
    published.commit("add", {"a.py": f"def search():\n {before}"})
    published.commit("change", {"a.py": f"def search():\n {after}"})
    assert edits(changes(published)[1]) == expected


def test_a_pattern_narrows_the_changes(published):
    published.commit("add", {"a.py": LOOP})
    published.commit("fix", {"a.py": FIXED})
    published.commit("groups", {"a.py": FIXED.replace("y)", "y, g)").replace("min", "sum")})
    added, narrowed = changes(published, "search", ["cv.split"])
    assert edits(added) == [("+", "folds = list(cv.split(X, y))")]
    assert [mark for mark, text in edits(narrowed) if "cv.split" in text] == ["-", "+"]
    assert len(edits(narrowed)) == 2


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
def test_a_move_is_followed(project, left_behind, name, event):
    project.commit("add", {"pkg/a.py": LOOP})
    project.commit("move", {"pkg/a.py": left_behind, "pkg/b.py": FIXED.replace("search", name)})
    earlier = [("add", Event.ALREADY_THERE)] if event is Event.MOVED else []
    assert story(project, f"pkg.b.{name}") == [*earlier, ("move", event)]


def test_an_unrelated_definition_that_vanished_is_no_predecessor(published):
    published.commit("add", {"a.py": "def search(text):\n    return PATTERN.findall(text.lower())"})
    published.commit("replace", {"a.py": None, "b.py": LOOP})
    assert story(published) == [("replace", Event.APPEARED)]


def test_an_inherited_method_and_a_closure(published):
    base = "class Base:\n def fit(self):\n  def step(): return 1\n  return step"
    published.commit(
        "add", {"p/a.py": base, "p/b.py": "from .a import Base\nclass Grid(Base): pass"}
    )
    published.commit("outer", {"p/a.py": base + "()"})
    published.commit("inner", {"p/a.py": base.replace("1", "2") + "()"})
    assert [subject for subject, _ in story(published, "Grid.fit")] == ["add", "outer", "inner"]
    assert [subject for subject, _ in story(published, "step")] == ["add", "inner"]


def test_a_removed_definition(project):
    project.commit("add", {"a.py": LOOP})
    project.commit("remove", {"a.py": "x = 1"})
    project.commit("later", {"a.py": "x = 2"})
    assert story(project) == [("add", Event.ALREADY_THERE), ("remove", Event.REMOVED)]


def test_a_deprecated_copy_does_not_stand_in_for_a_removed_definition(published):
    copy = "warn('old', DeprecationWarning)\ndef search(): pass"
    published.commit("add", {"new.py": LOOP, "old.py": copy})
    published.commit("remove", {"new.py": "x = 1"})
    published.commit("drop the copy", {"old.py": None})
    assert story(published)[-1] == ("remove", Event.REMOVED)
    assert story(published, "old.search")[-1] == ("drop the copy", Event.REMOVED)


def test_python_2_is_read_and_a_broken_commit_is_named(project):
    old = "try:\n    print 'a', 0777\nexcept A, e:\n    raise B, 'c'\ndef search():\n    print "
    project.commit("add", {"a.py": old + "1"})
    project.commit("change", {"a.py": old + "2"})
    project.commit("break", {"a.py": "def search(:"})
    project.commit("mend", {"a.py": "def search():\n    print(3)"})
    events = [Event.ALREADY_THERE, Event.CHANGED, Event.UNREADABLE, Event.CHANGED]
    assert story(project) == list(zip(["add", "change", "break", "mend"], events, strict=True))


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
        (["--rev", "main"], "--rev needs --repo"),
        (["--last", "0"], "1 or more"),
        (["--sklearn", "banana"], "not a scikit-learn release"),
    ],
)
def test_wrong_calls(probe, words, message):
    status, _, errors = probe("history", "search", *words)
    assert (status, message in errors) == (2, True)


def test_wrong_calls_on_a_clone(clone, probe):
    for words, message in [
        ([clone.folder / "absent"], "not the top folder of a git repository"),
        ([clone.folder], "has no commit HEAD"),
        ([clone.folder, "--rev=--all"], "has no commit --all"),
    ]:
        status, _, errors = probe("history", "search", "--repo", *words)
        assert (status, message in errors) == (2, True)


def test_a_package_under_src_is_found(clone):
    clone.commit("add", {"pkg/a.py": LOOP})
    clone.commit("move", {"pkg/a.py": None, "src/pkg/a.py": LOOP})
    assert story(clone, "pkg.a.search") == [("add", Event.ALREADY_THERE), ("move", Event.MOVED)]


def test_a_file_that_was_gone_for_a_while(project):
    project.commit("add", {"a.py": LOOP, "b.py": ""})
    project.commit("drop", {"a.py": None})
    project.commit("restore", {"a.py": LOOP})
    project.commit("other", {"b.py": "x = 1"})
    assert story(project) == [("restore", Event.APPEARED)]


@pytest.mark.parametrize("part", ["contents", "releases"])
def test_a_damaged_archive_says_how_to_mend_it(published, part):
    published.commit("add", {"a.py": LOOP})
    next((published.archive.folder / part).iterdir()).write_bytes(b"")
    with pytest.raises(ProbeError, match="probe envs --remove history"):
        story(published)


def test_an_archive_in_another_layout_is_started_afresh(published):
    published.commit("add", {"a.py": LOOP})
    assert Archive("toy").versions() == {"add"}
    (published.archive.folder / "releases").rename(published.archive.folder / "refs")
    assert Archive("toy").versions() == set()
    assert not (published.archive.folder / "refs").exists()


def test_a_repository_that_gitpython_cannot_read_is_named(clone, probe):
    shutil.rmtree(clone.folder / ".git")
    clone.git("init", "--object-format=sha256")
    clone.commit("add", {"a.py": LOOP})
    assert "SHA-256" in probe("history", "search", "--repo", clone.folder)[2]


def test_a_missing_git_is_named(cli, tmp_path):
    done = cli("history", "KFold", "--repo", ".", env={"PATH": str(tmp_path)})
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.startswith("probe: --repo needs git, and there is no working `git` on PATH")

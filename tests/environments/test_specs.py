import contextlib
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from packaging.version import Version
from rich.console import Console

from probe.environments.releases import fold, git_tag, parse_spec, release_table
from probe.environments.selection import Choice
from probe.errors import ProbeError
from probe.output.tables import folded_table

ALL = list(release_table())


@pytest.mark.parametrize(
    ("spec", "versions"),
    [
        ("1.5.1", "1.5.1"),
        ("1.5", "1.5.2"),
        ("0.18", "0.18.2"),
        ("0.18.0", "0.18.0"),
        ("1.0", "1.0.2"),
        ("1.1", "1.1.3"),
        ("0.22", "0.22.2.post1"),
        ("0.22.2", "0.22.2"),
        ("1.4.1", "1.4.1.post1"),
        ("1.10, 1.2,1.2.2", "1.2.2 1.10.0"),
        ("1.8..1.10", "1.8.0 1.9.0 1.9.1 1.10.0"),
        ("0.18..0.19.0", "0.18.0 0.18.1 0.18.2 0.19.0"),
        ("1.5..1.5", "1.5.0 1.5.1 1.5.2"),
        ("1.99.3", "1.99.3"),
        ("1.99.0rc1", "1.99.0rc1"),
    ],
)
def test_spec(spec, versions):
    assert parse_spec(spec) == versions.split()


def test_words():
    assert parse_spec("all") == ALL == sorted(ALL, key=Version)
    assert parse_spec("latest") == ALL[-1:]
    assert parse_spec("minors")[:3] == ["0.18.2", "0.19.2", "0.20.4"]
    assert parse_spec("0.18..latest") == parse_spec("0.18..9.0") == ALL
    assert parse_spec("0.18..9.0.0") == [*ALL, "9.0.0"]


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("", "not a scikit-learn release"),
        ("1.5,", "not a scikit-learn release"),
        ("1", "not a scikit-learn release"),
        (">=1.5", "not a scikit-learn release"),
        ("1.3..", "not a scikit-learn release"),
        ("../../1.5.2", "not a scikit-learn release"),
        ("1." + "9" * 5000, "not a scikit-learn release"),
        ("0.17.1", "too old"),
        ("0.25", "no release 0.25"),
        ("1.5.9", "1.5.0, 1.5.1, 1.5.2"),
        ("1.10..1.3", "write 1.3..1.10"),
    ],
    ids=lambda text: text[:12],
)
def test_bad_spec(spec, message):
    with pytest.raises(ProbeError, match=message):
        parse_spec(spec)


PIECES = ["0", "1", "01", "18", "1.5", "1.99", ".", "..", ",", " ", "rc1", ".post1", "latest"]
PIECE = st.sampled_from([*PIECES, *ALL[::6], "all", "minors", "\u0663", "\n"])


@settings(max_examples=300)
@given(st.lists(PIECE | st.text(max_size=3), max_size=5).map("".join))
def test_any_text_is_refused_or_gives_versions_that_name_themselves(spec):
    with contextlib.suppress(ProbeError):
        versions = parse_spec(spec)
        assert versions == sorted(set(versions), key=Version) != []
        try:
            assert parse_spec(",".join(versions)) == versions
        except ProbeError as error:
            pytest.fail(str(error))


def test_git_tags():
    tags = {"0.18.0": "0.18", "0.18": "0.18", "0.19.0": "0.19.0", "1.0.0": "1.0", "9.0.0": "9.0.0"}
    assert {version: git_tag(version) for version in tags} == tags


def test_a_change_that_is_changed_back_stays_visible():
    pairs = zip(ALL, "abbaa", strict=False)
    assert fold(pairs) == [("0.18.0", "a"), ("0.18.1 to 0.18.2", "b"), ("0.19.0 to 0.19.1", "a")]


@given(st.dictionaries(st.sampled_from(ALL[:12]), st.booleans()))
def test_folding_names_exactly_the_releases_that_ran(answers):
    pairs = [(version, answers[version]) for version in ALL if version in answers]
    unfolded = [
        (version, answer)
        for text, answer in fold(pairs)
        for version in parse_spec(text.replace(" to ", ".."))
    ]
    assert unfolded == pairs


def test_table_folds_releases_only_and_keeps_text_as_text():
    rows = [(Choice(version, version), ["yes"]) for version in ALL[:3]]
    rows += [(Choice("0.19.0"), ["yes"]), (Choice("[red]\x1b[2J"), ["[b]\x1b"])]
    Console(file=(shown := io.StringIO())).print(folded_table(["answer"], rows))
    assert [line.split() for line in shown.getvalue().splitlines()[2:]] == [
        ["0.18.0", "to", "0.18.2", "yes"],
        ["0.19.0", "yes"],
        [r"[red]\x1b[2J", r"[b]\x1b"],
    ]

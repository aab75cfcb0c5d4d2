import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from probe.errors import ProbeError
from probe.source.installed import codebase_on
from probe.source.misses import NoPythonSource, SymbolAmbiguous, SymbolMissing
from probe.source.modules import UnreadableSource
from probe.source.symbols import parse_symbol

SEARCH = "sklearn.model_selection._search"
CLOSURE = f"{SEARCH}.BaseSearchCV.fit.evaluate_candidates"


@pytest.mark.parametrize(
    ("symbol", "meant"),
    [
        ("GridSearchCV", f"{SEARCH}.GridSearchCV"),
        ("sklearn.GridSearchCV", f"{SEARCH}.GridSearchCV"),
        ("model_selection.GridSearchCV", f"{SEARCH}.GridSearchCV"),
        ("GridSearchCV._run_search", f"{SEARCH}.GridSearchCV._run_search"),
        (" `GridSearchCV.fit()` ", f"{SEARCH}.BaseSearchCV.fit"),
        ("sklearn.model_selection:GridSearchCV.fit", f"{SEARCH}.BaseSearchCV.fit"),
        ("_fit_and_score", "sklearn.model_selection._validation._fit_and_score"),
        (f"{SEARCH}._fit_and_score", "sklearn.model_selection._validation._fit_and_score"),
        ("evaluate_candidates", CLOSURE),
        ("GridSearchCV.evaluate_candidates", CLOSURE),
        ("BaseSearchCV.fit.<locals>.evaluate_candidates", CLOSURE),
        ("_search", SEARCH),
        ("joblib.Parallel.__call__", "joblib.parallel.Parallel.__call__"),
    ],
)
def test_names_as_people_type_them(installed, symbol, meant):
    assert installed.find(symbol).full_name == meant


def test_an_ambiguous_name_lists_symbols_that_each_work(installed):
    with pytest.raises(SymbolAmbiguous) as caught:
        installed.find("_run_search")
    listed = [line.split()[0] for line in str(caught.value).splitlines()[1:]]
    assert {"BaseSearchCV._run_search", "GridSearchCV._run_search"} < set(listed)
    assert [installed.find(symbol).qualname for symbol in listed] == listed


@pytest.mark.parametrize(
    ("typo", "suggestion"),
    [("GridSerchCV", "GridSearchCV"), ("kfold", "KFold"), ("KFold.spilt", "split")],
)
def test_a_typo_gets_suggestions(installed, typo, suggestion):
    with pytest.raises(SymbolMissing, match=f"Did you mean {suggestion}"):
        installed.find(typo)


def test_nonsense_gets_no_suggestion(installed):
    with pytest.raises(SymbolMissing) as caught:
        installed.find("qqqzzz")
    assert "Did you mean" not in str(caught.value)


@pytest.mark.parametrize(
    "symbol", ["murmurhash3_32", "sklearn.utils.murmurhash3_32", "_tree.Tree.predict", "Bunch.keys"]
)
def test_compiled_code_says_so(installed, symbol):
    with pytest.raises(NoPythonSource, match="is compiled"):
        installed.find(symbol)


def test_an_extension_with_no_cython_source_is_still_compiled(package):
    codebase = package({"a.py": "from ._c import f\nfrom ._d import g", "_c.abi3.so": ""})
    with pytest.raises(NoPythonSource, match=r"sklearn\._c\.f is compiled"):
        codebase.find("sklearn.a.f")
    with pytest.raises(NoPythonSource, match="not here to read"):
        codebase.find("sklearn.a.g")


def test_a_name_starred_from_an_extension_is_not_mistaken_for_a_namesake(package):
    files = {"__init__.py": "from .a import f", "a.py": "from ._c import *", "_c.so": ""}
    with pytest.raises(NoPythonSource, match=r"sklearn\._c\.f is compiled"):
        package({**files, "other.py": "def f(): pass"}).find("sklearn.f")


def test_nothing_is_imported(package):
    codebase = package({"__init__.py": "raise SystemExit\ndef f(): pass"})
    assert codebase.find("f").excerpt.first == 2


def test_a_diamond_is_resolved_by_c3_and_not_depth_first(package):
    source = """
        class Top:
            def m(self): pass
        class Left(Top): pass
        class Right(Top):
            def m(self): pass
        class Bottom(six.with_metaclass(Meta, Left, Right)): pass
    """
    assert package({"a.py": source}).find("Bottom.m").qualname == "Right.m"


@pytest.mark.parametrize(
    ("source", "meant"),
    [
        ("from .b import g as f", "sklearn.b.g"),
        ("from . import b\nf = b.g", "sklearn.b.g"),
        ("import sklearn.b as other\nf = other.g", "sklearn.b.g"),
        ("def f(): pass\nfrom .b import *", "sklearn.b.f"),
        ("def f(): pass\nfrom .c import *", "sklearn.a.f"),
        ("from .b import f\ndef f(): pass", "sklearn.a.f"),
        ("try:\n from .b import f\nexcept ImportError:\n def f(): pass", "sklearn.b.f"),
        ("try:\n from gone import f\nexcept ImportError:\n def f(): pass", "sklearn.a.f"),
        ("if TYPE_CHECKING:\n def f(): pass\nelse:\n from .b import f", "sklearn.b.f"),
    ],
)
def test_bindings(package, source, meant):
    both = "def f(): pass\ndef g(): pass\n"
    codebase = package({"a.py": source, "b.py": both, "c.py": both + "__all__ = ['g']"})
    assert codebase.find("sklearn.a.f").full_name == meant


def test_a_class_may_extend_the_one_it_replaces(package):
    files = {"a.py": "from .b import C\nclass C(C): pass", "b.py": "class C:\n def m(s): pass"}
    assert package(files).find("sklearn.a.C.m").full_name == "sklearn.b.C.m"


def test_a_property_is_its_getter(package):
    source = "class C:\n @property\n def p(s): pass\n @p.setter\n def p(s, v): pass"
    codebase = package({"a.py": source})
    assert codebase.find("C.p").excerpt.first == codebase.find("p").excerpt.first == 2


def test_cycles_end(package):
    codebase = package(
        {
            "a.py": "from .b import f, B\nclass A(B): pass",
            "b.py": "from .a import f, A\nclass B(A): pass",
        }
    )
    for symbol in ("sklearn.a.f", "A.m"):
        with pytest.raises(ProbeError):
            codebase.find(symbol)


@pytest.mark.parametrize(
    ("path", "other"),
    [
        ("old.py", "warnings.warn('moved', DeprecationWarning)\ndef f(): pass"),
        ("externals/lib.py", "def f(): pass"),
        ("b.py", "class C:\n def f(self): pass"),
    ],
)
def test_a_less_likely_namesake_is_passed_over_and_reported(package, path, other):
    found = package({"new.py": "def f(): pass", path: other}).look_up("f")
    assert found.definition.full_name == "sklearn.new.f"
    assert [passed.module.path for passed in found.passed_over] == [f"sklearn/{path}"]


def test_equal_namesakes_are_ambiguous_but_tests_do_not_count(package):
    assert package({"a.py": "def f(): pass", "tests/t.py": "def f(): pass"}).find("f")
    with pytest.raises(SymbolAmbiguous, match=r"sklearn\.a\.f(.|\n)*sklearn\.b\.f"):
        package({"b.py": "def f(): pass"}).find("f")


def test_the_first_copy_of_a_package_hides_the_next(tmp_path, write):
    write(tmp_path, {"1/sklearn/__init__.py": "", "2/sklearn/__init__.py": "def f(): pass"})
    write(tmp_path, {"2/sklearn/a.py": "def f(): pass"})
    for symbol in ("f", "sklearn.a.f"):
        with pytest.raises(SymbolMissing):
            codebase_on([tmp_path / "1", tmp_path / "2"]).find(symbol)


def test_a_broken_file_is_named_and_hides_nothing(package):
    codebase = package({"a.py": "def f(:\ndef g(): pass", "b.py": "def g(): pass"})
    assert codebase.find("g").module.name == "sklearn.b"
    with pytest.raises(UnreadableSource, match=r"sklearn/a\.py"):
        codebase.find("f")


def test_line_numbers_survive_form_feeds_crlf_and_latin_1(package, tmp_path):
    codebase = package({})
    source = b"# coding: latin-1\r\n\x0c\r\ndef f():\r\n    return '\xe9'\r\n"
    (tmp_path / "site/sklearn/a.py").write_bytes(source)
    excerpt = codebase.find("f").excerpt
    assert (excerpt.first, excerpt.text) == (3, "def f():\n    return 'é'")


def test_no_scikit_learn(tmp_path):
    with pytest.raises(ProbeError, match="neither scikit-learn nor"):
        codebase_on([tmp_path]).find("KFold")


@pytest.mark.parametrize("text", ["", ".", "a..b", "a b", "../x", "1a", "a\0", "a.*", "a" * 301])
def test_malformed_symbols(text):
    with pytest.raises(ProbeError):
        parse_symbol(text)


PIECES = ["sklearn", "a", "b", "C", "m", "f", "x", "é", "__init__", "<locals>", "()", "`", "\x1b"]


@settings(max_examples=500)
@given(st.text() | st.lists(st.sampled_from([*PIECES, ".", ":"])).map("".join))
def test_fuzzed_text_gives_names_or_a_clear_error(text):
    try:
        names = parse_symbol(text)
    except ProbeError as error:
        assert "symbol" in str(error)
    else:
        assert all(name.isidentifier() for name in names)
        assert parse_symbol(".".join(names)) == names


@given(
    st.lists(st.sampled_from(PIECES[:9]), min_size=1, max_size=5),
    st.sampled_from([".", ":", "::", ".<locals>."]),
    st.sampled_from(["{}", "{}()", " `{}` "]),
)
def test_every_spelling_of_a_symbol_gives_its_names(names, separator, form):
    assert parse_symbol(form.format(separator.join(names))) == tuple(names)


def test_fuzzed_symbols_give_a_definition_or_a_clear_error(package):
    source = "import gone as b\nx = 1\nclass C(dict, b.B):\n def m(s):\n  def f(): pass"
    codebase = package({"a.py": source, "b/f.py": "from ..a import *", "x.pyx": "cdef m():"})
    outcomes = set()

    @settings(max_examples=400)
    @example(["C", "m"])
    @example(["é"])
    @given(st.lists(st.sampled_from(PIECES[:9]), min_size=1, max_size=5))
    def check(names):
        try:
            assert codebase.find(".".join(names)).module.path.startswith("sklearn/")
        except ProbeError:
            outcomes.add("refused")
        else:
            outcomes.add("found")

    check()
    assert outcomes == {"found", "refused"}

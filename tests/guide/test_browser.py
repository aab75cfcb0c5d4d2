"""Every chapter on the installed release, and the site from disk in Chromium with no network."""

import itertools
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from guide_answers import ANSWERS

from probe.guide.blocks import Code
from probe.guide.library import FOLDER, load_chapters
from probe.guide.replies import Key, judge

pytestmark = pytest.mark.slow

CHAPTERS = load_chapters()
PHONE, DESKTOP = 360, 1400
OPEN_EVERY_FOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide") / "a site"
    command = [sys.executable, "-m", "probe", "guide", "--html", folder, "--python", sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "It needs" not in done.stderr and "WARNING" not in done.stderr
    return folder


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "these tests need `chromium` on the PATH"
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=quiet)


@pytest.fixture
def visit(browser, site):
    """Opens an address of the site. A script's error or a failed request fails the test."""
    context = browser.new_context(offline=True, permissions=["clipboard-read", "clipboard-write"])
    page, trouble = context.new_page(), []
    page.on("pageerror", trouble.append)
    page.on("requestfailed", trouble.append)

    def go(address, width=DESKTOP):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"{site.as_uri()}/{address}")
        return page

    yield go
    context.close()
    assert trouble == []


def page_of(number):
    return f"{CHAPTERS[number - 1].name}.html"


def is_on_screen(element):
    return element.is_visible() and 0 <= element.bounding_box()["y"] < 800


def test_each_exercise_accepts_the_right_answers_alone(site, check_exercises_of_site):
    check_exercises_of_site(site)


def test_every_link_has_its_target_and_nothing_is_loaded_from_elsewhere(site):
    for page in site.glob("*.html"):
        text = page.read_text("utf-8")
        assert "site-packages" not in text
        for tag, target in re.findall(r'<(\w+) [^>]*?(?:href|src)="([^"]*)"', text):
            if not (tag == "a" and target.startswith("https://")):
                name, _, anchor = target.partition("#")
                linked = site / (name.partition("?")[0] or page.name)
                assert linked.is_file(), (page.name, target)
                assert not anchor or f'id="{anchor}"' in linked.read_text("utf-8"), target


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_no_page_or_listing_scrolls_sideways(visit, site, width):
    for file in site.glob("*.html"):
        page = visit(file.name, width)
        page.evaluate(OPEN_EVERY_FOLD)
        too_wide = page.locator("html, article pre, article .table-wrapper").evaluate_all(
            "boxes => boxes.filter(box => box.scrollWidth > box.clientWidth + 1)"
            ".map(box => box.textContent.slice(0, 80))"
        )
        assert too_wide == [], file.name


def test_on_a_phone_the_histogram_and_the_tables_keep_their_rows(visit):
    page = visit(page_of(8), PHONE)
    page.evaluate(OPEN_EVERY_FOLD)
    rows = page.locator(".output .table .line, .output .line:has-text('###')")
    heights = rows.evaluate_all("rows => rows.map(row => row.offsetHeight)")
    assert len(heights) > 10 and max(heights) < 20


def test_every_heading_has_an_address_in_the_table_of_contents(visit):
    for chapter in CHAPTERS:
        page = visit(page_of(chapter.number))
        addresses = page.locator("article :is(h2, h3)").evaluate_all(
            "headings => headings.map(heading => '#' + heading.parentNode.id)"
        )
        listed = page.locator(".toc-tree a:visible").evaluate_all("all => all.map(a => a.hash)")
        assert listed == addresses
        assert f"#exercise-{chapter.number}-2" in addresses
        assert not any(re.fullmatch(r"#id\d+", address) for address in addresses)


def test_answers_to_predictions_are_hidden_and_evidence_is_not(visit):
    for chapter in CHAPTERS:
        page = visit(page_of(chapter.number))
        markdown = (FOLDER / f"{chapter.name}.md").read_text("utf-8")
        folds = page.locator("details:not([open]) > summary:has-text('Made your prediction?')")
        assert folds.count() == page.locator(".predict").count() == markdown.count("**Predict.**")
    page = visit(page_of(2))
    answer = page.get_by_text("Two or three, depending on the release")
    assert page.locator("#skim-it .output").first.is_visible() and not answer.is_visible()
    page.locator("#skim-it summary").click()
    assert answer.is_visible()


def test_the_page_judges_every_reply_as_the_terminal_does(visit):
    typed = [reply for right, wrong in ANSWERS.values() for reply in right + wrong]
    odd = ["", "\uff12\uff15", "İ 25\u2028", "٢٥", "25\x1c24", "😀" * 300 + "25", "isn\u2019t 25"]
    compared = set()
    for chapter in CHAPTERS:
        page = visit(page_of(chapter.number))
        for form in page.locator("form.answer").all():
            key = json.loads(form.get_attribute("data-key"))
            right, wrong = ANSWERS[form.get_attribute("data-exercise")]
            pairs = itertools.permutations(right + wrong, 2)
            joints = (" or ", ", not ", " because ", " ", "; maybe ")
            replies = [*typed, *odd, *(joint.join(pair) for pair in pairs for joint in joints)]
            on_page = page.evaluate("([all, key]) => all.map(r => judge(r, key))", [replies, key])
            assert on_page == [judge(reply, Key(**key)) for reply in replies]
            compared.update(on_page)
    assert compared == {"right", "wrong", "unclear"}


@pytest.mark.parametrize("width", [PHONE, DESKTOP])
def test_a_stranger_follows_a_link_answers_and_finds_how_to_install(visit, width):
    page = visit(f"{page_of(8)}#exercise-8-3", width)
    exercise = page.locator("#exercise-8-3")
    assert is_on_screen(exercise.locator("h3"))
    for reply, said, open_folds in [
        ("364 or 455", "Answer with one number.", []),
        ("364", "Not quite.", ["Hint"]),
        ("455 rows", "Right.", ["Hint", "Solution"]),
    ]:
        exercise.get_by_label("Your answer").fill(reply)
        page.keyboard.press("Enter")
        assert exercise.locator("output").inner_text() == said
        assert exercise.locator("details[open] > summary").all_inner_texts() == open_folds
    page.get_by_role("link", name="get probe").first.click()
    page.wait_for_load_state()
    assert is_on_screen(page.locator("#get-probe pre", has_text="pip install"))


def test_search_leads_to_the_word_even_inside_a_fold(visit):
    page = visit(page_of(1))
    page.get_by_placeholder("Search").fill("Wednesday")
    page.keyboard.press("Enter")
    page.locator("#search-results a", has_text="Groups, time and nesting").click()
    page.wait_for_function("scrollY > 0 && document.querySelector('details[open] .highlighted')")
    assert is_on_screen(page.locator("article .highlighted").first)


def test_a_copy_button_gives_the_code_exactly(visit):
    page = visit(page_of(5), PHONE)
    page.locator("figure.code .copybtn").first.click()
    first = next(block for block in CHAPTERS[4].body if isinstance(block, Code))
    assert page.evaluate("navigator.clipboard.readText()").rstrip("\n") == first.text


def test_a_plot_is_drawn_with_a_caption_and_a_description(visit):
    plot = visit(page_of(8)).locator("figure.plot")
    assert plot.locator("img").evaluate("image => image.naturalWidth") > 200
    assert "line of equal scores" in plot.locator("img").get_attribute("alt")
    assert "Two hundred repeats" in plot.locator("figcaption").inner_text()


@pytest.mark.parametrize(("number", "last_words"), [(8, "the worst fold"), (9, "50 fits watched")])
def test_a_downloaded_script_runs_on_its_own(visit, site, cli, tmp_path, number, last_words):
    link = visit(page_of(number)).get_by_role("link", name="download the script").first
    script = site / link.get_attribute("href")
    assert script.read_text("utf-8") == cli("guide", number, "--code").stdout
    done = subprocess.run(
        [sys.executable, script],
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "agg", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert last_words in done.stdout

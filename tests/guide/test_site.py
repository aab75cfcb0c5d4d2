"""Every chapter on the installed release, and the site in a browser."""

import html
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

# Chromium's window cannot be as narrow as a phone, so each page is measured in a frame.
MEASURE = """<body><script>
const found = {};
async function measure(name, width) {
  const frame = Object.assign(document.createElement("iframe"), {src: name, width, height: 800});
  await new Promise(loaded => { frame.onload = loaded; document.body.append(frame) });
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const hiddenAtFirst = all("details > :not(summary)").every(part => !part.checkVisibility());
  all("details").forEach(fold => fold.open = true);
  const colour = element => frame.contentWindow.getComputedStyle(element).color;
  found[`${name} ${width}`] = {
    fits: page.documentElement.scrollWidth <= width,
    hiddenAtFirst,
    highlighted: all("pre .blue").some(word => colour(word) != colour(page.body)),
    menu: all("header nav a").filter(link => link.checkVisibility()).length,
    plots: all("img").filter(image => image.naturalWidth > 200).length,
  };
}
Promise.all(PAGES.flatMap(name => [measure(name, 360), measure(name, 1280)]))
  .then(() => document.body.textContent = JSON.stringify(found));
</script>"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide") / "a site"
    command = [sys.executable, "-m", "probe", "guide", "--html", folder, "--python", sys.executable]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "It needs" not in done.stderr
    return folder


def test_each_exercise_accepts_the_right_answer_alone(site, check_exercises_of_site):
    check_exercises_of_site(site)


def test_the_site_is_whole_and_loads_nothing_from_elsewhere(site):
    for page in site.glob("*.html"):
        text = page.read_text("utf-8")
        assert "site-packages" not in text
        for tag, target in re.findall(r'<(\w+) [^>]*?(?:href|src)="([^"]*)"', text):
            is_outside_link = tag == "a" and target.startswith("https://")
            assert is_outside_link or (site / target).is_file(), (page.name, target)


def test_the_site_in_chromium_at_phone_and_desktop_widths(site, tmp_path):
    pages = sorted(site.glob("*.html"))
    harness = tmp_path / "measure.html"
    harness.write_text(MEASURE.replace("PAGES", json.dumps([page.as_uri() for page in pages])))
    command = [shutil.which("chromium"), "--headless", "--disable-background-networking"]
    command += ["--allow-file-access-from-files", "--virtual-time-budget=20000", "--dump-dom"]
    command += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    shown = subprocess.run(
        [*command, harness.as_uri()], capture_output=True, text=True, timeout=180
    )
    found = json.loads(html.unescape(re.search(r"<body>(.*)</body>", shown.stdout, re.DOTALL)[1]))
    for page in pages:
        for width, menu in ((360, 0), (1280, len(pages) - 1)):
            assert found[f"{page.as_uri()} {width}"] == {
                "fits": True,
                "hiddenAtFirst": True,
                "highlighted": page.name != "index.html",
                "menu": menu,
                "plots": int(page.name.startswith("08-")),
            }, (page.name, width)


def test_the_workflow_chapter_runs_as_a_script_of_its_own(cli, tmp_path):
    (tmp_path / "workflow.py").write_text(cli("guide", 8, "--code").stdout)
    done = subprocess.run(
        [sys.executable, "workflow.py"],
        cwd=tmp_path,
        env=os.environ | {"MPLBACKEND": "agg"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "holdout below the worst fold" in done.stdout

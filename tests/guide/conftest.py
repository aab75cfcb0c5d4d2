import contextlib
import html
import re
import sys
from pathlib import Path

import pytest
from guide_answers import ANSWERS

from probe.environments.interpreter import from_path
from probe.guide.exercises import agrees
from probe.guide.live import Lesson, Setting


@pytest.fixture(scope="session")
def own_setting():
    return Setting(from_path(sys.executable), explicit=False, download=False)


@pytest.fixture
def lesson(own_setting):
    with Lesson(own_setting, width=80, busy=contextlib.nullcontext) as lesson:
        yield lesson


@pytest.fixture
def check_exercises_of_site():
    """Each answer that a site worked out must accept the right reply and reject the wrong one."""

    def check(site: Path):
        pages = "".join(page.read_text("utf-8") for page in site.glob("*.html"))
        pattern = r'<h3>Exercise ([\d.]+)</h3>.*?<p class="answer">(.*?)</p>'
        found = dict(re.findall(pattern, pages, re.DOTALL))
        assert found.keys() == ANSWERS.keys()
        for label, (right, wrong) in ANSWERS.items():
            assert agrees(right, html.unescape(found[label])), (label, found[label])
            assert not agrees(wrong, html.unescape(found[label])), (label, found[label])

    return check

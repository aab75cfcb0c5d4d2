import contextlib
import html
import json
import re
import sys
from pathlib import Path

import pytest
from guide_answers import ANSWERS

from probe.environments.interpreter import from_path
from probe.guide.live import Lesson, Setting
from probe.guide.replies import Key, judge


@pytest.fixture(scope="session")
def own_setting():
    return Setting(from_path(sys.executable), explicit=False, download=False)


@pytest.fixture
def lesson(own_setting):
    with Lesson(own_setting, width=80, busy=contextlib.nullcontext) as lesson:
        yield lesson


@pytest.fixture
def check_exercises_of_site():
    """Each key that a site worked out must accept the right replies and none of the others."""

    def check(site: Path):
        pages = "".join(page.read_text("utf-8") for page in site.glob("*.html"))
        found = dict(re.findall(r'data-exercise="([\d.]+)" data-key="(.*?)"', pages))
        assert found.keys() == ANSWERS.keys()
        for label, (right, wrong) in ANSWERS.items():
            key = Key(**json.loads(html.unescape(found[label])))
            assert [r for r in right + wrong if judge(r, key) == "right"] == right, label

    return check

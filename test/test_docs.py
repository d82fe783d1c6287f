import re

import pytest

from rl_robot import train
from rl_robot.settings import FIELDS, describe
from support.maps import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_every_setting_is_documented_as_it_is_defined():
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    assert [name for name in FIELDS if f"| `{name}` | {describe(name)} |" not in page] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page):
    text = page.read_text(encoding="utf-8")
    train("maze", out="first")
    for example in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(example, {})
    links = re.findall(r"\]\(([^)#]+)", text)
    assert [link for link in links if not (page.parent / link).exists()] == []

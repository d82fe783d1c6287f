"""The page in headless Chromium."""

import json
import os
import shutil
from pathlib import Path

import pytest

from rl_robot import report, train
from rl_robot.views.report.entries import read_entry
from rl_robot.views.report.page import page
from support.logs import logged_run
from support.maps import public_routes, route_settings, write_changes, write_grid

pytestmark = pytest.mark.slow

DEADLINE = 120  # s
FLAGS = (
    "headless disable-gpu disable-quic disable-dev-shm-usage no-first-run disable-sync "
    "disable-background-networking disable-component-update window-size=1400,1200"
)


class Browser:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def open(self):
        self.driver.get(Path("report.html").absolute().as_uri())

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def text(self, selector):
        return self.run("return document.querySelector(arguments[0]).textContent", selector)

    def shows(self, selector):
        script = "return getComputedStyle(document.querySelector(arguments[0])).display"
        return self.run(script, selector) != "none"

    def wait_for(self, script):
        from selenium.common import WebDriverException
        from selenium.webdriver.support.wait import WebDriverWait

        # A page that is reloading answers with errors.
        wait = WebDriverWait(self.driver, DEADLINE, 0.05, ignored_exceptions=[WebDriverException])
        return wait.until(lambda _: self.run(f"return {script}"))

    def centre(self, selector):
        box = self.run("return arguments[0].getBoundingClientRect()", self.find(selector))
        return pytest.approx((box["x"] + box["width"] / 2, box["y"] + box["height"] / 2), abs=2)


@pytest.fixture(scope="module")
def driver():
    webdriver = pytest.importorskip("selenium.webdriver")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not (chromium and shutil.which("chromedriver")):
        pytest.skip("needs chromium and chromedriver on the PATH")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    for flag in FLAGS.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    service = webdriver.ChromeService(shutil.which("chromedriver"))
    with webdriver.Chrome(options=options, service=service) as started:
        yield started


@pytest.fixture
def browser(driver):
    """The page's policy forbids any fetch, so one would show as an error."""
    yield Browser(driver)
    driver.get("about:blank")
    assert [line for line in driver.get_log("browser") if line["level"] == "SEVERE"] == []


def to_the_end(browser):
    from selenium.webdriver import Keys

    browser.find("[name=step]").send_keys(Keys.END)


def test_the_maze(browser):
    from selenium.webdriver import ActionChains

    train("maze", out="run")
    report("run")
    browser.open()
    assert browser.shows("image.values") and not browser.shows("image.visits")
    browser.find("[value=visits]").click()
    browser.find("[name=policy]").click()
    assert browser.shows("image.visits") and browser.shows("g.route")
    assert not browser.shows("image.values") and not browser.shows("g.policy")

    ActionChains(browser.driver).move_to_element(browser.find("g.ends text")).perform()
    browser.wait_for("document.querySelector('[name=place]').value.startsWith('0,2 · value -14')")

    browser.find("[name=play]").click()
    browser.wait_for("document.querySelector('[name=move]').value.includes('move 14: north')")
    goal = browser.run("return [...document.querySelectorAll('g.ends use')].at(-1)")
    goal_box = browser.run("return arguments[0].getBoundingClientRect()", goal)
    middle = goal_box["x"] + goal_box["width"] / 2, goal_box["y"] + goal_box["height"] / 2
    assert browser.centre(".robot") == middle


def test_a_logged_run_beside_another(browser):
    world = write_grid("S.....G", ".#####.", ".......")
    changes = write_changes({"area": [5, 0, 5, 0], "open": 0})
    logged_run(world=world, changes=changes, episodes=2, reward="steps")
    train(world, out="other")
    report("run", "other")
    browser.open()
    first, second = browser.driver.find_elements("css selector", "article")
    assert first.rect["y"] == second.rect["y"] and first.rect["x"] < second.rect["x"]
    assert "shut" in first.text and "shut" not in second.text
    to_the_end(browser)
    assert browser.text("[name=move]") == "Episode 2, move 10: north paid -1, and -10 so far"


@pytest.mark.skipif(not public_routes(), reason="needs the public maps in ../shared/maps")
def test_the_bwi_floor_is_light_and_zooms(browser):
    settings = route_settings("bwi-gdc-3ne-real")
    steps = train(**settings, prior=settings["world"], episodes=2, out="run").greedy_steps
    report("run")
    browser.open()
    assert Path("report.html").stat().st_size < 600_000
    assert browser.run("return document.querySelectorAll('*').length") < 1500
    whole = browser.run("return document.querySelector('.plan').viewBox.baseVal.width")
    browser.find("[name=closer]").click()
    assert browser.run("return document.querySelector('.plan').viewBox.baseVal.width") == whole / 2
    to_the_end(browser)
    assert f"move {steps:g}:" in browser.text("[name=move]")


def test_a_users_text_stays_text(browser):
    name = '<b id=mine>&amp; "it\'s" $x$'
    state = "</script></svg><b/id=mine>"
    rows = [[state, "<b id=mine>", "end", 1]]
    table = {"layout": f"{state} end", "terminal": ["end"], "transitions": rows}
    Path("table.yaml").write_text(json.dumps(table))
    train("table.yaml", episodes=2, out=name)
    figure = dict.fromkeys(("name", "title", "x_label", "y_label"), state)
    Path(name, "figures.json").write_text(json.dumps([figure | {"curves": {state: [[1], [2]]}}]))
    report(name)
    browser.open()
    assert browser.run("return document.querySelector('#mine')") is None
    assert browser.text("h1") == name and name in browser.text("#curves")
    assert state in browser.text("article .charts") and state in browser.text(".findings")
    assert browser.run("return viewers[0].places.names") == [state, "end"]


def test_a_followed_page_reloads_and_keeps_its_view(browser):
    def publish(name, reload_seconds):
        Path("next").write_text(page([read_entry(Path("run"), name)], reload_seconds), "utf-8")
        Path("next").replace("report.html")

    train("maze", out="run")
    publish("before", 1)
    browser.open()
    # In one script, so that no reload comes between finding the switch and clicking it.
    browser.wait_for("viewers && !document.querySelector('[value=visits]').click()")
    publish("after", None)
    browser.wait_for("viewers && document.querySelector('h1').textContent === 'after'")
    browser.wait_for("document.readyState === 'complete'")
    assert browser.shows("image.visits") and not browser.shows("image.values")

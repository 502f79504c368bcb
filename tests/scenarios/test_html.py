"""The HTML report in real Chromium."""

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    for flag in (
        "--headless",
        "--no-sandbox",
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
    ):
        options.add_argument(flag)
    with webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options) as driver:
        yield driver


@pytest.fixture
def show(browser, machine):
    def show_report(*arguments, width=1200, scripts=True, scheme="light", media="screen"):
        machine.run(*arguments, "-o", "report.html")
        browser.execute_cdp_cmd(
            "Emulation.setDeviceMetricsOverride",
            {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False},
        )
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        browser.execute_cdp_cmd(
            "Emulation.setEmulatedMedia",
            {"media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]},
        )
        browser.get((machine.home / "report.html").as_uri())
        return browser

    return show_report


def texts(page, selector):
    return [element.text for element in page.find_elements(By.CSS_SELECTOR, selector)]


def test_it_reads_without_scripts_or_a_network(show):
    page = show("demo", "apu", scripts=False)
    assert "wrong results" in texts(page, "h1")[0]
    assert texts(page, "#stack .broken") == ["pcie\n✗ broken"]
    assert "0.00 %" in texts(page, "#workloads article")[2]
    assert len(page.find_elements(By.CSS_SELECTOR, "#workloads path.gpu")) == 5
    assert not any(button.is_displayed() for button in page.find_elements(By.TAG_NAME, "button"))
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0
    assert all(len(badge) > 3 for badge in texts(page, "article .badge"))


def test_a_fix_can_be_copied(show):
    page = show("demo", "override")
    button = page.find_element(By.CSS_SELECTOR, ".fix button")
    button.click()
    WebDriverWait(page, 30, 0.05).until(lambda _: button.text != "Copy")
    assert page.execute_script("return getSelection().toString()").strip() == "export HSA_OVERRIDE_GFX_VERSION=10.3.0"


@pytest.mark.parametrize("demo", ["cure", "node", "ollama", "program"])
def test_it_fits_a_phone_with_everything_unfolded(show, demo):
    page = show("demo", demo, width=360)
    page.execute_script("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360


def test_it_is_dark_on_a_dark_screen_and_never_on_paper(show):
    def brightness(**options):
        ink = show("demo", "healthy", **options).find_element(By.TAG_NAME, "h1").value_of_css_property("color")
        return int(ink.split("(")[1].split(",")[0])

    assert max(brightness(), brightness(scheme="dark", media="print")) < 64 < 192 < brightness(scheme="dark")


def test_63_partitions_make_eight_rows(show, machine, data):
    machine.recording(data / "kfd/mi300x-cpx.tar.gz").wheel("gfx942", rocm="6.3")
    assert len(texts(show("--level", "passive"), "#gpus td:first-child")) == 8


def test_markup_from_the_machine_is_shown_and_not_run(show, machine):
    markup = "<img src=x onerror=\"document.title='run'\"></pre></style><script>document.title='run'</script>"
    page = show("--level", "passive", "--label", markup)
    assert page.title != "run" and texts(page, ".brand span") == [markup]


def test_the_gpu_the_python_and_the_variables_come_first(show):
    facts = texts(show("demo", "apu"), "header .facts")[0]
    assert "gfx90c" in facts and "venv/bin/python" in facts and "HSA_OVERRIDE_GFX_VERSION=9.0.0" in facts
    assert "native with the fix" in texts(show("demo", "override"), "#coverage")[0]


def test_eight_gpus_make_a_matrix(show):
    page = show("demo", "node")
    assert [number for number, row in enumerate(texts(page, "#gpus tr")[1:]) if "✗" in row] == [6]
    assert len(texts(page, "#workloads .matrix tr")) == 9 and len(texts(page, "#workloads article")) <= 6


def test_the_plan_of_a_fix_is_shown(show, machine):
    machine.gpu("gfx1032").wheel("gfx1030")
    assert "HSA_OVERRIDE_GFX_VERSION" in texts(show("fix", "--dry-run", "--level", "passive"), "#plan pre")[0]

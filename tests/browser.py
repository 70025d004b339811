"""Headless Chromium, for the tests of pages. It opens only local files."""

import os
import shutil

import pytest


class Browser:
    def __init__(self, folder):
        webdriver = pytest.importorskip("selenium.webdriver")
        binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
        if not (binary and driver):
            pytest.skip("needs chromium and chromedriver on PATH")
        options = webdriver.ChromeOptions()
        options.binary_location = binary
        flags = "headless disable-gpu disable-quic no-first-run disable-sync"
        flags += " disable-background-networking disable-component-update"
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags += " no-sandbox"
        for flag in *flags.split(), f"user-data-dir={folder / 'profile'}":
            options.add_argument(f"--{flag}")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        self.driver = webdriver.Chrome(options, webdriver.ChromeService(driver))
        self.folder = folder
        self.run = self.driver.execute_script

    def open(self, markup, *, scheme="light", width=1100, height=800, scripts=True):
        command = self.driver.execute_cdp_cmd
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        command("Emulation.setDeviceMetricsOverride", size)
        feature = {"name": "prefers-color-scheme", "value": scheme}
        command("Emulation.setEmulatedMedia", {"features": [feature]})
        command("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        command("Input.dispatchMouseEvent", {"type": "mouseMoved", "x": 0, "y": 0})
        path = self.folder / "page.html"
        path.write_text(markup, encoding="utf-8")
        self.driver.get(path.as_uri())
        assert self.driver.get_log("browser") == []
        assert self.run("return performance.getEntriesByType('resource')") == []

    def find(self, selector):
        return self.driver.find_elements("css selector", selector)

    def wait_for(self, selector):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 10, poll_frequency=0.05).until(lambda _: self.find(selector))

    def texts(self, selector):
        """Of the elements that a reader can see."""
        return self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".filter(e => e.checkVisibility({visibilityProperty: true}))"
            ".map(e => e.innerText ?? e.textContent)",
            selector,
        )

    def boxes(self, selector):
        return self.run(
            "return [...document.querySelectorAll(arguments[0])]"
            ".map(e => e.getBoundingClientRect().toJSON())",
            selector,
        )

    def overflows(self):
        return self.run("const e = document.documentElement; return e.scrollWidth > e.clientWidth")

    def actions(self):
        from selenium.webdriver import ActionChains

        return ActionChains(self.driver, duration=0)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("browser"))
    yield browser
    browser.driver.quit()

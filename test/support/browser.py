"""Opens the product's pages in headless Chromium, as a user would."""

import base64
import os
import shutil
import time
from contextlib import contextmanager

import cv2
import numpy as np
import pytest

DESKTOP, PHONE = (1400, 900), (390, 740)
TIME_ZONE = "Asia/Tokyo"


@contextmanager
def chromium():
    webdriver = pytest.importorskip("selenium.webdriver")
    binary, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (binary and driver):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    flags = "headless window-size=1400,1000 disable-gpu disable-quic no-first-run disable-sync"
    flags += " disable-background-networking disable-component-update disable-dev-shm-usage"
    for flag in flags.split() + ["no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as browser:
        browser.execute_cdp_cmd("Emulation.setTimezoneOverride", {"timezoneId": TIME_ZONE})
        yield browser


class Page:
    def __init__(self, browser, path, screen=DESKTOP):
        self.browser, self.path = browser, path
        metrics = {"width": screen[0], "height": screen[1], "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        browser.get(path.as_uri())

    def all(self, selector):
        return self.browser.find_elements("css selector", selector)

    def text(self, selector):
        return self.all(selector)[0].text

    def texts(self, selector):
        return [each.text for each in self.all(selector)]

    def script(self, source, *arguments):
        return self.browser.execute_script(source, *arguments)

    def click(self, selector, index=0):
        target = self.all(selector)[index]
        self.script("arguments[0].scrollIntoView({block: 'nearest'})", target)
        target.click()

    def press(self, *keys):
        from selenium.webdriver import ActionChains, Keys

        ActionChains(self.browser).send_keys(*(getattr(Keys, key, key) for key in keys)).perform()

    def drag(self, selector, *points):
        """Press, move and let go, at points in shares of the element's size."""
        from selenium.webdriver import ActionChains

        target, actions = self.all(selector)[0], ActionChains(self.browser, duration=0)
        self.script("arguments[0].scrollIntoView({block: 'nearest'})", target)
        size = np.array([target.size["width"], target.size["height"]])
        for index, point in enumerate(points):
            actions.move_to_element_with_offset(
                target, *np.rint(size * np.subtract(point, 0.5)).astype(int).tolist()
            )
            if index == 0:
                actions.click_and_hold()
        actions.release().perform()

    def in_sight(self, selector):
        """Whether all of the element is on the screen, with nothing in front of it."""
        source = """const target = document.querySelector(arguments[0]), box = target.getBoundingClientRect();
            return [box.top + 3, box.bottom - 3].every(
                (y) => target.contains(document.elementFromPoint(box.left + box.width / 2, y)))"""
        return self.script(source, selector)

    def picture(self, selector, index=0):
        """An image's own pixels, in BGR or BGRA."""
        return _decoded(self.all(selector)[index].get_attribute("src").partition(",")[2])

    def screenshot(self, selector):
        """An element as the user sees it, in RGB."""
        return _decoded(self.all(selector)[0].screenshot_as_base64)[..., 2::-1]

    def download(self, selector):
        """Click, and give the file that the browser saves."""
        folder = self.path.with_name(f"downloads-{time.monotonic_ns()}")
        folder.mkdir()
        behaviour = {"behavior": "allow", "downloadPath": str(folder)}
        self.browser.execute_cdp_cmd("Browser.setDownloadBehavior", behaviour)
        self.click(selector)
        deadline = time.monotonic() + 60
        while not (
            files := [f for f in folder.iterdir() if f.suffix in (".csv", ".yaml") and f.stat().st_size]
        ):
            assert time.monotonic() < deadline, "nothing was saved"
            time.sleep(0.02)
        return files[0]


def _decoded(text):
    return cv2.imdecode(np.frombuffer(base64.b64decode(text), np.uint8), cv2.IMREAD_UNCHANGED).astype(int)

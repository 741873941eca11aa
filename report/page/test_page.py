"""Uses the HTML report in headless Chromium. ci/browser runs it."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

PROGRAM = str(Path(os.environ.get("TIDEMARK_BINARY", "build/tidemark")).resolve())
SCENARIOS = Path("properties/scenarios").resolve()
HEADER = "tidemark-trace 1\n"


class Page(unittest.TestCase):
    browser: Any

    @classmethod
    def setUpClass(cls) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium") or "chromium"
        for flag in (
            "--headless",
            "--disable-gpu",
            "--disable-quic",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-sync",
            "--host-resolver-rules=MAP * ~NOTFOUND",
            "--window-size=1280,940",
        ):
            options.add_argument(flag)
        if os.geteuid() == 0:
            options.add_argument("--no-sandbox")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        service = Service(shutil.which("chromedriver") or "chromedriver")
        cls.browser = webdriver.Chrome(options=options, service=service)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def tearDown(self) -> None:
        # Script errors end up here, and so does any attempt to load something.
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, arguments: str, status: int) -> None:
        command = [PROGRAM, *shlex.split(arguments), "--html", "page.html"]
        done = subprocess.run(command, cwd=self.home, capture_output=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.browser.get((self.home / "page.html").as_uri())

    def replay(self, trace: str, status: int, flags: str = "") -> None:
        (self.home / "case.trace").write_text(trace)
        self.open(f"replay case.trace {flags}", status)

    def find(self, selector: str) -> list[Any]:
        return list(self.browser.find_elements("css selector", f"main:not([hidden]) {selector}"))

    def texts(self, selector: str) -> list[str]:
        return [element.get_attribute("textContent") for element in self.find(selector)]

    def press(self, *keys: str) -> str:
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()
        return self.texts(".panel h2")[0]

    def wait_for(self, selector: str) -> None:
        WebDriverWait(self.browser, 30).until(lambda _: self.find(selector))

    def screenshot(self, name: str) -> None:
        if folder := os.environ.get("TIDEMARK_SCREENSHOTS"):
            Path(folder).mkdir(parents=True, exist_ok=True)
            self.browser.save_screenshot(f"{folder}/{name}.png")

    def test_failure_opens_on_its_last_step_with_the_lost_record_marked(self) -> None:
        self.open("check --protocol kafka-0.10 --property acked-durable --seed 1 --faults fence", 1)
        self.screenshot("campaign")
        self.find("td a")[0].click()
        self.wait_for(".panel h2")
        self.assertIn("breaks acked-durable", self.texts(".panel h2")[0])
        self.assertEqual(len(self.find(".blamed .marked")), 1)
        self.assertEqual(self.texts(".lane-name")[:2], ["clients", "b1"])
        self.screenshot("failure")
        self.browser.back()
        self.wait_for("td a")
        self.assertLessEqual({"broken", "never"}, set(self.texts("td span")))

    def test_answers_have_verdicts_probes_and_links_to_their_traces(self) -> None:
        for arguments, status, verdict in [
            ("compare --rule truncation=hw --runs 500 --bound depth=2", 1, "broken"),
            ("advise --set acks=1 --set min.insync.replicas=2 --runs 100", 0, "can be lost"),
        ]:
            with self.subTest(arguments):
                self.open(arguments, status)
                self.screenshot(arguments.split()[0])
                cells = " ".join(self.texts("td"))
                self.assertIn(verdict, cells)
                self.assertIn("clean-election", cells)
                self.find("td a")[0].click()
                self.wait_for(".panel h2")
                self.assertIn("breaks", self.texts(".panel h2")[0])

    def test_keys_clicks_and_the_address_choose_the_step(self) -> None:
        self.open(f"replay {shlex.quote(str(SCENARIOS / 'unclean-rollback.trace'))}", 0)
        self.assertEqual(self.press(Keys.LEFT), "start")
        self.assertEqual(self.press(Keys.RIGHT), "1. produce b1 acks=all records=2")
        self.assertEqual(self.texts(".marker text")[:2], ["HW 0", "LEO 2"])
        self.assertIn("b1.log_end_offset02", self.texts(".changes tr"))
        self.assertEqual(len(self.find(".arrow:not(.ahead)")), 1)

        last = self.press(Keys.END)
        self.assertEqual(self.press(Keys.DOWN), last)
        self.assertEqual(self.find(".arrow.ahead"), [])
        fills = {cell.value_of_css_property("fill") for cell in self.find(".batch rect")}
        self.assertEqual(len(fills), 2)
        earlier = self.press(Keys.PAGE_UP)
        self.screenshot("scenario")
        self.browser.refresh()
        self.assertEqual(self.texts(".panel h2"), [earlier])

        self.press(Keys.HOME)
        self.find(".row")[2].click()
        self.assertEqual(self.texts(".panel h2"), ["2. fetch-send b3"])

    def test_mismatch_shows_model_and_target_side_by_side(self) -> None:
        trace = f"{HEADER}rule kip-207=off\nproduce b1\nfetch b2\nfence b1\nmetadata b2\n"
        self.replay(trace + "latest-offset b2\n", 1, "--target native --rule kip-207=off")
        self.assertEqual(self.texts(".sides h3"), ["model", "target: native"])
        self.assertEqual(
            self.texts(".mismatch td"), ["reply.error", "NONE", "OFFSET_NOT_AVAILABLE"]
        )
        left, right = (side.rect for side in self.find(".sides .state"))
        self.assertEqual(left["y"], right["y"])
        self.screenshot("mismatch")

    def test_markup_in_a_trace_or_path_stays_text(self) -> None:
        markup = "</script></pre><img src=x><!--<script>"
        path = self.home / "<img src=x>.trace"
        path.write_text(f"# {markup}\n{HEADER}tick\n")
        self.open(f"replay {shlex.quote(path.name)}", 0)
        self.assertIn(markup, self.texts("pre")[0])
        self.assertIn(path.name, self.texts("h1")[0])
        self.assertEqual(self.find("img"), [])
        self.assertEqual(self.press(Keys.END), "1. tick")

    def test_long_trace_shows_its_end(self) -> None:
        self.replay(f"{HEADER}set replication.factor=5\n" + "produce b1\nfetch b5\n" * 600, 0)
        self.assertEqual(self.press(Keys.HOME), "(400 earlier steps)")
        self.assertIn("fetch-receive b5", self.press(Keys.END))
        self.assertIn("w600", self.texts(".batch text"))
        self.screenshot("long")


if __name__ == "__main__":
    unittest.main()

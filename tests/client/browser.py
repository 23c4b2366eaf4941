"""Headless Chromium, driven through chromedriver's WebDriver protocol."""
import base64
import contextlib
import json
import os
import shutil
import time
import urllib.request
from typing import Any, Iterator

import harness

PATIENCE_SECONDS = 60
FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
    "--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1",
]


def is_installed() -> bool:
    return bool(shutil.which("chromium") and shutil.which("chromedriver"))


class Browser:
    def __init__(self, url: str) -> None:
        self.url = url

    def send(self, path: str, body: Any = None, method: str = "POST") -> Any:
        data = json.dumps(body or {}).encode() if method == "POST" else None
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(urllib.request.Request(self.url + path, data, method=method)) as reply:
            return json.load(reply)["value"]

    def visit(self, url: str) -> None:
        self.send("/url", {"url": url})

    def evaluate(self, expression: str, *arguments: Any) -> Any:
        return self.send("/execute/sync", {"script": f"return {expression}", "args": arguments})

    def texts(self, selector: str) -> list[str]:
        return list(self.evaluate("[...document.querySelectorAll(arguments[0])].map(n => n.textContent)", selector))

    def wait_for(self, selector: str, text: str) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in "\n".join(found := self.texts(selector)):
            if time.monotonic() > deadline:
                raise AssertionError(f"{selector} never held {text!r}, only {found!r}")
            time.sleep(0.03)

    def element(self, selector: str) -> str:
        [identifier] = self.send("/element", {"using": "css selector", "value": selector}).values()
        return f"/element/{identifier}"

    def click(self, selector: str) -> None:
        self.send(self.element(selector) + "/click")

    def retype(self, selector: str, text: str) -> None:
        self.send(self.element(selector) + "/clear")
        self.send(self.element(selector) + "/value", {"text": text})

    def console(self) -> list[dict[str, str]]:
        return list(self.send("/se/log", {"type": "browser"}))

    def screenshot(self) -> bytes:
        return base64.b64decode(self.send("/screenshot", method="GET"))


@contextlib.contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    # Chromium does not start as root with its sandbox.
    arguments = FLAGS + list(flags) + (["--no-sandbox"] if os.geteuid() == 0 else [])
    options = {"goog:chromeOptions": {"binary": shutil.which("chromium"), "args": arguments}}
    with harness.process("chromedriver", "--port=0") as driver:
        browser = Browser(f"http://127.0.0.1:{harness.word_after(driver, 'successfully on port')}/session")
        browser.url += "/" + browser.send("", {"capabilities": {"alwaysMatch": options}})["sessionId"]
        try:
            yield browser
        finally:
            browser.send("", method="DELETE")

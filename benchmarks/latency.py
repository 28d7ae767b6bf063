"""How soon the charts appear in Chromium: after start-up, after a change, and while playing."""

import os
import statistics
import tempfile
import time

from playwright.sync_api import Browser

from .serving import serve
from .tab import Tab, chromium

RATES = ("0.2", "0.05", "0.5", "0.02", "1") * 4
PLAYED = {
    "Reference run A": "",
    "Reference run C": "?data=iris&trainer=softmax&scaling=none&learning_rate=1e-4&epochs=1000"
    "&split=holdout&seed=2",
    "Digits, 1,000 epochs": "?data=digits&trainer=softmax&learning_rate=0.001&epochs=1000",
}
_PLAY = """() => new Promise((done) => {
  const button = document.querySelector(".dl-transport button"), start = performance.now();
  let frames = 0;
  document.addEventListener("drawn", () => {
    frames += 1;
    if (button.textContent === "Play") done([frames, (performance.now() - start) / 1000]);
  });
  button.click();
})"""


def seconds_to_first_chart(browser: Browser, numba_cache: str) -> float:
    start = time.perf_counter()
    with serve(environment=os.environ | {"NUMBA_CACHE_DIR": numba_cache}) as server:
        page = browser.new_page()
        page.goto(server.url)
        page.locator('[data-panel="confusion"] .hm').wait_for(timeout=120_000)
        seconds = time.perf_counter() - start
        page.close()
    return seconds


def main() -> None:
    with chromium() as browser, tempfile.TemporaryDirectory() as cache:
        print(f"Start to first chart, compiling: {seconds_to_first_chart(browser, cache):.1f} s")
        later = statistics.median(seconds_to_first_chart(browser, cache) for _ in range(3))
        print(f"Start to first chart, afterwards: {later:.1f} s")
        with serve() as server:
            tab = Tab(browser, server.url)
            waits = []
            for rate in RATES:
                waits.append(tab.timed_entry("Exact rate", rate))
                tab.settle(1200)
            median = statistics.median(waits)
            print(f"Change to four charts: median {median:.0f} ms, worst {max(waits):.0f} ms")
            for name, query in PLAYED.items():
                tab.visit(server.url + query)
                tab.settle(3000)
                frames, seconds = tab.page.evaluate(_PLAY)
                print(f"{name}: plays in {seconds:.1f} s, {frames / seconds:.1f} frames a second")


if __name__ == "__main__":
    main()

"""The dashboard in a full room, over a long visit, and after a tab closes. All on loopback.

python -m benchmarks.load [room] [visit] [departure]
"""

import random
import statistics
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import psutil

from core import cross_validate, load_dataset, read_table
from core.records.link import read_link

from .serving import Server, serve
from .tab import Tab, chromium

VISITORS, SECONDS, CHANGES = 10, 120, 500
LONG_RUN = "?data=digits&trainer=softmax&learning_rate=0.001&epochs=100000&folds=20"
GRACE = 5


class Seen(NamedTuple):
    waits: list[float]
    headlines: list[tuple[str, str]]  # the address, and the mean F1 shown with it
    faults: list[str]


def room(folder: Path) -> None:
    """Nine visitors change the rate on a table of their own, while one trains a long run."""
    tables = [_write_table(folder / f"table-{n}.csv", 400, 8, n) for n in range(VISITORS)]
    with serve() as server, ThreadPoolExecutor(VISITORS) as threads:
        ready = threading.Barrier(VISITORS, timeout=900)
        visits = [threads.submit(_visitor, server, tables, n, ready) for n in range(VISITORS)]
        seen = [visit.result() for visit in visits]
        logged = server.log.read_text().count("Traceback")
    wrong = 0
    for table, one in zip(tables, seen, strict=True):
        for address, shown in one.headlines:
            source, settings = read_link(parse_qsl(urlsplit(address).query)).experiment
            data = read_table(table) if source.digest else load_dataset(source.name)
            wrong += not shown.startswith(
                f"{cross_validate(data, settings).scores().f1.mean():.4f}"
            )
    waits = [wait for one in seen for wait in one.waits]
    faults = [fault for one in seen for fault in one.faults]
    print(f"Room: {len(waits)} changes by {VISITORS} visitors in {SECONDS} s.")
    print(f"  Wait: median {statistics.median(waits):.0f} ms, worst {max(waits):.0f} ms.")
    print(f"  Unlike a lone run: {wrong}. Faults: {faults}. Tracebacks logged: {logged}.")


def _visitor(server: Server, tables: list[Path], number: int, ready: threading.Barrier) -> Seen:
    seen, draw, is_long = Seen([], [], []), random.Random(number), number == 0
    with chromium() as browser:
        tab = Tab(browser, f"{server.url}/data{LONG_RUN * is_long}", (1280, 720))
        tab.upload(tables[number])
        if not is_long:
            tab.click("Train on it")
        ready.wait()
        if is_long:
            tab.go_to("Train", settle=False)
        end = time.monotonic() + SECONDS
        while time.monotonic() < end:
            time.sleep(draw.uniform(1, 4))  # a look at the charts
            if is_long:
                tab.panel("folds").get_by_label("Score").select_option(index=draw.randrange(4))
            else:
                seen.waits.append(tab.timed_entry("Exact rate", f"{10 ** draw.uniform(-3, 0):.5g}"))
                seen.headlines.append((tab.page.url, tab.headline[0]))
            seen.faults.extend(tab.tracebacks)
        if is_long and not tab.page.get_by_role("button", name="Stop").first.is_visible():
            seen.faults.append("the long run had ended")
        tab.control("Dataset").click()
        tab.page.get_by_role("option", name="Iris", exact=True).wait_for()
        listed = tab.page.locator('[role="listbox"] [role="option"]').all_inner_texts()
        if [name for name in listed if name.endswith(".csv")] != [tables[number].name]:
            seen.faults.append(f"visitor {number} sees {listed}")
        seen.faults.extend(tab.outside_requests)
    return seen


def visit(_: Path) -> None:
    """One visitor changes the rate again and again, now and then waiting for the diagnosis."""
    draw = random.Random(0)
    with serve() as server, chromium() as browser:
        tab, sizes = Tab(browser, server.url), []
        for change in range(1, CHANGES + 1):
            tab.timed_entry("Exact rate", f"{10 ** draw.uniform(-3, 1):.5g}")
            if change % 5 == 0:
                tab.settle(700)
            if change % 50 == 0:
                sizes.append(f"{_megabytes(server):.0f}")
    print(f"Visit: the server's memory after each 50 of {CHANGES} changes: {', '.join(sizes)} MB.")


def departure(folder: Path) -> None:
    """A visitor uploads a large table, starts a long run on it, and closes the tab."""
    table = _write_table(folder / "large.csv", 500_000, 50, 0)
    with serve(f"--server.disconnectedSessionTTL={GRACE}") as server, chromium() as browser:
        process = psutil.Process(server.pid)
        Tab(browser, server.url).close()
        tab, before = Tab(browser, server.url + "/data"), _megabytes(server)
        tab.upload(table)
        tab.click("Train on it")
        tab.enter("Epochs", "10000", settle=False)
        time.sleep(3)
        busy, held = process.cpu_percent(2), _megabytes(server)
        tab.close()
        time.sleep(2)
        idle = process.cpu_percent(2)
        time.sleep(GRACE + 3)
        print(f"Departure: CPU {busy:.0f}% while training, {idle:.0f}% two seconds after closing.")
        after = _megabytes(server)
        print(f"  Memory: {before:.0f} MB before, {held:.0f} with the table, {after:.0f} after.")


def _write_table(path: Path, n_rows: int, n_features: int, seed: int) -> Path:
    X = np.random.default_rng(seed).normal(size=(n_rows, n_features + 1)).round(4)
    table = (
        pd.DataFrame(X[:, 1:])
        .add_prefix("x")
        .assign(label=np.where(X[:, :4].sum(1) > 0, "yes", "no"))
    )
    table.to_csv(path, index=False)
    return path


def _megabytes(server: Server) -> float:
    return psutil.Process(server.pid).memory_info().rss / 1e6


if __name__ == "__main__":
    for part in (room, visit, departure):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))

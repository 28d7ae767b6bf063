import pytest
from playwright.sync_api import expect

from benchmarks.serving import serve
from benchmarks.tab import Tab

expect.set_options(timeout=60_000)


@pytest.fixture(scope="package")
def server(browser):
    with serve() as running:
        yield running
        assert "Traceback" not in running.log.read_text()


@pytest.fixture
def open_tab(browser, server):
    """Opens a new visitor's tab. Each must end with no traceback and no outside request."""
    tabs = []

    def open_tab(address="/", **options):
        tabs.append(Tab(browser, address if "://" in address else server.url + address, **options))
        return tabs[-1]

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.tracebacks + tab.outside_requests]
    for tab in tabs:
        tab.close()
    assert faults == []

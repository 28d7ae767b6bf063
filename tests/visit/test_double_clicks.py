"""The second click of a double click comes before the button has been redrawn."""

import time

from pages.shared.visit import Visit


def test_pin_pins_once():
    visit = Visit()
    visit.pin()
    visit.pin()
    assert [pin.name for pin in visit.pins] == ["Run 1"]


def test_stop_still_says_how_many_epochs_were_planned():
    visit = Visit()
    visit.choose_dataset("digits")
    visit.change(epochs=100_000)
    while visit.bench.follow(visit.current, visit.data).result is None:
        time.sleep(0.01)
    visit.stop_training()
    visit.stop_training()
    assert visit.notice.startswith(f"Stopped at epoch {visit.settings.epochs:,} of 100,000")

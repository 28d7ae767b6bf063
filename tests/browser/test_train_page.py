import re

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from core import Settings, cross_validate, load_dataset

PANELS = ("loss", "folds", "margins", "confusion")
LONG_RUN = "/?data=digits&trainer=softmax&learning_rate=0.001&epochs=20000&folds=20"


def mean_f1(name, settings, epoch=None):
    return f"{cross_validate(load_dataset(name), settings).scores(epoch).f1.mean():.4f}"


def drawn(tab):
    return [tab.figure(panel, "JSON.stringify(plot.data)") for panel in PANELS]


@pytest.mark.parametrize("size", [(1440, 900), (1280, 720)])
def test_it_opens_on_reference_run_a_with_all_four_charts_in_view(open_tab, size):
    tab = open_tab(size=size)
    assert tab.headline[0].startswith("0.9497")
    assert tab.headline[2] == "23.20"
    boxes = [tab.panel(panel).bounding_box() for panel in PANELS]
    assert all(box["height"] > 200 and box["y"] + box["height"] <= size[1] for box in boxes)
    tab.enter("Exact rate", "0.00001")
    tab.page.locator(".st-key-fix button").wait_for()
    assert [tab.panel(panel).bounding_box() for panel in PANELS] == boxes


def test_each_of_the_six_controls_moves_the_charts(open_tab):
    tab = open_tab()
    slider = tab.page.get_by_role("slider", name="Learning rate")
    for change in (
        lambda: tab.choose("Scaling", "Row length"),
        lambda: tab.enter("Exact rate", "0.37"),
        lambda: (slider.press("ArrowRight"), tab.settle(900)),
        lambda: tab.enter("Epochs", "20"),
        lambda: tab.choose("Folds", "Hold-out"),
        lambda: tab.choose("Trainer", "Softmax"),
        lambda: tab.choose("Dataset", "Wine"),
    ):
        before = drawn(tab)
        change()
        assert drawn(tab)[0] != before[0]
        assert drawn(tab)[2] != before[2]


def test_hand_tuning_survives_pages_datasets_and_trainers(open_tab):
    tab = open_tab()
    tab.enter("Exact rate", "0.37")
    expected = mean_f1("breast_cancer", Settings(learning_rate=0.37, scale_on="all", split="kfold"))
    for away, back in (
        (lambda: tab.go_to("Lessons"), lambda: tab.go_to("Train")),
        (lambda: tab.choose("Dataset", "Iris"), lambda: tab.choose("Dataset", "Breast cancer")),
        (lambda: tab.choose("Trainer", "Sigmoid"), lambda: tab.choose("Trainer", "SGD")),
        (lambda: tab.choose("Start from", "B. Two irises, sigmoid"), lambda: tab.click("Undo")),
    ):
        away()
        back()
        assert tab.control("Exact rate").input_value() == "0.37"
        assert tab.headline[0].startswith(expected)


def test_a_new_trainer_gets_a_suggested_rate_and_one_click_keeps_the_old(open_tab):
    tab = open_tab()
    tab.choose("Trainer", "Softmax")
    assert tab.control("Exact rate").input_value() != "0.1"
    assert tab.control("Scaling").input_value() == "Column max"
    assert "summed loss" in tab.text
    tab.click("Keep the previous rate, 0.1")
    assert tab.control("Exact rate").input_value() == "0.1"


def test_bad_input_is_a_sentence_and_the_last_good_run_stays(open_tab):
    tab = open_tab()
    tab.enter("Exact rate", "0")
    assert "Choose a number from 1e-12" in tab.page.get_by_role("alert").first.inner_text()
    assert tab.headline[0].startswith("0.9497")
    assert tab.control("Exact rate").input_value() == "0.1"


def test_the_slider_drives_the_charts_while_it_is_dragged(open_tab):
    tab = open_tab()
    before, box = drawn(tab), tab.control("Epoch").bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] - 8, box["y"] + box["height"] / 2)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + box["width"] / 8, box["y"] + box["height"] / 2)
    tab.settle()
    epoch = int(re.search(r"Epoch (\d+) of 50", tab.text)[1])
    assert 0 < epoch < 10
    assert all(now != then for now, then in zip(drawn(tab), before, strict=True))
    settings = Settings(scale_on="all", split="kfold")
    assert tab.headline[0].startswith(mean_f1("breast_cancer", settings, epoch))
    tab.page.mouse.up()
    tab.settle()
    assert f"epoch={epoch}" in tab.page.url
    assert f"Each fold, at epoch {epoch}" in tab.text


def test_a_stack_of_bars_looks_the_same_in_motion_as_at_rest(open_tab):
    tab = open_tab(LONG_RUN.replace("20000", "20"))
    # Corners are in the axes' units, since Plotly's margin can settle by a pixel one draw late.
    bars = """[...plot.querySelectorAll(".point path")]
      .filter((bar) => bar.getBBox().height)
      .map(({ style, __data__: { p0, p1, s0, s1 } }) => [style.fill, [p0, p1, s0, s1]])"""
    box = tab.control("Epoch").bounding_box()
    tab.page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    tab.page.mouse.down()
    tab.settle()
    in_motion = tab.figure("margins", bars)
    assert tab.figure("margins", "plot.data.length") == 1
    tab.page.mouse.up()
    tab.settle()
    assert tab.figure("margins", "plot.data.length") == 10
    assert len({colour for colour, _ in in_motion}) == 10
    assert sum(top - bottom for _, (_, _, bottom, top) in in_motion) == 1797
    assert in_motion == tab.figure("margins", bars)


def test_play_runs_to_the_end_and_a_zoom_outlasts_it_and_a_change(open_tab):
    tab = open_tab()
    box = tab.panel("loss").locator(".nsewdrag").bounding_box()
    tab.page.mouse.move(box["x"] + 40, box["y"] + 20)
    tab.page.mouse.down()
    tab.page.mouse.move(box["x"] + 200, box["y"] + 130, steps=4)
    tab.page.mouse.up()
    tab.settle()
    zoomed = tab.figure("loss", "(plot.mark = 1, plot.layout.xaxis.range)")
    assert zoomed[1] < 40
    tab.click("Play", settle=False)
    expect(tab.page.get_by_role("button", name="Pause")).to_be_visible()
    expect(tab.page.get_by_role("button", name="Play")).to_be_visible()
    assert "Epoch 50 of 50" in tab.text
    tab.enter("Exact rate", "0.2")
    assert tab.figure("loss", "[plot.mark, plot.layout.xaxis.range]") == [1, zoomed]


def test_view_controls_rescore_without_a_new_run(open_tab):
    tab = open_tab()
    tab.pick("folds", "Positive class", "Positive: malignant")
    assert tab.headline[0].startswith("0.9267")
    tab.pick("confusion", "Fold", "Fold 0")
    assert sum(map(sum, tab.figure("confusion", "plot.data[0].z"))) == 114
    assert tab.page.get_by_role("button", name="Undo").is_disabled()


def test_a_change_gets_a_ghost_and_a_verdict(open_tab):
    tab = open_tab()
    tab.enter("Exact rate", "0.37")
    assert re.search(r"Learning rate 0.1 → 0.37: F1 0.9497 → 0.9584 .* noise \(p = ", tab.text)
    assert all("Previous" in tab.panel(panel).inner_text() for panel in ("loss", "folds"))


def test_a_long_run_draws_as_it_trains_and_stop_keeps_what_was_trained(open_tab):
    tab = open_tab(LONG_RUN.replace("20000", "10"))
    tab.enter("Epochs", "20000", settle=False)
    reached = "() => document.querySelector('.dl-plot').data.at(-1).x.at(-1) > {}"
    tab.page.wait_for_function(reached.format(10))
    tab.page.wait_for_function(reached.format(tab.figure("loss", "plot.data.at(-1).x.at(-1)")))
    tab.page.locator(".st-key-strip").get_by_role("button", name="Stop").click()
    tab.settle()
    epochs = int(tab.control("Epochs").input_value())
    assert 10 < epochs < 20000
    assert f"Stopped at epoch {epochs:,} of 20,000" in tab.text
    settings = Settings("softmax", learning_rate=0.001, epochs=epochs, folds=20)
    assert tab.headline[0].startswith(mean_f1("digits", settings))


def test_changing_a_setting_cancels_a_long_run(open_tab):
    tab = open_tab(LONG_RUN.replace("20000", "10"))
    tab.enter("Epochs", "100000", settle=False)
    expect(tab.page.get_by_text(re.compile("of 100,000"))).to_be_visible()
    tab.enter("Epochs", "5")
    assert "Epoch 5 of 5" in tab.text


def test_the_sklearn_trainer_says_that_it_has_no_epochs(open_tab):
    tab = open_tab("/?data=iris&trainer=sklearn")
    assert tab.control("Epochs").is_disabled()
    assert tab.control("Exact rate").is_disabled()
    assert "scikit-learn has no epochs" in tab.page.locator(".dl-stage").inner_text()
    assert len(set(tab.figure("loss", "plot.data.at(-1).y"))) == 1


def test_a_bad_run_is_explained_and_its_fix_gives_what_it_promised(open_tab):
    tab = open_tab(
        "/?data=iris&trainer=softmax&scaling=standard&learning_rate=0.001&split=kfold&folds=3&epochs=1000"
    )
    assert tab.headline[1] == "0.0000"
    fix = tab.page.locator(".st-key-fix button")
    promised = float(fix.inner_text().split("→")[-1])
    assert tab.page.locator(".dl-evidence").count() == 1
    fix.click()
    tab.settle()
    assert float(tab.headline[1]) == pytest.approx(promised, abs=0.006)
    expect(tab.page.get_by_text("Healthy.")).to_be_visible()


def test_news_that_arrives_while_the_charts_script_loads_leaves_the_charts_drawn(open_tab):
    # Streamlit imports the script from a Blob. This one waits until the test lets it go on.
    tab = open_tab()
    tab.page.add_init_script("""window.Blob = class extends Blob {
      constructor(parts, options) {
        const ours = String(parts?.[0]).includes("class Stage");
        super(ours ? ["await new Promise((go) => (window.go = go));", ...parts] : parts, options);
      }
    }""")
    tab.visit(tab.page.url, settle=False)
    tab.page.wait_for_function("'go' in window")
    tab.enter("Epochs", "7", settle=False)
    expect(tab.page.get_by_text("Each fold, at epoch 7")).to_be_visible()
    # The diagnosis is the last news. Any that came after the script would draw the charts anew.
    expect(tab.page.locator(".st-key-fix").or_(tab.page.get_by_text("Healthy."))).to_be_visible()
    expect(tab.page.get_by_test_id("stApp")).to_have_attribute(
        "data-test-script-state", "notRunning"
    )
    tab.page.wait_for_timeout(500)
    tab.page.evaluate("go()")
    expect(tab.page.locator(".dl-plot .cartesianlayer")).to_have_count(4)
    expect(tab.page.get_by_text("Epoch 7 of 7")).to_be_visible()


def test_leaving_the_page_frees_its_charts(open_tab):
    tab = open_tab()
    tab.figure("loss", "void (window.left = plot)")
    tab.go_to("Data")
    assert tab.page.evaluate("'data' in left") is False


def test_the_poll_is_in_no_container_that_the_next_run_could_inherit(open_tab):
    tab, frames = open_tab("/"), []
    tab.page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    tab.visit(tab.page.url)
    messages = [ForwardMsg.FromString(frame) for frame in frames]
    assert {len(one.metadata.delta_path) for one in messages if one.delta.fragment_id} == {2}


def test_a_click_that_a_poll_carries_too_is_done_once(open_tab):
    tab = open_tab(LONG_RUN.replace("20000", "10"))
    tab.page.add_init_script("""{
      const every = window.setInterval;
      window.setInterval = (call, ms) => {
        if (Math.round(ms) === 200) window.poll = call;
        return every(call, ms);
      };
    }""")
    tab.visit(tab.page.url)
    tab.enter("Epochs", "11")
    tab.enter("Epochs", "100000", settle=False)
    tab.page.wait_for_function("document.querySelector('.dl-plot').data.at(-1).x.at(-1) > 11")
    tab.page.get_by_role("button", name="Undo").evaluate("""(button) => {
      button.click();
      window.poll();
      for (const end = performance.now() + 1500; performance.now() < end; );  // a busy browser
    }""")
    tab.settle()
    assert tab.control("Epochs").input_value() == "11"

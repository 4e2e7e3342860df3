#!/usr/bin/python3
"""Works each switch, by its control and by its key, and reads the changed numbers."""

import driver
import scenes
from driver import Hotline, wait
from scenes import Table, choose, live, play, record, reported


def test_zero_decay_and_all():
    with live() as (app, table):
        app.click("All")
        table.row("act_one", lambda row: row.samples >= 200)
        app.click("Zero")
        play(2)
        table.row("act_two", lambda row: row.self > 90)
        wait(lambda: not table.get("act_one"), "Zero to forget the first act")

        app.key("Z")
        whole = table.row("act_one").samples
        assert whole >= 200

        app.key("z", "z")
        wait(lambda: app.title().endswith("[decay]"), "the title to say decay")
        faded = table.row("act_one", lambda row: row.samples < whole).samples
        later = table.row("act_one", lambda row: row.samples < faded).samples
        assert any(abs(faded * (7 / 8) ** n - later) <= 1 for n in range(1, 20)), (faded, later)

        app.click("All")
        table.row("act_one", lambda row: row.samples == whole)


def test_an_idle_interval_reads_as_idle():
    with live() as (app, table):
        play(0)
        app.find("Idle: no samples in the last interval")
        wait(lambda: (rows := table.rows()) and all("no samples" in row.label for row in rows))
        play(2)
        table.row("act_two", lambda row: row.samples)
        app.wait_gone("Idle.*")


def test_interval():
    with live() as (app, table):
        app.find("1 s")
        scenes.wait_for_refreshes(app, 2)
        usual = table.row("act_one", lambda row: row.samples).samples
        app.key("I")
        app.find("2 s")
        table.row("act_one", lambda row: (row.samples or 0) > 1.3 * usual)
        app.key("I", "I")
        app.find("0.25 s")
        table.row("act_one", lambda row: row.samples and row.samples < 0.7 * usual)


def test_absolute_and_relative_under_a_module_filter():
    path = record()
    with Hotline(path) as app:
        table = Table(app)
        table.wait_agrees(reported(path))
        choose(app, table, "parse")
        app.key("d")
        app.find("Module: scenes")
        table.wait_agrees(reported(path, "--dsos", "scenes"))
        absolute = table.row("parse").self

        app.click("Relative")
        table.wait_agrees(reported(path, "--dsos", "scenes", "--percentage", "relative"))
        assert table.row("parse").self > absolute
        assert abs(sum(row.self for row in table.rows()) - 100) < 1
        app.key("F")
        table.row("parse", lambda row: row.self == absolute)

        app.click("Remove “Module: scenes”")
        table.wait_agrees(reported(path))
        app.key("ctrl+z")
        table.wait_agrees(reported(path, "--dsos", "scenes"))
        app.click("Undo Filter Change")
        app.wait_gone("Module: scenes")


def test_my_code_and_inlined_functions():
    path = record()
    with Hotline(path, size=(1360, 1080)) as app:
        table = Table(app)
        inlined = table.row("scramble")
        assert ", inlined, " in inlined.label and table.row("encode").samples < inlined.samples
        app.click("Inlined")
        table.row("encode", lambda row: row.samples >= inlined.samples)
        assert not table.get("scramble")
        app.key("i")
        table.row("scramble")

        own = table.row("arrange")
        app.key("m")
        table.wait_agrees(reported(path, "--my-code"))
        assert table.row("arrange").samples > own.samples
        app.click("My Code")
        table.row("arrange", lambda row: row.samples == own.samples)


def test_percent_limit_and_search():
    with Hotline(record()) as app:
        table = Table(app)
        table.row("scramble")
        rows = table.rows()
        app.key("L", "L", "L", "L")
        app.find("≥ 5%")
        wait(lambda: all(row.total >= 5 for row in table.rows()), "the small rows to go")
        assert {row.name for row in rows if row.total > 5} <= set(table.names())
        app.key("L")

        app.key("slash")
        app.type("PAI")
        wait(lambda: table.names() == ["paint", "run_painter"], "the matches")
        assert table.row("paint").label in [row.label for row in rows]
        app.type("sley")
        app.find("No Results")
        app.key("Escape")
        wait(lambda: len(table.rows()) == len(rows), "all rows")


def test_a_search_becomes_a_filter():
    path = record()
    with Hotline(path) as app:
        table = Table(app)
        table.row("scramble")
        app.key("slash")
        app.type("painter")
        app.key("Return")
        app.find("Show Only")
        app.key("Return")
        app.find("Command: painter", "label")
        table.wait_agrees(reported(path, "--comms", "painter"))


def test_thread_zoom_and_the_context_menu():
    path = record()
    with Hotline(path) as app:
        table = Table(app)
        table.row("scramble")
        choose(app, table, "paint")
        app.key("t")
        app.find(r"Thread: painter \(\d+\)")
        table.wait_agrees(reported(path, "--comms", "painter"))
        app.key("t")
        table.wait_agrees(reported(path))

        app.point_at(table.row("parse").node, "click", 3)
        app.find(role="menu")
        app.key("Return")
        app.find("Function: parse", "label")
        table.wait_agrees(reported(path, "--symbols", "parse"))


def test_hides_kernel_and_user():
    scenes.need_kernel_samples()
    with Hotline(record(rounds=15, event="cpu-clock")) as app:
        table = Table(app)

        def sampled_in_kernel():
            return {"[kernel" in row.label for row in table.rows() if row.samples}

        wait(lambda: sampled_in_kernel() == {True, False}, "both")
        app.key("K")
        app.find("Kernel hidden")
        wait(lambda: sampled_in_kernel() == {False}, "user space alone")
        app.key("U")
        app.find("User space hidden")
        wait(lambda: sampled_in_kernel() == {True}, "the kernel alone")


def test_a_range_on_the_timeline():
    path = record()
    with Hotline(path) as app:
        table = Table(app)
        table.row("scramble")
        timeline = app.find(r"Timeline, scenes \(\d+\): .*, painter \(\d+\): .*")
        finish = table.row("finish").samples

        app.point_at(timeline, "mousedown", 1, "mousemove_relative", 700, 0, "mouseup", 1)
        app.find(r"Remove “[\d.]+ s to [\d.]+ s .*”")
        table.row("finish", lambda row: row.samples == finish and row.self > 100 * finish / total(path))
        in_range = app.n_samples()
        assert in_range < total(path)

        app.click("Save Range…")
        app.choose_file(driver.scratch("range.data"))
        wait(driver.scratch("range.data").exists, "the file")
        table.wait_agrees(reported(driver.scratch("range.data")))

        app.key("T", "Escape")
        table.wait_agrees(reported(path))
        app.key("Right")
        wait(lambda: table.get("parse") and not table.get("finish"), "the start of the run")


def test_goes_back_to_a_range_while_frozen():
    with live() as (app, table):
        scenes.wait_for_refreshes(app, 2)
        play(2)
        wait(lambda: table.get("act_two") and not table.get("act_one"), "the second act")
        app.key("f", "T", "Right")
        table.row("act_one", lambda row: row.samples)
        assert not table.get("act_two")
        app.click("Zero")
        table.row("act_two")


def total(path):
    return sum(samples for samples, share in reported(path).values())


driver.main()

#!/usr/bin/python3
"""The function table, the tree, the flame graph and the lines, alone and in a comparison."""

import re
from pathlib import Path

import driver
import scenes
from driver import Hotline, wait
from scenes import Table, choose, clipboard, live, play, record

SOURCE_LINES = Path(__file__).with_name("scenes.c").read_text().splitlines()
PARSER_LINE = next(n for n, text in enumerate(SOURCE_LINES, 1) if "the parser's line" in text)

TALL = (1360, 1080)  # newer GTK lists only the rows that are on show


def is_falling(numbers):
    return len(numbers) > 3 and numbers == sorted(numbers, reverse=True)


def test_sorts_expands_and_copies():
    with Hotline(record(), size=TALL) as app:
        table = Table(app)
        table.row("scramble")
        assert is_falling([row.samples for row in table.rows()])
        app.click("Sort by Total")
        wait(lambda: is_falling([row.total_samples for row in table.rows()]), "order by Total")
        app.click("Sort by Function")
        wait(lambda: is_falling([name.lower() for name in reversed(table.names())]), "A to Z")
        app.click("Sort by Function")
        wait(lambda: is_falling([name.lower() for name in table.names()]), "Z to A")
        app.click("Sort by Self")
        wait(lambda: table.names()[0] == "parse", "order by Self")

        choose(app, table, "parse")
        parse = table.row("parse")
        app.key("Right")
        assert table.row("Called by main").samples == parse.samples
        assert table.names()[:2] == ["parse", "Called by main"]
        app.key("ctrl+c")
        wait(lambda: re.search(rf"\n{parse.self}%\t\d+ ms\t.*\tparse\tscenes\n$", clipboard()), "a row")
        app.key("ctrl+shift+c")
        wait(lambda: len(clipboard().splitlines()) == len(table.rows()) + 1, "all rows")
        app.key("Left")
        wait(lambda: not table.get("Called by main"), "the callers to go")


def test_callers_and_callees():
    with Hotline(record()) as app:
        table, callers, callees = (Table(app, title) for title in ("Functions", "Callers", "Callees"))
        table.row("scramble")
        choose(app, table, "scramble")
        assert callers.row("encode").total_samples == table.row("scramble").total_samples

        app.point_at(callers.row("encode").node, "click", "--repeat", 2, "--delay", 40, 1)
        table.wait_selected("encode")
        callers.row("main")
        assert callees.row("scramble").total_samples == table.row("scramble").total_samples
        app.key("c")
        app.wait_gone("Callers", "list")


def test_groups():
    with Hotline(record()) as app:
        table = Table(app)
        table.row("scramble")
        paint = table.row("paint").samples
        for key in ("process", "thread", "module"):
            app.action(f"view.group-{key}")

        def outline():
            return [re.sub(r" \(\d+\)", " (id)", name) for name in table.names()]

        wait(lambda: outline() == ["scenes (id)", "scenes (id)", "painter (id)"], "the threads")
        assert table.rows()[0].total == 100
        choose(app, table, table.names()[2])
        app.key("Right")
        table.row("scenes")
        app.key("Down", "Right")
        table.row("paint", lambda row: row.samples == paint)
        assert outline()[2:5] == ["painter (id)", "scenes", "paint"]

        app.key("Left", "Left", "t")
        app.find(r"Thread: painter \(\d+\)")
        app.action("view.group-cpu")
        wait(lambda: re.fullmatch(r"CPU \d+", table.names()[2]), "CPUs")


def test_one_selection_in_all_views():
    with Hotline(record(), size=TALL) as app:
        functions = Table(app)
        functions.row("scramble")
        parse = functions.row("parse")

        app.key("alt+2")
        tree = Table(app, "Tree")
        assert tree.row("parse").samples == parse.samples, "the hottest path is open"
        assert not tree.get("paint")
        choose(app, tree, "descend")
        app.key("Right")
        wait(lambda: tree.names().count("descend") == 2, "the recursion")
        app.point_at(app.find("Fold Recursion", "check box"), "click", 1)
        tree.row("descend", lambda row: row.samples == row.total_samples)

        app.key("alt+3")
        app.find(r"Flame graph, level \d+: descend, .*")

        app.key("alt+4")
        lines = Table(app, "Lines")
        hot = wait(lambda: next((row for row in lines.rows() if "the parser's line" in row.label), None))
        assert hot.name.endswith(f"scenes.c:{PARSER_LINE}") and hot.samples >= parse.samples - 2
        choose(app, lines, hot.name)
        app.find(rf".*/scenes\.c:{PARSER_LINE}\b.*", "label")

        app.key("alt+1")
        functions.wait_selected("parse")
        wait(lambda: functions.with_state("focused") == ["parse"], "the focus")
        app.key("Down")
        functions.wait_selected(functions.names()[1])
        choose(app, functions, "paint")
        app.key("alt+2")
        tree.wait_selected("paint")


def test_flame_graph_by_keyboard():
    with Hotline(record(), size=TALL) as app:
        table = Table(app)
        table.row("scramble")
        matched = sum(table.row(name).total_samples for name in ("encode", "descend"))
        app.key("alt+3")
        flame = app.find(r"Flame graph, level \d+: parse, .*")

        def press(keys, name):
            app.key(*keys.split())
            wait(lambda: re.match(rf"Flame graph, level \d+: {name}, ", flame.name), name)

        press("Home", "Everything")
        press("Down", "scenes")
        press("Left", "painter")
        app.key("Return")
        wait(lambda: app.find("Reset Zoom").has_state("sensitive"), "the zoom")
        press("Right Up", "Everything")
        press("Down", "painter")
        app.key("Escape")
        wait(lambda: not app.find("Reset Zoom").has_state("sensitive"), "the whole graph")
        press("Up Down", "scenes")

        app.key("slash")
        app.type("DE")
        found = app.find(r"Matched: .*", "label")
        wait(lambda: f", {matched:.0f} samples" in found.name, "each sample to count once")


def test_a_refresh_keeps_selection_focus_and_expansion():
    with live() as (app, table):
        app.click("All")
        choose(app, table, "act_one")
        app.key("Right")
        table.row("Called by play_acts")
        play(2)
        wait(lambda: table.names()[0] == "act_two", "the second act to overtake")
        assert table.names()[1:3] == ["act_one", "Called by play_acts"]
        assert table.with_state("selected") == table.with_state("focused") == ["act_one"]


def test_a_refresh_keeps_the_scroll_position():
    with live(size=(1024, 400)) as (app, table):
        app.click("All")
        wait(lambda: len(table.rows()) > 4, "more rows than fit")
        unscrolled = table.scroll_position()

        def scroll():  # X can swallow a turn of the wheel that comes with the pointer's arrival
            app.point_at(table.list, "click", 5)
            return table.scroll_position() > unscrolled

        wait(scroll, "the list to scroll")
        scenes.wait_for_refreshes(app, 1)
        scrolled = table.scroll_position()
        scenes.wait_for_refreshes(app, 3)
        assert table.scroll_position() == scrolled


def test_rows_stay_put_under_a_click():
    with live() as (app, table):
        app.point_at(table.row("act_one").node, "mousedown", 1)
        play(2)
        scenes.wait_for_refreshes(app, 4)
        assert table.names()[0] == "act_one"
        driver.run("xdotool", "mouseup", 1)
        app.find("act_one", "label")
        table.row("act_two")


def test_comparison():
    before = record("before.data")
    with Hotline(record("after.data", factor=3)) as app:
        table = Table(app)
        table.row("scramble")
        app.action("win.compare")
        app.choose_file(before)
        app.find("Self Before")
        more = r"parse, scenes, Self before [^,]+, (\d+) samples\), after [^,]+, (\d+) samples\), "
        more += r"change \+\d+ ms, \+[\d.]+ pt, Total"

        then, now = map(int, wait(lambda: re.match(more, table.rows()[0].label), "the change").groups())
        assert 2 < now / then < 4.5
        assert re.search(r"change .* pt, within noise, Total", table.row("descend").label)

        app.key("alt+2")
        Table(app, "Tree").row("parse", lambda row: re.match(more, row.label))
        app.key("alt+3")
        app.find(rf"Flame graph, level \d+: {more}.*")
        app.find("Within noise", "label")


driver.main()

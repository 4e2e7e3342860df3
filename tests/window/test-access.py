#!/usr/bin/python3
"""The window for users of screen readers, of the keyboard, and of another language."""

import json
import os
import re

import driver
from driver import BUILD, CLI, HOT_ROW, WORKLOAD, Hotline, Node, Skip, run, scratch, wait

CONTROLS = ".*button|check box|combo box|entry|text|switch|page tab"
ROWS = "list item|table cell"
TWO_EVENTS = ("-e", "cpu-clock:u,page-faults:u")


def find_shown(root, role):
    return [node for node in root.find_all(role=role) if node.extents().width > 0]


def describe(node):
    box = node.extents()
    return f"{node.role} {node.name!r} at {box.x},{box.y}"


def check_names(root):
    """A name may come from a label inside, as a row's does, but never from an image."""

    def list_nameless():
        return [
            describe(node)
            for node in find_shown(root, f"{CONTROLS}|{ROWS}")
            if not any(part.name and part.role != "image" for part in node.walk())
        ]

    [nameless] = wait(lambda: [list_nameless()])
    assert not nameless, nameless


def list_tab_stops(app):
    """Presses Tab until it has come round twice."""
    import pyatspi

    stops = []

    def on_focus(event):
        if event.detail1 and event.source not in stops[-1:]:
            stops.append(event.source)

    def has_come_round():
        app.key(*["Tab"] * 10)
        while driver.GLib.MainContext.default().iteration(False):
            pass
        assert len(set(stops)) < 60, "Tab walks through a list"
        return any(stops.count(stop) > 2 for stop in stops)

    pyatspi.Registry.registerEventListener(on_focus, "object:state-changed:focused")
    wait(has_come_round, "Tab to come round")
    pyatspi.Registry.deregisterEventListener(on_focus, "object:state-changed:focused")
    return set(stops)


def list_unreached(node, entered):
    """Arrow keys reach the other rows of a list, and the tiles of a grid."""
    role, is_entered = node.role, node.accessible in entered
    if re.fullmatch(CONTROLS, role):
        is_usable = node.has_state("sensitive") and node.extents().width > 0 and node.name != "Close"
        return [describe(node)] if is_usable and not is_entered else []
    if role == ("table" if is_entered else "list item"):
        return []

    def get_origin(child):
        """A page's own object has no place, but its widget has."""
        placed = (part for part in child.walk() if "Component" in part.accessible.get_interfaces())
        return next(((box.x, box.y) for box in map(Node.extents, placed)), None)

    # GTK also lists the hidden pages of a stack, which lie where the shown one does.
    children = node.children()
    covered = [get_origin(child) for child in children if child.accessible in entered]
    shown = (c for c in children if c.accessible in entered or not covered or get_origin(c) not in covered)
    return [missed for child in shown for missed in list_unreached(child, entered)]


def with_ancestors(stops):
    entered = set()
    for accessible in stops:
        while accessible and accessible not in entered:
            entered.add(accessible)
            accessible = accessible.parent
    return entered


def check(app, landmark):
    """Waits for a control like landmark, then checks the names and Tab in the newest window."""
    wait(lambda: any(node.extents().width > 0 for node in app.matches(landmark)), landmark)
    window = app.children()[-1]
    check_names(window)
    stops = list_tab_stops(app)
    names = [Node(stop).name for stop in stops]
    assert any(re.fullmatch(landmark, name) for name in names), (landmark, names)
    assert not (unreached := list_unreached(window, with_ancestors(stops))), unreached


def test_start_page_and_its_dialogs():
    with Hotline() as app:
        app.find("Running Processes", "list").find(role="list item")
        check(app, "Whole System")
        app.key("ctrl+comma")
        check(app, "Show Timeline")
        app.key("Escape")
        app.wait_gone("Show Timeline")
        app.action("measure.edit")
        app.find("perf Syntax", "text|entry").set_text("-e page-faults")
        check(app, "Remove Event")


def test_command_dialog():
    """libadwaita 1.2's entry rows do not announce the focus, so typing shows where it is."""
    with Hotline() as app:
        app.key("alt+r")
        app.find("Start Paused")
        check_names(app)
        fields = app.children()[-1].find_all(role="text")
        assert len(fields) == 3

        def has_typed_everywhere():
            app.key("x", "Tab")
            return all(field.text == "x" for field in fields)

        wait(has_typed_everywhere, "Tab to reach every field")
        stops = {Node(stop).name for stop in list_tab_stops(app)}
        assert {"Cancel", "Run", "Choose a Program", "Choose a Working Folder", "Start Paused"} <= stops


def test_profile_views():
    with Hotline(*TWO_EVENTS, "--", WORKLOAD) as app:
        app.find(HOT_ROW)
        app.key("Z", "K", "F9")
        app.find("Working from .*", "text")
        check_names(app)
        app.action("win.counters")
        check(app, "Copy Counts")
        app.key("ctrl+w")
        app.wait_gone("Copy Counts")
        app.click("Stop")
        app.find("Run Again", "push button")
        app.action("annotation.find")
        check(app, "End the Search")
        for key, sign in ("alt+2", "Fold Recursion"), ("alt+3", "Flame graph.*"), ("alt+4", "Sort by Line"):
            app.key(key)
            check(app, sign)
        app.key("ctrl+i")
        check(app, "Show Empty")


def test_stalls_and_comparison():
    if os.geteuid() != 0 and not os.environ.get("CI"):
        raise Skip("needs root")
    with Hotline("--off-cpu", "--", BUILD / "tests/store/stalling-app") as app:
        app.find("Run Again", "push button")
        app.key("alt+5")
        app.find("Stalls", "list").find("sleep_in_handler .*", "label")
        check(app, ".*_in_handler .*")
        app.key("alt+1", "ctrl+r")
        app.find("Stop Comparing")
        app.find("Sort by Change")
        check_names(app)


def test_german():
    run("localedef", "-i", "de_DE", "-f", "UTF-8", scratch("de_DE.UTF-8"))
    german = {"LOCPATH": str(scratch("")), "LC_ALL": "de_DE.UTF-8"}
    run(CLI, "record", *TWO_EVENTS, "-o", scratch("run.data"), "--", WORKLOAD, 40)

    def print_in_both(*arguments):
        command = (CLI, *arguments, "-i", scratch("run.data"))
        return run(*command), run("env", *map("=".join, german.items()), *command)

    english, translated = print_in_both("report", "--json")
    assert json.loads(english)["events"][0]["rows"] and english == translated
    english, translated = print_in_both("export")
    assert english and english == translated

    with Hotline(*TWO_EVENTS, "--", WORKLOAD, size=(1024, 600), env=german) as app:
        app.find(r"churn, workload, Eigen \d+,\d\s%.*")
        app.click("Stopp")
        app.click("Erneut ausführen")
        app.find("Verglichen mit dem vorherigen Lauf.")
        assert "Geometry: 1024x600" in run("xdotool", "getwindowgeometry", app.window_id())


driver.main()

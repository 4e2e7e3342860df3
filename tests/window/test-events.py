#!/usr/bin/python3
"""Choosing what to measure, and the Counters panel."""

import os

import driver
from driver import BUILD, Hotline, Skip, wait

KNOWN_EVENTS = BUILD / "tests/events/workload"


def need_root():
    if os.geteuid() != 0 and not os.environ.get("CI"):
        raise Skip("needs root")


def open_setup(app):
    app.action("measure.edit")
    return app.find("perf Syntax", "text|entry")


def wait_for_text(entry, text):
    wait(lambda: entry.text == text, f"{text!r} in place of {entry.text!r}")


def set_up(app, text):
    open_setup(app).set_text(text)
    app.click("Apply")
    app.wait_gone("Apply")


def run_command(app, command):
    app.click("Run a Command…")
    app.find("Command", "text|entry").set_text(command)
    app.click("Run")


def test_controls_and_text_follow_each_other():
    with Hotline() as app:
        text = open_setup(app)
        app.find("Search events", "entry").set_text("waited disk")
        app.wait_gone("task-clock", "label")
        app.key("Return")
        wait_for_text(text, "-e major-faults")

        app.click(r"User space \(u\)")
        app.find("Filter", "text|entry").set_text("cpu == 0")
        app.click("Waiting Time")
        wait_for_text(text, "-e major-faults:u --filter 'cpu == 0' --off-cpu")

        text.set_text("cpu-clock:kpp --filter pid!=1 -c 5000 --call-graph fp -b")
        assert app.find(r"Kernel \(k\)", "check box|switch").has_state("checked")
        wait(lambda: app.find("Branch Records", "check box|switch").has_state("checked"), "-b")
        assert not app.find(r"User space \(u\)", "check box|switch").has_state("checked")
        assert not app.find("Waiting Time", "check box|switch").has_state("checked")
        assert app.find("Filter", "text|entry").text == "pid!=1"
        assert app.find("Occurrences per Sample", "spin button").text == "5000"

        app.click("Remove Event")
        wait_for_text(text, "-c 5000 --call-graph fp -b")


def test_mistakes_are_shown_while_typing():
    with Hotline() as app:
        text = open_setup(app)
        text.set_text("-e cpu-clok:u")
        app.find("There is no event called “cpu-clok”.")
        assert not app.find("Apply", "push button").has_state("sensitive")
        app.click("Use “cpu-clock”")
        wait_for_text(text, "-e cpu-clock:u")

        app.find("Filter", "text|entry").set_text("udi == 1000")
        app.find("Samples have no term “udi”.")
        assert not app.find("Apply", "push button").has_state("sensitive")
        app.click("Use “uid”")
        wait_for_text(text, "-e cpu-clock:u --filter 'uid == 1000'")
        assert app.find("Apply", "push button").has_state("sensitive")

        text.set_text("-e cpu-clock -a")
        app.find("Only -e, --filter.*")


def test_the_setup_is_remembered_and_used():
    need_root()
    first_16_pages = "addr >= 0x10000000, addr < 0x10100000"
    setup = f"-e faults:u --filter '{first_16_pages}' -e syscalls:sys_enter_getppid -c 1"
    with Hotline() as app:
        set_up(app, setup)
        wait(lambda: "getppid" in driver.scratch(".config/glib-2.0/settings/keyfile").read_text())
    with Hotline() as app:
        app.find("Measure: faults:u, syscalls:sys_enter_getppid")
        wait_for_text(open_setup(app), setup)
        app.click("Cancel")
        run_command(app, f"{KNOWN_EVENTS} 40")
        app.find("Run Again", "push button")
        app.find("do_rounds")
        wait(lambda: app.n_samples() == 16, "the first event's 16 samples")

        app.find("faults:u", "label")
        next(box for box in app.matches(role="combo box") if box.has("faults:u")).click(".*")
        app.find("syscalls:sys_enter_getppid", "label")
        app.key("Down", "Return")
        wait(lambda: app.n_samples() == 40, "the second event's 40 samples")


def test_a_preset_is_chosen_from_the_keyboard():
    with Hotline() as app:
        app.click("Measure: CPU Time")
        app.find(role=".*menu item")
        app.key("Down", "Down", "Return")
        app.find("Measure: Page Faults")
        wait_for_text(open_setup(app), "-e page-faults")


def test_counts_are_exact():
    need_root()
    with Hotline() as app:
        set_up(app, "syscalls:sys_enter_getppid")
        app.action("measure.count-only")
        app.find("Count: syscalls:sys_enter_getppid")
        run_command(app, f"{KNOWN_EVENTS} 777")
        app.find("Counted for .*")
        app.find("777", "label")
        app.find(r"[\d,]+ per second", "label")


def test_counting_runs_until_stopped():
    need_root()
    with Hotline() as app:
        app.action("measure.count-only")
        app.click("Whole System")
        first = app.find("Counting for .*", "label").name
        wait(lambda: app.find("Counting for .*", "label").name != first, "a refresh")
        app.click("Stop")
        app.find("Counted for .*")
        app.find(r"[\d.]+ CPUs in use")


def test_counts_beside_a_profile():
    with Hotline("--", driver.WORKLOAD) as app:
        app.find("churn")
        app.action("win.counters")
        app.find("Counting for .*", "label")
        app.find(r"(0\.[1-9]\d|0\.0[1-9]|1\.0\d) CPUs in use")


driver.main()

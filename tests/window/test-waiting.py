#!/usr/bin/python3
"""Waiting time and stalls in the window."""

import os
from pathlib import Path

import driver
from driver import BUILD, CLI, Hotline, Skip, run, scratch

APPLICATION = BUILD / "tests/store/stalling-app"
SOURCE_LINES = (Path(__file__).parents[1] / "store/stalling-app.c").read_text().splitlines()


def line_of(marker):
    return next(n for n, text in enumerate(SOURCE_LINES, 1) if f"/* {marker} */" in text)


def need_root():
    if os.geteuid() != 0 and not os.environ.get("CI"):
        raise Skip("needs root")


def test_one_click_goes_from_a_stall_to_its_line():
    need_root()
    with Hotline("--off-cpu", "--", APPLICATION) as app:
        app.find("Run Again", "push button")
        app.find("Timeline, .* running, .*blocked.*")
        app.key("alt+5")
        for handler, marker in ("sleep_in_handler", "the sleep"), ("compute_in_handler", "the computation"):
            app.point_at(app.find(rf"{handler} \(stalling-app\.c:{line_of(marker)}\)", "label"), "click", 1)
            app.find(rf".*/stalling-app\.c:{line_of(marker)}\b.*", "label")
        app.find(".* wall-clock", "label")
        app.key("alt+1")
        app.find("compute_in_handler, stalling-app, Self (9|100).*")


def test_stalls_survive_saving_and_work_from_the_keyboard():
    need_root()
    run(CLI, "record", "--off-cpu", "-o", scratch("waits.data"), "--", APPLICATION)
    with Hotline(scratch("waits.data")) as app:
        app.find("compute_in_handler, .*")
        app.key("alt+5")
        rows = app.find("Stalls", "list")
        rows.find("sleep_in_handler .*", "label")
        for _ in range(40):
            if any(row.has_state("focused") for row in rows.children()):
                break
            app.key("Tab")
        app.key("Return")
        app.find(r"Timeline, [\d.]+.*")


driver.main()

#!/usr/bin/python3
"""Opening, saving, recovering and exporting recordings."""

import json
import subprocess
from pathlib import Path

import driver
from driver import CLI, HOT_ROW, WORKLOAD, Hotline, record, run, scratch, settled, wait


def samples_in(path, event=0):
    return json.loads(run(CLI, "report", "-i", path, "--json"))["events"][event]["samples"]


def leftovers():
    with Hotline() as app:
        app.find("Running Processes", "list").find(role="list item")
        return len(app.find_all("Not saved · .*", "label"))


def test_opens_by_dialog_and_then_from_the_recent_list():
    path = record("café & <b>.data")
    with Hotline() as app:
        app.key("ctrl+o")
        app.choose_file(path)
        app.find(HOT_ROW)
        wait(lambda: app.n_samples() == samples_in(path), "every sample")

        app.click("Back to the Start Page")
        app.find("Recordings", "list")
        app.point_at(app.find("café & <b>.data", "label"), "click", 1)
        app.find(HOT_ROW)
        assert app.title() == "café & <b>.data"


def test_leaving_a_recording_lets_go_of_it():
    with Hotline(record("a.data")) as app:

        def holds_the_binary():
            process = Path(f"/proc/{app.process.pid}")
            opened = [path.resolve() for path in process.glob("fd/*")]
            return WORKLOAD in opened or str(WORKLOAD) in (process / "maps").read_text()

        app.find(".*the hot line.*", "text")
        wait(holds_the_binary, "the binary to be open")
        app.key("alt+2", "alt+3", "alt+4", "a", "s", "ctrl+i", "alt+Home")
        wait(lambda: not holds_the_binary(), "the profile to be freed")


def test_opens_a_dropped_file():
    path = record("dropped.data")
    with Hotline(size=(1024, 600)) as app, app.dropping(path):
        app.find(HOT_ROW)


def test_shows_a_pipe_live():
    argv = ["perf", "record", "-e", "cpu-clock:u", "-F", "999", "--no-buffering", "-o", "-", "--", "sh", "-c"]
    with subprocess.Popen([*argv, f"exec {WORKLOAD} >&2"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as perf:
        try:
            with Hotline("-", stdin=perf.stdout) as app:
                app.find(HOT_ROW)
                app.click("Stop")
                app.find("Save Recording", "push button")
        finally:
            perf.terminate()


def test_a_cut_file_says_what_is_missing():
    path = record("cut.data")
    whole = samples_in(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with Hotline(path) as app:
        app.find(HOT_ROW)
        app.find(role="alert|notification").find(".+", "label")
        wait(lambda: 0 < app.n_samples() < whole, "the intact samples")


def test_something_else_is_refused():
    scratch("notes.txt").write_text("not a recording\n" * 20)
    with Hotline("notes.txt") as app:
        app.find("Could Not Open the Recording")
        app.find(".*notes.txt.*", "label")


def test_loading_can_be_cancelled():
    run("mkfifo", scratch("silent"))
    with Hotline("silent") as app:
        app.click("Cancel|Stop")
        wait(lambda: app.key("ctrl+w") or app.process.poll() is not None, "the window to close")


def test_survives_impatience():
    path = record("quick.data")
    with Hotline("--", WORKLOAD) as app:
        app.find(HOT_ROW)
        for _ in range(4):
            app.key("ctrl+r", "ctrl+period", "f", "ctrl+r", "ctrl+p", "ctrl+i", "ctrl+r", "alt+3")
        app.find("Compared with the previous run.")
        app.action("win.run-again")
        app.find("Stop|Run Again", "push button")

    with Hotline(*[path] * 6) as app:
        wait(lambda: app.key("ctrl+w") or app.process.poll() is not None, "every window to close")

    with Hotline(path) as app:
        app.find(HOT_ROW)
        app.key("alt+Home")
        row = app.find("Recordings", "list").find("quick.data", "label")
        app.point_at(row)
        for delay in (0, 0.01, 0.03, 0.1, 0.2) * 2:
            run("xdotool", "click", 1, "sleep", delay, "key", "alt+Home")
            app.find("Recordings", "list")
        app.key("ctrl+q")
        app.wait_exit()


def test_closing_asks_and_saves():
    with Hotline("--", WORKLOAD) as app:
        app.find(HOT_ROW)
        app.key("ctrl+w")
        app.find("Save the Recording.", "dialog").click("Cancel")
        app.wait_gone("Save the Recording.")
        app.find("Stop", "push button")

        app.key("ctrl+w")
        app.click("Save…")
        app.choose_file(scratch("kept.data"))
        app.wait_exit()
    assert samples_in(scratch("kept.data")) > 0
    assert leftovers() == 0


def test_discarding_leaves_nothing():
    with Hotline("--", WORKLOAD) as app:
        app.find(HOT_ROW)
        app.key("ctrl+q")
        app.click("Discard")
        app.wait_exit()
    with Hotline("-e", "major-faults:u", "--", "sleep", 600) as app:
        app.find("Stop", "push button")
        app.key("ctrl+q")
        wait(lambda: app.process.poll() is not None or app.has("Discard") and app.key("alt+d"), "the end")
    assert leftovers() == 0


def test_offers_what_a_killed_hotline_left():
    with Hotline("--", WORKLOAD, 40) as app:
        app.find("Run Again", "push button")
        app.find(HOT_ROW)
        recorded = settled(app.n_samples)
        app.kill()
    with Hotline() as app:
        app.point_at(app.find("Not saved · .*", "label"), "click", 1)
        app.find(HOT_ROW)
        wait(lambda: app.n_samples() == recorded, "every sample")


def test_saves_a_range_and_source_only_on_request():
    path = record("whole.data")
    with Hotline(path) as app:
        app.find(HOT_ROW)
        for action, name in (("win.save", "plain.data"), ("win.save-with-source", "source.data")):
            app.action(action)
            app.choose_file(scratch(name))
            wait(scratch(name).exists, name)

        timeline = app.find("Timeline.*")
        app.point_at(timeline, "mousedown", 1, "mousemove_relative", 100, 0, "mousemove_relative", 100, 0, "mouseup", 1)
        wait(lambda: 0 < app.n_samples() < samples_in(path), "a range")
        app.action("win.save-range")
        app.choose_file(scratch("range.data"))
        wait(scratch("range.data").exists, "the range")
        wait(lambda: samples_in(scratch("range.data")) == app.n_samples(), "the same count")

    assert samples_in(scratch("plain.data")) == samples_in(path)
    assert scratch("source.data").stat().st_size > scratch("plain.data").stat().st_size + 300


def test_exports_what_is_on_screen():
    path = record("two.data", "-e", "cpu-clock:u", "--call-graph", "dwarf")
    with Hotline(path) as app:
        app.find(".*the hot line.*", "text")
        app.key("d")
        for kind in ("folded", "svg", "pprof"):
            app.action(f"win.export-{kind}")
            app.choose_file(scratch(kind))
            app.find(f"Exported “{kind}”")
    filtered = run(CLI, "export", "-i", path, "--format", "folded", "--inline", "--dsos", "workload")
    assert scratch("folded").read_text() == filtered
    assert "heavy_caller" in scratch("svg").read_text()
    assert scratch("pprof").read_bytes()[:2] == b"\x1f\x8b"


def test_compares_with_a_file():
    before, after = record("before.data", rounds=20), record("after.data", rounds=60)
    with Hotline(after) as app:
        app.find(HOT_ROW)
        app.action("win.compare")
        app.choose_file(before)
        app.find("Compared with “before.data”.")
        app.find("churn, .*[Bb]efore.*")


def test_switches_events_and_shows_info():
    path = record("two.data", "-e", "cpu-clock:u,page-faults/period=1/u,dummy:u")
    stat = json.loads(run(CLI, "report", "-i", path, "--stat", "--json"))
    with Hotline(path) as app:
        app.find(".* samples · .* cpu-clock:u")
        app.point_at(app.find("Event|cpu-clock:u", "combo box"), "click", 1)
        app.find("page-faults.*", "label")
        app.key("Down", "Return")
        wait(lambda: app.n_samples() == samples_in(path, 1), "the second event")

        app.click("Recording Info")
        share = 100 * stat["records"]["SAMPLE"] / sum(stat["records"].values())
        app.find(rf"{stat['records']['SAMPLE']} \({share:.1f}%\)")
        app.find(run("uname", "-n").strip())
        assert not app.has("dummy:u") and not app.has("THROTTLE")
        app.click("Show Empty")
        app.find("dummy:u")
        app.find("THROTTLE")


driver.main()

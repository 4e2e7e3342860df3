#!/usr/bin/python3
"""From the start page to the hot line."""

import os
import re
import subprocess
import time
from pathlib import Path

import driver
from driver import HOT_ROW, WORKLOAD, Hotline, scratch, settled, wait

SOURCE_LINES = Path(__file__).with_name("workload.c").read_text().splitlines()
HOT_LINE = next(n for n, text in enumerate(SOURCE_LINES, 1) if "the hot line" in text)


def install_application(identifier, name, command):
    entry = scratch(f".data/applications/{identifier}.desktop")
    entry.parent.mkdir(parents=True)
    entry.write_text(f"[Desktop Entry]\nType=Application\nName={name}\nExec={command}\n")


def find_workloads():
    found = subprocess.run(["pgrep", "-f", f"^{WORKLOAD}$"], capture_output=True, text=True)
    home = f"HOME={os.environ['HOME']}\0".encode()
    return [pid for pid in found.stdout.split() if home in Path(f"/proc/{pid}/environ").read_bytes()]


def wakeups(pid):
    statuses = "".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/status"))
    return sum(map(int, re.findall(r"ctxt_switches:\s+(\d+)", statuses)))


def test_one_click_shows_the_hot_line():
    install_application("org.example.Churn", "Churn & Co", WORKLOAD)
    with Hotline() as app:
        app.click("Churn & Co")
        app.find(HOT_ROW)
        app.find(rf".*/workload\.c:{HOT_LINE}\b.*", "label")
        app.find(".*the hot line.*", "text")
        app.find(r"999 Hz · 0 lost")
        app.find(r"(100\.0|99\.\d)% complete stacks")
        assert app.title() == "Churn & Co"

        app.click("Stop")
        app.find("Run Again", "push button")
        app.find(HOT_ROW)
        assert len(find_workloads()) == 1, "Stop must leave the application running"


def test_attaches_to_a_searched_process():
    with subprocess.Popen([WORKLOAD], stdout=subprocess.DEVNULL) as target:
        try:
            with Hotline() as app:
                app.find("Search applications and processes", "entry").set_text(f"{target.pid} workload")
                app.find(f"{target.pid} · .*workload")
                app.key("Return")
                app.find(HOT_ROW)
                target.kill()
                app.find("Run Again", "push button")
        finally:
            target.kill()


def test_freeze_holds_the_picture_and_stop_shows_all():
    with Hotline("--", WORKLOAD) as app:
        app.find(HOT_ROW)
        app.key("z")
        wait(lambda: app.title().endswith("[decay]"), "the title to say decay")
        app.key("f")
        wait(lambda: app.find("Freeze", ".*button").has_state("pressed"), "Freeze")
        frozen = settled(app.n_samples)

        app.click("Stop")
        wait(lambda: app.n_samples() > frozen, "all samples")
        wait(lambda: "decay" not in app.title(), "the plain title")


def test_a_stopped_capture_sleeps():
    with Hotline("--", WORKLOAD, 20) as app:
        app.find("Run Again", "push button")

        def sleeps():
            before = wakeups(app.process.pid)
            time.sleep(2.5)
            return wakeups(app.process.pid) == before

        wait(sleeps, "every thread to sleep")


def test_command_with_folder_environment_and_status():
    scratch("my földer").mkdir()
    with Hotline() as app:
        app.click("Run a Command…")
        app.find("Command", "text|entry").set_text(f"'{WORKLOAD}' 20 3")
        app.find("Working Folder", "text|entry").set_text("~/my földer")
        app.find("Environment.*", "text|entry").set_text("GREETING")
        app.click("Run")
        app.find(".*GREETING.* is not of the form NAME=VALUE.*")

        app.find("Environment.*", "text|entry").set_text("GREETING='<b>Hello</b> there'")
        app.click("Run")
        app.find("Output · exit status 3")
        app.find(f"<b>Hello</b> there from {scratch('my földer')}\n", "text")
        app.find(HOT_ROW)


def test_starts_paused():
    with Hotline() as app:
        app.click("Run a Command…")
        app.find("Command", "text|entry").set_text(str(WORKLOAD))
        app.click("Start Paused")
        app.click("Run")
        app.find("Recording is paused.*")
        app.action("win.output")
        app.find("Working from .*", "text")
        assert app.n_samples() == 0
        app.click("Resume")
        app.find(HOT_ROW)
        app.wait_gone("Recording is paused.*")


SINGLE_INSTANCE = """
from gi.repository import Gio, GLib
application = Gio.Application(application_id="org.example.Single")
application.connect("startup", lambda _: application.hold() or print("ready", flush=True))
application.connect("activate", lambda _: GLib.timeout_add(50, lambda: sum(range(100000))))
application.run()
"""


def test_follows_a_hand_over():
    script = scratch("single.py")
    script.write_text(SINGLE_INSTANCE)
    install_application("org.example.Single", "Single", f"/usr/bin/python3 {script}")
    with subprocess.Popen(["/usr/bin/python3", script], stdout=subprocess.PIPE) as first:
        try:
            first.stdout.readline()
            with Hotline() as app:
                app.click("Single")
                app.find(f".*handed over to process {first.pid}.*", "label")
                app.find("Output · exit status 0")
                app.find(f"Timeline.*{first.pid}.*")
                app.find("Stop", "push button")
        finally:
            first.kill()


def test_names_the_cause_of_incomplete_stacks():
    with Hotline("--call-graph", "dwarf,8", "--", WORKLOAD) as app:
        app.click(r"\d+\.\d% complete stacks: stack copy too short")
        app.find(".*Record with a larger stack size.*", "label")


def test_a_refusal_names_its_cause():
    with Hotline("--", "/no/such/program") as app:
        app.find(".*/no/such/program.*", "label")
        app.find("Could Not Start Profiling", "dialog").click("Close")
        app.find("Whole System", "push button")


def test_run_again_compares():
    with Hotline("--", WORKLOAD, 30) as app:
        app.find("Run Again", "push button")
        app.key("ctrl+r")
        app.find("Compared with the previous run.")
        functions = app.find("Functions", "list")
        functions.find("churn, .*[Bb]efore.*")
        app.click("Stop Comparing")
        functions.wait_gone("churn, .*[Bb]efore.*")


driver.main()

#!/usr/bin/python3
"""What fresh-debian does in the window. HOTLINE and WORKLOAD name the programs."""

import os
from pathlib import Path

import driver
from driver import HOT_ROW, Hotline, scratch

PROGRAM = os.environ["HOTLINE"]
RECORDING = Path("first.data").resolve()


def test_profiles_an_application():
    entry = scratch(".data/applications/org.example.Churn.desktop")
    entry.parent.mkdir(parents=True)
    entry.write_text(f"[Desktop Entry]\nType=Application\nName=Churn\nExec={os.environ['WORKLOAD']}\n")
    with Hotline(program=PROGRAM) as app:
        app.click("Churn")
        app.find(HOT_ROW)
        app.find(".*the hot line.*", "text")
        app.click("Stop")
        app.find("Run Again", "push button")


def test_opens_the_recording():
    with Hotline(RECORDING, program=PROGRAM) as app:
        app.find(HOT_ROW)
        app.find(".*the hot line.*", "text")


driver.main()

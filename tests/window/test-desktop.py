#!/usr/bin/python3
"""What every GNOME application has, and what it owes to all of its users."""

import subprocess

import driver
from driver import BUILD, HOT_ROW, WORKLOAD, Hotline, run, scratch, wait


def test_fits_a_small_screen():
    with Hotline("-e", "cpu-clock,page-faults", "--", WORKLOAD, size=(1024, 600)) as app:
        app.find(HOT_ROW)
        app.action("win.output")
        app.find("Working from .*", "text")
        assert "Geometry: 1024x600" in run("xdotool", "getwindowgeometry", app.window_id())


def test_about_and_shortcuts():
    version = run(BUILD / "src/app/hotline", "--version").split()[1]
    with Hotline() as app:
        app.key("ctrl+question")
        app.find("Back to the Start Page")
        app.key("Escape")
        app.wait_gone("Back to the Start Page")
        app.key("F10")
        app.find("About Hotline|", "menu item")  # newer GTK names no menu item
        app.key("a")
        app.find(version)


def test_help_opens_the_manual():
    viewer = scratch(".data/applications/viewer.desktop")
    viewer.parent.mkdir(parents=True)
    viewer.write_text(
        "[Desktop Entry]\nType=Application\nName=Viewer\nExec=sh -c 'echo $0 > asked' %u\n"
    )
    scratch(".config/mimeapps.list").write_text(
        "[Default Applications]\nx-scheme-handler/ghelp=viewer.desktop\n"
    )
    with Hotline() as app:
        app.key("F1")
        asked = wait(lambda: scratch("asked").exists() and scratch("asked").read_text(), "help")
    assert asked.strip() == f"ghelp:{driver.SOURCE}/help/C"


def test_preferences_last():
    with Hotline() as app:
        app.key("ctrl+comma")
        app.click("Show Timeline")
        settings = scratch(".config/glib-2.0/settings/keyfile")
        wait(lambda: settings.exists() and "show-timeline=false" in settings.read_text(), "the setting")
    with Hotline("--", WORKLOAD) as app:
        app.find(HOT_ROW)
        app.wait_gone("Timeline.*")


def test_a_bad_command_line_opens_no_window():
    done = subprocess.run([BUILD / "src/app/hotline", "--nonsense"], capture_output=True, text=True)
    assert done.returncode == 1 and "--nonsense" in done.stderr


driver.main()

#!/usr/bin/python3
"""The window under a Wayland compositor."""

import os
import shutil
import subprocess
from pathlib import Path

import driver
from driver import HOT_ROW, WORKLOAD, Hotline, wait

SOCKET = "wayland-hotline"


class WaylandHotline(Hotline):
    """xdotool cannot reach it, but its protocol log tells when it has drawn."""

    def __init__(self, *arguments):
        env = {"GDK_BACKEND": "wayland", "WAYLAND_DISPLAY": SOCKET, "WAYLAND_DEBUG": "client", "DISPLAY": ""}
        super().__init__(*arguments, env=env)

    def window_id(self):
        return ".attach(wl_buffer" in self.output()

    def resize(self, width, height):
        pass


def test_shows_the_hot_line():
    if not shutil.which("weston") and not os.environ.get("CI"):
        raise driver.Skip("needs weston")
    command = ["weston", "--no-config", "--backend=headless-backend.so", "--use-pixman"]
    with subprocess.Popen([*command, f"--socket={SOCKET}"], stderr=subprocess.DEVNULL) as weston:
        try:
            wait(Path(os.environ["XDG_RUNTIME_DIR"], SOCKET).exists, "the compositor")
            with WaylandHotline("--", WORKLOAD) as app:
                app.find(HOT_ROW)
                app.find(".*the hot line.*", "text")
                app.click("Stop")
                app.find("Run Again", "push button")
                assert 'set_app_id("org.hotline.Hotline")' in app.output()
        finally:
            weston.terminate()


driver.main()

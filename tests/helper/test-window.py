#!/usr/bin/python3
"""The window, run by a user who may profile only their own programs, through the helper."""

import ctypes
import os
import pwd
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("G_TEST_BUILDDIR", HERE.parents[1] / "_build/tests")).resolve().parent
PARANOID = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
PR_SET_DUMPABLE = 4

if os.geteuid() != 0 or PARANOID < 2:
    print("1..0 # SKIP needs root, and a kernel that keeps its own time from users")
    sys.exit(bool(os.environ.get("CI")) and os.geteuid() != 0)

if "HOTLINE_TEST_HAS_HELPER" not in os.environ:
    os.environ["HOTLINE_TEST_HAS_HELPER"] = "1"
    os.execv(HERE / "with-helper", [HERE / "with-helper", BUILD / "helper/hotline-helper", *sys.argv])

# The folders above the build may be closed to other users.
subprocess.run(["mount", "--mkdir", "--bind", BUILD, "/run/hl/build"], check=True)
os.environ["G_TEST_BUILDDIR"] = "/run/hl/build/tests"
sys.path.insert(0, str(HERE.parent / "window"))

import driver  # noqa: E402
from driver import HOT_ROW, WORKLOAD, Hotline, wait  # noqa: E402

KILLER = subprocess.Popen(
    ["sh", "-c", "while read -r pid; do kill -KILL $pid; done"], stdin=subprocess.PIPE, text=True
)


def kill_helper():
    reply = driver.run(
        *"gdbus call -y -d org.freedesktop.DBus -o / -m".split(),
        "org.freedesktop.DBus.GetConnectionUnixProcessID",
        "org.hotline.Helper1",
    )
    print(reply.split()[1].rstrip(",)"), file=KILLER.stdin, flush=True)


def test_unlock_is_offered_and_a_refusal_ends_nothing():
    with Hotline("--", WORKLOAD) as app:
        app.find(HOT_ROW)
        app.find(".*Time in the kernel is left out.*", "label")
        app.click("Unlock")
        app.find(".*refused permission.*org.hotline.profile-system.*", "label")
        app.key("Escape")
        app.find("Stop", "push button")
        app.find(HOT_ROW)


def test_the_profile_outlives_the_helper():
    with Hotline("--", WORKLOAD) as app:
        app.find(HOT_ROW)
        n_samples = app.n_samples()
        kill_helper()
        app.find(".*helper ended unexpectedly.*", "label")
        app.find(HOT_ROW)
        wait(lambda: app.n_samples() >= n_samples, "the samples so far")


user = pwd.getpwnam("hl-own")
os.chdir("/")
os.setgroups([])
os.setgid(user.pw_gid)
os.setuid(user.pw_uid)
ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 1, 0, 0, 0)
driver.main()

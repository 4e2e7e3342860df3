#!/usr/bin/python3
"""The window of an ordinary user with the real helper and polkitd."""

import os
import sys
from pathlib import Path

import driver
from driver import BUILD, HOT_ROW, SOURCE, WORKLOAD, Hotline, wait

# The checkout may lie where that user cannot go. Only root can end the helper.
AS_USER = """
mkdir /run/hl/source /run/hl/build
mount --bind "$1" /run/hl/source
mount --bind "$2" /run/hl/build
shift 2
mkdir -m 777 /run/hl/flags
cat >/run/hl/rules/0-window.rules <<END
polkit.addRule(function (action, subject) {
  if (polkit.spawn(["ls", "/run/hl/flags"]).indexOf("locked") >= 0)
    return polkit.Result.AUTH_ADMIN;
});
END
mkfifo -m 666 /run/hl/end-helper
(read -r _ </run/hl/end-helper && kill -9 "$(gdbus call -y -d org.freedesktop.DBus -o / \
  -m org.freedesktop.DBus.GetConnectionUnixProcessID org.hotline.Helper1 | sed 's/.* //; s/,)//')") &
trap "kill $! 2>/dev/null" EXIT
cd /
G_TEST_BUILDDIR=/run/hl/build/tests setpriv --reuid hl-system --regid hl-system --clear-groups \
  /run/hl/source/tests/window/test-permissions.py "$@"
"""


def test_unlock_adds_the_kernel():
    if int(Path("/proc/sys/kernel/perf_event_paranoid").read_text()) != 2:
        raise driver.Skip("needs a kernel that allows user space only")
    locked = Path("/run/hl/flags/locked")
    locked.touch()
    with Hotline("--", WORKLOAD) as app:
        app.find(HOT_ROW)
        app.find(".*kernel is left out.*", "label")
        app.click("Unlock")
        app.find("Could Not Start Profiling", "dialog").click("Close")
        app.find("Stop", "push button")

        locked.unlink()  # in place of a password
        app.click("Unlock")
        app.wait_gone(".*kernel is left out.*", "label")
        app.find(HOT_ROW)
        app.key("Z")
        app.find(r".*, \[kernel.kallsyms\], Self .*")


def test_keeps_the_samples_when_the_helper_dies():
    with Hotline("-a") as app:
        app.find(".*, Self .*")
        Path("/run/hl/end-helper").write_text("now\n")
        app.find("Run Again", "push button")
        wait(lambda: any(banner.has(".*helper.*") for banner in app.find_all(role="alert")), "why")
        wait(lambda: app.n_samples() > 0, "the samples")


if str(SOURCE).startswith("/run/hl/"):
    driver.main()
elif os.getuid() == 0:
    rig = SOURCE / "tests/helper/with-helper"
    os.execv(rig, [rig, BUILD / "helper/hotline-helper", "sh", "-c", AS_USER, "sh", SOURCE, BUILD, *sys.argv[1:]])
else:
    print("1..0 # SKIP needs root")
    sys.exit(bool(os.environ.get("CI")))

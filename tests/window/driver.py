"""Drives the real window through AT-SPI, on a private display and session bus.

A test file defines test_* functions and ends with driver.main(). Arguments pick tests by part of
their name. Each test has a home folder of its own, which scratch() gives paths in.
"""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import traceback
from pathlib import Path

from gi.repository import GLib

PATIENCE_S = float(os.environ.get("HOTLINE_TEST_PATIENCE", 60))
SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("G_TEST_BUILDDIR", SOURCE / "_build/tests")).resolve().parent
HOTLINE = BUILD / "src/app/hotline"
CLI = BUILD / "src/cli/hotline-cli"
WORKLOAD = BUILD / "tests/window/workload"
HOT_ROW = "churn, workload, Self .*"


class Skip(Exception):
    """Raise it, with the reason, to skip a test."""


def scratch(name):
    return Path(os.environ["HOME"]) / name


def run(*argv):
    """The output of a program that must succeed."""
    done = subprocess.run([str(word) for word in argv], capture_output=True, text=True)
    assert done.returncode == 0, f"{argv} failed: {done.stderr}"
    return done.stdout


def record(name, *options, rounds=40):
    """A recording of the workload, made by perf."""
    if not shutil.which("perf") and not os.environ.get("CI"):
        raise Skip("needs perf")
    options = options or ("-e", "cpu-clock:u", "--call-graph", "dwarf")
    run("perf", "record", "-N", "-F", 999, *options, "-o", scratch(name), "--", WORKLOAD, rounds)
    return scratch(name)


def wait(condition, what="a condition"):
    """Calls condition until it returns something true, and returns that."""
    deadline = time.monotonic() + PATIENCE_S
    while True:
        with contextlib.suppress(GLib.Error):  # a widget went away while it was being read
            if result := condition():
                return result
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.15)


def allow(condition, seconds=10):
    """Gives condition time to come true, and goes on either way."""
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.05)


def find_window(*criteria):
    """A search fails whenever any window goes while it looks."""
    return min(wait(lambda: ask_x("search", "--onlyvisible", *criteria).split(), "a window"), key=int)


def settled(read):
    """What read returns, once that has stayed the same for longer than two refreshes."""

    def read_thrice():
        values = [read() for pause in (0, 1.2, 1.2) if not time.sleep(pause)]
        return values if len(set(values)) == 1 else None

    return wait(read_thrice, "a value to settle")[0]


def retried(search):
    """A widget may go away while it is being read."""
    for _ in range(4):
        with contextlib.suppress(GLib.Error):
            return search()
    return search()


def ask_x(*words):
    """The answer of xdotool, which is empty if there is none."""
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout.strip()


class Node:
    """A widget as a screen reader sees it. Searches cover what is on show below it.

    A pattern is a regular expression that must match a whole name or text.
    """

    def __init__(self, accessible):
        self.accessible = accessible

    @property
    def name(self):
        """GTK 4.8 says some names twice, and falls back on the widget's type."""
        name = self.accessible.name or ""
        if twice := re.fullmatch(r"(.+) \1", name.replace("_", "")):
            return twice[1]
        return "" if re.fullmatch(r"(Gtk|Adw|Hl)[A-Z]\w+", name) else name

    @property
    def role(self):
        return self.accessible.getRoleName()

    @property
    def text(self):
        """The contents of an entry or text view, or else the name."""
        return self.contents() or self.name

    def contents(self):
        with contextlib.suppress(NotImplementedError):
            text = self.accessible.queryText()
            return text.getText(0, text.characterCount)
        return ""

    def is_like(self, pattern):
        if re.fullmatch(pattern, self.name, re.S):
            return True
        contents = self.contents()
        return bool(contents and re.fullmatch(pattern, contents, re.S))

    def has_state(self, state):
        """state is such as "checked", "pressed", "selected", "focused" or "sensitive"."""
        import pyatspi

        return self.accessible.getState().contains(getattr(pyatspi, f"STATE_{state.upper()}"))

    def children(self):
        """Without the pages of a stack that have yet to be shown, which GTK 4.8 also lists."""
        children = [Node(child) for child in self.accessible if child]
        if self.accessible.name in ("GtkStackPage", "AdwViewStackPage"):
            return [child for child in children if child.extents().width > 0]
        return children

    def extents(self):
        import pyatspi

        return self.accessible.queryComponent().getExtents(pyatspi.WINDOW_COORDS)

    def walk(self):
        yield self
        for child in self.children():
            yield from child.walk()

    def matches(self, pattern=None, role=None):
        return (
            node
            for node in self.walk()
            if (role is None or re.fullmatch(role, node.role))
            and (pattern is None or node.is_like(pattern))
        )

    def find_all(self, pattern=None, role=None):
        return retried(lambda: list(self.matches(pattern, role)))

    def has(self, pattern=None, role=None):
        """The first match, or None, without waiting."""
        return retried(lambda: next(self.matches(pattern, role), None))

    def find(self, pattern=None, role=None):
        """Waits for a match."""
        return wait(lambda: self.has(pattern, role), f"{role or 'anything'} like {pattern!r}")

    def wait_gone(self, pattern=None, role=None):
        wait(lambda: not self.has(pattern, role), f"{pattern!r} to go")

    def texts(self):
        """The text of every label, in reading order."""
        return retried(lambda: [text for node in self.matches(role="label") if (text := node.text)])

    def try_action(self, name):
        with contextlib.suppress(NotImplementedError):
            actions = self.accessible.queryAction()
            for i in range(actions.nActions):
                if actions.getName(i) == name:
                    return actions.doAction(i)
        return False

    def click(self, pattern):
        """Waits for a button of that name to be usable, and presses it."""

        def press():
            buttons = self.matches(pattern, ".*button|check box|switch|page tab")
            return any(
                node.try_action("click") or node.try_action("toggle")
                for button in buttons
                for node in button.walk()
            )

        wait(press, f"a button like {pattern!r}")

    def action(self, name):
        """Activates an action without a parameter, such as "win.save", once it is enabled."""
        wait(lambda: any(node.try_action(name) for node in self.walk()), f"the action {name}")

    def set_text(self, text):
        self.accessible.queryEditableText().setTextContents(text)

    def select_child(self, index):
        self.accessible.querySelection().selectChild(index)

    def dump(self, depth=0):
        """The named widgets and the controls, indented."""
        if not self.text and re.fullmatch("panel|filler|image|label|scroll.*|separator", self.role):
            return "".join(child.dump(depth) for child in self.children())
        line = f"{' ' * depth}{self.role} {self.text[:100]!r}\n"
        return line + "".join(child.dump(depth + 1) for child in self.children())


class Hotline(Node):
    """The running program, for a with statement. A crash or a critical warning fails the test."""

    def __init__(self, *arguments, size=(1360, 820), dark=False, stdin=None, env=None, program=HOTLINE):
        import pyatspi

        self.log = tempfile.TemporaryFile("w+", errors="replace")
        self.expected_status = 0
        self.process = subprocess.Popen(
            [program, *map(str, arguments)],
            stdin=stdin or subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
            cwd=os.environ["HOME"],
            env={
                **os.environ,
                "ADW_DEBUG_COLOR_SCHEME": "prefer-dark" if dark else "prefer-light",
                **(env or {}),
            },
            start_new_session=True,
        )

        def appeared():
            assert self.process.poll() is None, f"it ended at once:\n{self.output()}"
            for application in pyatspi.Registry.getDesktop(0):
                if application and application.get_process_id() == self.process.pid:
                    return application.childCount and self.window_id() and application
            return None

        super().__init__(wait(appeared, "the window"))
        self.resize(*size)

    def __enter__(self):
        return self

    def __exit__(self, kind, value, trace):
        status = self.process.poll()
        if kind and kind is not Skip and status is None:
            with contextlib.suppress(Exception):
                comment(self.dump())
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        output = self.output()
        self.log.close()
        if kind:
            comment(f"status {status}\n{output}")
            return
        assert status in (None, self.expected_status), f"it ended with {status}:\n{output}"
        assert not re.search(r"\(hotline:\d+\).*CRITICAL|Sanitizer|runtime error", output), output

    def output(self):
        return os.pread(self.log.fileno(), 1 << 20, 0).decode(errors="replace")

    def window_id(self):
        return find_window("--pid", str(self.process.pid))

    def n_samples(self):
        """The count in the header bar."""
        return int(re.sub(r"\D", "", self.find(r"[\d,]+ samples? · .*", "label").name.split()[0]))

    def title(self):
        return run("xdotool", "getwindowname", self.window_id()).strip()

    def resize(self, width, height):
        window = self.window_id()

        def has_the_size():
            ask_x("windowmove", window, "0", "0", "windowsize", window, str(width), str(height), "sleep", "0.2")
            return f"Geometry: {width}x{height}" in ask_x("getwindowgeometry", window)

        allow(has_the_size)

    def key(self, *keys):
        """Presses keys named as for xdotool, such as "ctrl+r" and "F"."""
        # Just after a window has opened or closed, none has the focus.
        allow(lambda: self.process.poll() is not None or ask_x("getwindowfocus", "getwindowpid"))
        run("xdotool", "key", *keys)

    def type(self, text):
        run("xdotool", "type", "--", text)

    def mouse(self, x, y, *commands):
        """Moves to a point of the window, then runs xdotool commands such as "click", 1."""
        run("xdotool", "mousemove", "--window", self.window_id(), x, y, *commands)

    def point_at(self, node, *commands):
        """Like mouse(), at the middle of a widget of the main window."""
        wait(lambda: node.extents().width > 0, "the widget to be laid out")
        box = node.extents()
        self.mouse(box.x + box.width // 2, box.y + box.height // 2, *commands)

    def choose_file(self, path):
        """Answers the file dialog that is opening."""

        def active():
            return ask_x("getactivewindow", "getwindowname")

        def is_open():
            dialogs = (window for window in self.children()[1:] if window.name == active())
            return any(dialog.has("Open|Save|Select", "push button") for dialog in dialogs)

        wait(is_open, "the dialog")
        dialog = active()
        # Typing would race with the dialog's completion.
        copy = ["xclip", "-selection", "clipboard"]
        subprocess.run(copy, input=bytes(path), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        self.key("ctrl+l", "ctrl+a", "ctrl+v")
        wait(lambda: any(window.has(re.escape(str(path)) + "/?") for window in self.children()[1:]), "the path")

        def accepted():
            if active() != dialog:
                return True
            self.key("Return")
            time.sleep(0.5)
            return False

        wait(accepted, "the dialog to close")

    @contextlib.contextmanager
    def dropping(self, path):
        """Drags a file in from another program, which lives as long as the with statement."""
        with subprocess.Popen([Path(__file__).with_name("drag-source.py"), path]) as source:
            try:
                window = find_window("--name", "Drag Source")
                run("xdotool", "windowmove", "--sync", window, 1500, 100)

                # A drag cannot wait for either program, so a busy machine may need several.
                def drag():
                    run("xdotool", "mousemove", 1550, 150, "sleep", 0.5, "mousedown", 1)
                    for x in range(1530, 400, -100):
                        run("xdotool", "mousemove", x, 150, "sleep", 0.15)
                    run("xdotool", "mouseup", 1)
                    allow(lambda: self.title() == path.name, 5)
                    return self.title() == path.name

                wait(drag, "the drop")
                yield
            finally:
                source.kill()

    def screenshot(self, path):
        """Saves what the window's area shows, popovers and dialogs included. Needs ImageMagick."""
        geometry = run("xdotool", "getwindowgeometry", "--shell", self.window_id())
        crop = "{WIDTH}x{HEIGHT}+0+0".format(**dict(line.split("=") for line in geometry.split()))
        run("import", "-window", "root", "-crop", crop, "+repage", path)

    def kill(self):
        self.expected_status = -signal.SIGKILL
        self.process.kill()
        self.process.wait()

    def wait_exit(self):
        wait(lambda: self.process.poll() is not None, "the program to end")


def comment(text):
    for line in text.splitlines():
        print("#", line)


def enter_home(folder):
    os.environ["HOME"] = folder
    for kind in ("CONFIG", "CACHE", "DATA", "STATE"):
        os.environ[f"XDG_{kind}_HOME"] = f"{folder}/.{kind.lower()}"


@contextlib.contextmanager
def desktop():
    """A display, a window manager and a session bus, all gone afterwards."""
    with contextlib.ExitStack() as stack:

        def start(*argv):
            process = subprocess.Popen(
                argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, start_new_session=True
            )
            stack.callback(process.wait)
            stack.callback(os.killpg, process.pid, signal.SIGTERM)
            return process.stdout

        runtime = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        enter_home(runtime)
        for name in ("WAYLAND_DISPLAY", "AT_SPI_BUS_ADDRESS", "NO_AT_BRIDGE", "GTK_A11Y"):
            os.environ.pop(name, None)
        os.environ.update(
            XDG_RUNTIME_DIR=runtime,
            GDK_BACKEND="x11",
            GSK_RENDERER="cairo",
            GSETTINGS_BACKEND="keyfile",
            GTK_USE_PORTAL="0",
            ADW_DISABLE_PORTAL="1",
            GIO_USE_VFS="local",
            DEBUGINFOD_URLS="",
            LC_ALL="C.UTF-8",
        )
        display = start("Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-noreset", "-fbdir", runtime)
        os.environ["DISPLAY"] = ":" + display.readline().strip()
        bus = start("dbus-daemon", "--session", "--nofork", "--print-address")
        os.environ["DBUS_SESSION_BUS_ADDRESS"] = bus.readline().strip()
        start("openbox", "--startup", "echo ready").readline()
        yield


def run_test(test):
    """The end of its TAP line, or None if it failed."""
    with tempfile.TemporaryDirectory(prefix="hotline-", ignore_cleanup_errors=True) as home:
        enter_home(home)
        settings = scratch(".config/gtk-4.0/settings.ini")
        settings.parent.mkdir(parents=True)
        settings.write_text(
            "[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\ngtk-font-name=Cantarell 11\n"
            "gtk-decoration-layout=:close\n"
        )
        try:
            test()
        except Skip as reason:
            return f" # SKIP {reason}"
        except Exception:
            comment(traceback.format_exc())
            return None
    return ""


def main():
    tests = [
        test
        for name, test in vars(sys.modules["__main__"]).items()
        if name.startswith("test_") and any(part in name for part in sys.argv[1:] or [""])
    ]

    # The client library warns of each application that has no cache of its widgets.
    GLib.log_set_handler("dbind", GLib.LogLevelFlags.LEVEL_WARNING, lambda *_: None)
    sys.stdout.reconfigure(line_buffering=True)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))

    missing = [name for name in ("Xvfb", "openbox", "xdotool", "dbus-daemon") if not shutil.which(name)]
    if missing and not os.environ.get("CI"):
        print(f"1..0 # SKIP needs {', '.join(missing)}")
        return

    print(f"1..{len(tests)}")
    failed = False
    with desktop():
        for number, test in enumerate(tests, 1):
            ending = run_test(test)
            failed |= ending is None
            print(f"{'not ok' if ending is None else 'ok'} {number} {test.__name__}{ending or ''}")
    sys.exit(failed)

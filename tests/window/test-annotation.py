#!/usr/bin/python3
"""The annotation pane."""

import contextlib
import http.server
import re
import shutil
import threading
import time

import driver
from driver import CLI, SOURCE, WORKLOAD, Hotline, run, scratch, wait

FOLDER = "mön $(touch x) 'projet'"


def path(name):
    return scratch(FOLDER) / name


def line_of(comment, name="sample.c"):
    lines = (SOURCE / "tests/annotation/programs" / name).read_text().splitlines()
    return next(n for n, text in enumerate(lines, 1) if comment in text)


def build(*flags):
    if not path("").exists():
        shutil.copytree(SOURCE / "tests/annotation/programs", path(""))
    run("env", "-C", path(""), "gcc", "-O2", "-g", *flags, "sample.c", "-o", "sample")


def edit(before, after):
    time.sleep(0.02)  # file times advance only with the kernel's tick
    path("sample.c").write_text(path("sample.c").read_text().replace(before, after))


def record(*functions, events="cpu-clock:u"):
    run(CLI, "record", "-e", events, "-o", scratch("a.data"), "--", path("sample"), *functions)
    return scratch("a.data")


def wait_at(app, comment, name="sample.c"):
    app.find(rf".*/{name}:{line_of(comment, name)}", "label")


def code(app, name="Source code"):
    return app.find(name, "text")


def text_at_cursor(view):
    return view.text.splitlines()[view.text.count("\n", 0, view.accessible.queryText().caretOffset)]


def position(app):
    """The source's caret, and the values of its scrollbars."""
    view = code(app).accessible
    bars = driver.Node(view.parent).find_all(role="scroll bar")
    values = [bar.children()[0].accessible.queryValue().currentValue for bar in bars]
    return view.queryText().caretOffset, values


def steady_position(app):
    def steady():
        before = position(app)
        time.sleep(0.4)
        return position(app) == before and before

    return wait(steady, "scrolling to end")


def percent(app, column):
    return float(re.search(rf"{column} ([\d.]+)%", app.find(r"Line \d+: .*", "label").name)[1])


def select_in_table(app, function):
    app.point_at(app.find(f"{function}, sample, .*", "list item"), "click", 1)
    wait(lambda: app.find("Annotation").has(function, "label"), f"{function} in the pane")


def test_toggles_leave_cursor_and_scroll():
    build()
    with Hotline(record("divide", "divide", "divide", "inliner")) as app:
        app.find("Line .*", "label")
        app.key("a", "slash")
        app.find("Find in code", "entry").set_text("default: never there")
        app.find("0 matches")
        app.find("Find in code", "entry").set_text("library call")
        wait_at(app, "library call")
        app.key("Escape", "Home", "Right", "Right")
        before = steady_position(app)
        assert max(before[1]) > 0, "the view must have scrolled"

        for key in "kkppbbll":
            app.key(key)
            assert steady_position(app) == before, key
        app.key("s")
        code(app, "Assembly code")
        assert steady_position(app) == before
        app.key("s")
        app.wait_gone("Source code", "text")
        app.key("s")
        assert steady_position(app) == before


def test_the_hot_line_stays_in_sight_as_the_window_shrinks():
    def in_sight():
        view = code(app)
        bar = driver.Node(view.accessible.parent).find_all(role="scroll bar")[-1]
        scroll = bar.children()[0].accessible.queryValue()
        page = view.extents().height
        row = round(scroll.maximumValue / len(view.text.splitlines()))  # newer GTK leaves out a page
        top = (line_of("in the header", "mix.h") + 5000 - 1) * row - scroll.currentValue
        return scroll.maximumValue > 0 and 0 <= top <= page - row

    shutil.copytree(SOURCE / "tests/annotation/programs", path(""))
    path("mix.h").write_text("\n" * 5000 + path("mix.h").read_text() + "\n" * 500)
    build()
    scratch(".config/gtk-4.0/settings.ini").unlink()  # scrolling is animated, as it is for users
    with Hotline(record("inliner"), size=(1800, 1000)) as app:
        wait(in_sight, "the hot line")
        height = code(app).extents().height
        app.resize(1024, 480)
        wait(lambda: code(app).extents().height < height / 2, "the window to shrink")
        wait(in_sight, "the hot line again")
        app.point_at(code(app), "click", "--repeat", 20, "--delay", 20, 5)
        wait(lambda: not in_sight(), "the wheel to scroll away")


def test_line_numbers_come_and_go():
    def gutter_width():
        return code(app).children()[0].extents().width

    build()
    with Hotline(record("recurse")) as app:
        wait_at(app, "the hot line")
        with_numbers = wait(gutter_width)
        app.key("a", "k")
        wait(lambda: gutter_width() < with_numbers, "the numbers to go")
        app.key("k")
        wait(lambda: gutter_width() == with_numbers, "the numbers to come back")


def test_full_location_and_inline_chain():
    build()
    with Hotline(record("inliner")) as app:
        wait_at(app, "in the header", "mix.h")
        assert "in the header" in text_at_cursor(code(app))
        header = re.escape(f"{path('mix.h')}:{line_of('in the header', 'mix.h')}")
        assert not app.has(header, "label")
        app.key("a", "l")
        app.find(header, "label")

        app.key("s", "s")
        site = re.escape(f"{path('sample.c')}:{line_of('inlined call')}")
        app.find(rf"{header} in mix, inlined at {site} \(sample\+0x[0-9a-f]+\)", "label")


def test_into_calls_and_back():
    build()
    with Hotline(record("caller", "inliner")) as app:
        wait_at(app, "the hot line")
        select_in_table(app, "caller")
        wait_at(app, "heavy call")
        app.find(r"Calls spin · [\d.]+%", ".*button")
        whole = percent(app, "Total")
        app.key("a", "p")
        wait(lambda: percent(app, "Total") > whole * 1.1, "local percentages")

        app.key("bracketright")
        wait_at(app, "light call")
        app.key("Return")
        wait_at(app, "the hot line")
        app.key("BackSpace")
        wait_at(app, "light call")
        app.key("H")
        wait_at(app, "heavy call")

        select_in_table(app, "inliner")
        wait_at(app, "in the header", "mix.h")
        app.key("a", "bracketleft")
        wait_at(app, "inlined call")
        app.click("Inlines mix .*")
        wait_at(app, "in the header", "mix.h")


def test_skid_is_marked_and_can_be_charged():
    if run("uname", "-m").strip() != "x86_64":
        raise driver.Skip("the division is written in x86-64 assembly")
    build()
    with Hotline(record("divide", "divide")) as app:
        app.find("Line .*", "label")
        app.key("a", "slash")
        app.find("Find in code", "entry").set_text("/* the division")
        app.find(f"Skid: the div at sample.c:{line_of('/* the division')} is the likely cause.*")
        app.click("Charge Skid")
        app.wait_gone("Skid: .*")
        assert percent(app, "Self") > 20


def test_a_refresh_does_not_move_the_cursor():
    with Hotline("--", WORKLOAD) as app:
        app.find(".*the hot line.*", "text")
        app.key("a", "ctrl+End")
        app.find(r"Line \d+: No samples")
        before = steady_position(app)
        app.key("z")
        for _ in range(2):
            count = app.n_samples()
            wait(lambda: app.n_samples() != count, "a refresh")
        assert position(app) == before


def test_changed_source_is_not_shown():
    build()
    edit("#include <string.h>", "\n\n#include <string.h>")
    with Hotline(record("recurse")) as app:
        app.find("sample.c has changed.*", "label")
        code(app, "Assembly code")
        assert not app.has(".*the hot line.*", "text")
        app.click("Show Anyway")
        app.find(".*the hot line.*", "text")
        app.find("sample.c has changed.*", "label")


def test_locate_source():
    build(f"-ffile-prefix-map={path('')}=/nowhere")
    recording = record("recurse")
    moved = path("").rename(scratch("moved"))
    with Hotline(recording) as app:
        app.find("The source file sample.c was not found.", "label")
        app.click("Locate Source…")
        app.choose_file(moved / "sample.c")
        assert "the hot line" in text_at_cursor(app.find(".*the hot line.*", "text"))
    with Hotline(recording) as app:
        app.find(".*the hot line.*", "text")


def test_open_in_editor():
    editor = scratch("gedit")
    editor.write_text('#!/bin/sh\nprintf "%s\\n" "$@" > "$HOME/arguments"\n')
    editor.chmod(0o755)
    entry = scratch(".data/applications/editor.desktop")
    entry.parent.mkdir(parents=True)
    entry.write_text(f"[Desktop Entry]\nType=Application\nName=Editor\nExec={editor} %U\n")
    scratch(".config/mimeapps.list").write_text("[Default Applications]\ntext/x-csrc=editor.desktop\n")

    build()
    with Hotline(record("recurse")) as app:
        wait_at(app, "the hot line")
        app.key("a", "e")
        wait(lambda: scratch("arguments").exists() and scratch("arguments").read_text(), "the editor")
        expected = [f"+{line_of('the hot line')}", str(path("sample.c"))]
        assert scratch("arguments").read_text().splitlines() == expected
        assert not scratch("x").exists()


def test_events_side_by_side():
    build()
    with Hotline(record("recurse", events="cpu-clock:u,task-clock:u")) as app:
        wait_at(app, "the hot line")
        app.action("annotation.all-events")
        app.find("Annotation").find("task-clock:u", "label")
        app.find(r"Line \d+: Self .*, task-clock:u (9\d|100)\.\d%")


def test_run_again_compares_lines_across_an_edit():
    build()
    with Hotline("--", path("sample"), "recurse") as app:
        app.find("Run Again", "push button")
        edit("#include <string.h>", "\n#include <string.h>")
        edit("spin (ROUNDS * 2)", "spin (ROUNDS * 10)")
        build()
        app.key("ctrl+r")
        app.find(rf"Line {line_of('the hot line') + 1}: Before [1-9][\d.]* ms \(.*\), after .*\)")
        app.find("Annotation").find("Change", "label")


@contextlib.contextmanager
def slow_debuginfod(files):
    """Gives its environment, and an event that lets it answer."""
    may_answer = threading.Event()

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            may_answer.wait()
            body = next((body for end, body in files.items() if self.path.endswith(end)), b"")
            with contextlib.suppress(ConnectionError):
                self.send_response(200 if body else 404)
                self.send_header("Content-Length", len(body))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            url = f"http://127.0.0.1:{server.server_port}"
            yield {"DEBUGINFOD_URLS": url, "no_proxy": "127.0.0.1"}, may_answer
        finally:
            may_answer.set()
            server.shutdown()


def test_debuginfod_never_holds_back_the_picture():
    build()
    files = {"/debuginfo": path("sample").read_bytes(), "sample.c": path("sample.c").read_bytes()}
    run("strip", path("sample"))
    path("sample.c").unlink()
    recording = record("recurse")

    with slow_debuginfod(files) as (env, may_answer):
        with Hotline(recording, env=env) as app:
            app.find("Downloading debug info for sample…")
            code(app, "Assembly code")
            app.click("Stop Downloading")
            app.wait_gone("Downloading .*")
        with Hotline(recording, env=env) as app:
            app.find("sample has no debug info.*")
            app.key("a")
            may_answer.set()
            wait_at(app, "the hot line")
            app.find(".*the hot line.*", "text")


driver.main()

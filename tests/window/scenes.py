"""Records the program in scenes.c, and reads the views' rows off the screen."""

import contextlib
import json
import os
import re
from collections import namedtuple

from driver import BUILD, CLI, Hotline, Skip, run, scratch, wait

SCENES = BUILD / "tests/window/scenes"
WEIGHT = r"<?([\d.]+)% \([^,]+, ([\d,]+) samples?\)"

# Shares are in percent; all four numbers are None in a row without samples.
Row = namedtuple("Row", "name self samples total total_samples label node")


def record(name="scenes.data", rounds=30, factor=1, event="cpu-clock:u"):
    run(CLI, "record", "-e", event, "-F", 999, "-o", scratch(name), "--", SCENES, rounds, factor)
    return scratch(name)


def need_kernel_samples():
    if os.geteuid() != 0 and not os.environ.get("CI"):
        raise Skip("needs root")


def reported(path, *options):
    """What the command line says of each function, as the window would round it."""
    report = json.loads(run(CLI, "report", "-i", path, "--json", "--inline", *options))
    return {
        row["symbol"]: (row["samples"], round(row["self_percent"], 1))
        for row in report["events"][0]["rows"]
        if row["samples"]
    }


def parse_row(node):
    label = node.name
    found = re.search(f"Self {WEIGHT}, Total {WEIGHT}", label)
    numbers = [float(text.replace(",", "")) for text in found.groups()] if found else [None] * 4
    return Row(label.split(", ")[0], *numbers, label, node)


class Table:
    def __init__(self, app, title="Functions"):
        self.list = app.find(title, "list")

    def rows(self):
        return [parse_row(node) for node in self.list.children()]

    def names(self):
        return [row.name for row in self.rows()]

    def get(self, name):
        return next((row for row in self.rows() if row.name == name), None)

    def row(self, name, condition=lambda row: True):
        """Waits for a row of that name that meets the condition."""
        return wait(lambda: (row := self.get(name)) and condition(row) and row, f"the row {name}")

    def with_state(self, state):
        return [row.name for row in self.rows() if row.node.has_state(state)]

    def scroll_position(self):
        import pyatspi

        def top(node):
            return node.accessible.queryComponent().getExtents(pyatspi.WINDOW_COORDS).y

        return top(self.list) - top(self.list.children()[3])

    def wait_selected(self, name):
        wait(lambda: self.with_state("selected") == [name], f"{name} to be selected")

    def wait_agrees(self, expected):
        """Waits until the rows with Self samples are those that reported() gave."""

        def agrees():
            shown = {row.name: row for row in self.rows() if row.samples}
            return shown.keys() == expected.keys() and all(
                shown[name].samples == samples and abs(shown[name].self - share) < 0.11
                for name, (samples, share) in expected.items()
            )

        wait(agrees, f"the rows {expected}")


def choose(app, table, name):
    """Selects a row, and leaves the keyboard focus on it."""

    def clicked():
        app.point_at(table.row(name).node, "sleep", 0.3, "click", 1, "sleep", 0.3)
        return table.with_state("selected") == [name]

    wait(clicked, f"a click on {name}")


def clipboard():
    return run("xclip", "-selection", "clipboard", "-out")


def play(act):
    """Makes the live program work in act_one() (1) or act_two() (2), or rest (0)."""
    scratch("next").write_text(str(act))
    scratch("next").replace(scratch("act"))


@contextlib.contextmanager
def live(**options):
    play(1)
    with Hotline("-e", "cpu-clock:u", "--", SCENES, **options) as app:
        table = Table(app)
        table.row("act_one")
        yield app, table


def wait_for_refreshes(app, n):
    seen = set()
    wait(lambda: seen.add(app.find("Timeline.*").name) or len(seen) > n, f"{n} refreshes")

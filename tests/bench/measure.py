"""Running commands side by side, and printing what they cost."""

import dataclasses
import os
import signal
import statistics
import subprocess
import tempfile
import threading
import time

PATIENCE_S = 30


@dataclasses.dataclass
class Cost:
    wall_s: float
    cpu_s: float
    peak_mb: float
    finished: bool = True

    def __str__(self) -> str:
        if not self.finished:
            return f"over {PATIENCE_S} s"
        return f"{self.wall_s:.3g} s, {self.peak_mb:.0f} MB"


def cold_environment(home: str) -> dict[str, str]:
    """No tool finds a cache of an earlier run, or a debug server."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("XDG_", "DEBUGINFOD"))}
    return kept | {"HOME": home}


def run_once(command: list[str]) -> Cost:
    # GNU time is the parent, because a child's peak memory starts at that of whatever forked it.
    with tempfile.TemporaryDirectory() as home:
        start = time.perf_counter()
        process = subprocess.Popen(
            ["time", "-f", "%M", "-o", f"{home}/peak", *command], env=cold_environment(home),
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
            start_new_session=True)
        limit = threading.Timer(PATIENCE_S, os.killpg, (process.pid, signal.SIGKILL))
        limit.start()
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        limit.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        if wall_s >= PATIENCE_S:
            return Cost(PATIENCE_S, PATIENCE_S, 0, finished=False)
        if process.returncode != 0:
            raise subprocess.CalledProcessError(process.returncode, command)
        with open(f"{home}/peak", encoding="ascii") as peak:
            return Cost(wall_s, usage.ru_utime + usage.ru_stime, int(peak.read()) / 1024)


def compare(commands: list[list[str]], n_rounds: int = 5) -> list[Cost]:
    """Medians, with the commands taking turns. One that takes seconds runs only once."""
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(n_rounds):
        for command, costs in zip(commands, runs):
            if not costs or costs[0].wall_s < 2:
                costs.append(run_once(command))
    return [Cost(statistics.median(c.wall_s for c in costs),
                 statistics.median(c.cpu_s for c in costs),
                 max(c.peak_mb for c in costs), costs[0].finished) for costs in runs]


def speedup(ours: Cost, peers: list[Cost]) -> str:
    fastest = min(peers, key=lambda cost: cost.wall_s)
    return f"{'' if fastest.finished else 'over '}{fastest.wall_s / ours.wall_s:.1f}x"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_headings(*headings: str) -> None:
    print()
    print_row(*headings)
    print("|---" * len(headings) + "|")

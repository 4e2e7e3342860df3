"""The window on the tests' private display, watched from outside: its pixels and its process."""

import contextlib
import mmap
import os
import pathlib
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "window"))
import driver

HOTLINE = str(driver.BUILD / "src/app/hotline")
desktop = driver.desktop


class Framebuffer:
    """Xvfb's own memory, which costs the server nothing to read."""

    def __init__(self) -> None:
        with open(f"{os.environ['XDG_RUNTIME_DIR']}/Xvfb_screen0", "rb") as file:
            self.memory = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        header = struct.unpack_from(">25I", self.memory)  # of an xwd file
        self.stride = header[12]
        self.origin = header[0] + header[19] * 12

    def read(self, x: int, y: int, width: int, height: int) -> bytes:
        starts = (self.origin + row * self.stride + x * 4 for row in range(y, y + height))
        return b"".join(self.memory[start:start + width * 4] for start in starts)


@contextlib.contextmanager
def running(*command: str) -> Iterator[subprocess.Popen[bytes]]:
    """With an empty home folder, and without the accessibility bus that only tests need."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        driver.enter_home(home)
        with subprocess.Popen(command, env=os.environ | {"GTK_A11Y": "none"},
                              stdout=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.kill()


def find_corner(pid: int) -> tuple[int, int]:
    """Waits for the process's window."""
    window = driver.run("xdotool", "search", "--sync", "--onlyvisible", "--pid", pid).split()[0]
    lines = driver.run("xdotool", "getwindowgeometry", "--shell", window).split()
    geometry = dict(line.split("=") for line in lines)
    return int(geometry["X"]), int(geometry["Y"])


def press(key: str) -> None:
    driver.run("xdotool", "key", key)


def read_cpu_s(pid: int) -> float:
    fields = pathlib.Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

"""What the Python tests share. They run in the build directory, as `make check` runs them."""
import contextlib
import pathlib
import subprocess
import sys
import tempfile
import unittest
from typing import Iterator

ROOT = pathlib.Path(__file__).resolve().parents[2]
SHADERS = ROOT / "examples" / "shaders"


def skip_all(reason: str) -> None:
    """Exits with the status that Automake reads as a skipped test."""
    print(reason)
    sys.exit(77)


@contextlib.contextmanager
def process(*command: str) -> Iterator["subprocess.Popen[str]"]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        try:
            yield child
        finally:
            child.terminate()


def word_after(child: "subprocess.Popen[str]", phrase: str) -> str:
    """Waits for the line on which a server announces its address."""
    for line in child.stdout or []:
        if phrase in line:
            return line.partition(phrase)[2].strip(" .\n")
    raise RuntimeError(f"{child.args!r} did not start")


@contextlib.contextmanager
def daemon(*flags: str) -> Iterator[str]:
    """A daemon with an empty cache, on a free port; yields its URL."""
    with tempfile.TemporaryDirectory() as cache:
        with process("./refractd", "--listen", "127.0.0.1:0", "--workers", "1", "--cache-dir", cache, *flags) as child:
            yield word_after(child, "listening on")


def main() -> None:
    unittest.main(verbosity=2)

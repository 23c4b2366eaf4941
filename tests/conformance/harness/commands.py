"""The table of a test script's commands, and the numbers in them."""

import functools
import re
import struct
from collections.abc import Callable
from typing import NamedTuple

Handler = Callable[..., None]
NUMBER_LIST = r" ?([-+(.\d][-+(), .\dxa-fA-F]*)"


class Command(NamedTuple):
    pattern: re.Pattern[str]
    handler: Handler
    basic: bool


COMMANDS: list[Command] = []


def command(pattern: str, basic: bool = False) -> Callable[[Handler], Handler]:
    """Registers a handler. In a pattern, "..." stands for a list of numbers, brackets and commas allowed.

    The basic commands decide which piglit tests make up the rated suites, so leave their patterns as they are."""
    def register(handler: Handler) -> Handler:
        COMMANDS.append(Command(re.compile(pattern.replace(" ...", NUMBER_LIST)), handler, basic))
        COMMANDS.sort(key=lambda entry: not entry.basic)
        return handler
    return register


@functools.lru_cache(maxsize=4096)
def find(line: str) -> tuple[Command, tuple[str, ...]] | None:
    """A line's command and arguments."""
    return next(((entry, match.groups()) for entry in COMMANDS if (match := entry.pattern.fullmatch(line))), None)


def numbers(text: str) -> list[float]:
    return [float(word.rstrip("fF")) for word in re.split(r"[(), ]+", text) if word]


def integers(text: str) -> list[int]:
    return [int(number) for number in numbers(text)]


def parse_scalar(kind: str, word: str) -> float:
    """As piglit does, a float written in hexadecimal is its bit pattern."""
    word = word.rstrip(",")
    if kind != "float":
        return int(word, 16) if "0x" in word else int(float(word.rstrip("uU")))
    if word.startswith("0x"):
        return struct.unpack("<f", struct.pack("<I", int(word, 16)))[0]
    return float(word if "inf" in word.lower() else word.rstrip("fF"))


def pack(kind: str, value: float) -> bytes:
    if kind == "float":
        return struct.pack("<f", value if abs(value) < 3.4028236e38 else value * float("inf"))
    return struct.pack("<I", int(bool(value)) if kind == "bool" else int(value) & 0xFFFFFFFF)

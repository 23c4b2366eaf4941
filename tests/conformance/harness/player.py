"""Plays a test's script."""

from . import play_draws, play_probes, play_state, play_textures
from .commands import Command, find
from .failure import Failure
from .runtime import Runtime

COMMAND_MODULES = play_draws, play_probes, play_state, play_textures  # importing one registers its commands


def command_of(line: str) -> Command | None:
    found = find(line)
    return found[0] if found else None


def play(runtime: Runtime) -> None:
    for line in runtime.test.commands:
        if not (found := find(line)):
            raise Failure("judge", f"cannot play '{line}'")
        entry, arguments = found
        entry.handler(runtime, *arguments)

#!/usr/bin/python3
"""Times refract on a cached shader beside glslangValidator and spirv-cross. `make bench` runs it."""
import os
import pathlib
import statistics
import subprocess
import tempfile
import time

import harness

ROUNDS = 50
TARGET = 6
REFRACT = str(harness.BUILD / "refract")
OURS = [[REFRACT, "water.frag", "-o", "ours.hlsl"]]
PEERS = [["glslangValidator", "-G", "--auto-map-locations", "--auto-map-bindings", "water.frag", "-o", "peers.spv"],
         ["spirv-cross", "--hlsl", "--shader-model", "50", "peers.spv", "--output", "peers.hlsl"]]


def milliseconds_for(commands: list[list[str]], daemon_to_try: str = "none") -> float:
    environment = os.environ | {"REFRACT_TRY_SERVER": daemon_to_try}
    start = time.perf_counter()
    for words in commands:
        subprocess.run(words, env=environment, check=True, stdout=subprocess.DEVNULL)
    return (time.perf_counter() - start) * 1e3


def median_times(url: str) -> list[float]:
    """They take turns, so that all meet the same machine. A first round fills the caches."""
    rounds = [(milliseconds_for(PEERS), milliseconds_for(OURS), milliseconds_for(OURS, url)) for _ in range(1 + ROUNDS)]
    return [statistics.median(times) for times in zip(*rounds[1:])]


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, harness.daemon() as url:
        os.chdir(scratch)
        os.environ.update(XDG_RUNTIME_DIR=scratch, XDG_CACHE_HOME=scratch, REFRACT_SERVER="")
        # glslangValidator makes no SPIR-V from ESSL before 3.10.
        pathlib.Path("water.frag").write_text((harness.SHADERS / "water.frag").read_text().replace("300 es", "310 es"))
        try:
            peers, own, running = median_times(url)
        finally:
            subprocess.run([REFRACT, "stop"], check=True)
    for way, ours in (("its own daemon", own), ("a running daemon", running)):
        name, verdict = f"Peer commands' time / refract's, {way}", "ok" if peers / ours >= TARGET else "SHORT"
        print(f"{name:<58}{peers / ours:>8.2f}  >= {TARGET:<5}{verdict:<6}{peers:.1f} and {ours:.1f} ms")


if __name__ == "__main__":
    main()

"""Hits against a static file server, and beside busy workers."""

import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from figure import Figure, medians
from misses import send_misses
from servers import CORES, TRANSLATE, Client, Setup, nginx, refractd, wrk


def by_size(setup: Setup) -> list[Path]:
    return sorted((path for path in setup.corpus if path.suffix == ".frag"), key=lambda path: path.stat().st_size)


def rates(setup: Setup, source: bytes) -> tuple[float, float, str]:
    with refractd(setup, f"hits{len(source)}", "--workers", "1", core=CORES[0]) as daemon:
        reply = Client(daemon).post(TRANSLATE, source, "miss")
        with nginx(setup, reply, CORES[0]) as files:
            turns = [(wrk(setup, daemon, TRANSLATE, 2, 32, source, core=CORES[1]).rate,
                      wrk(setup, files, "/reply", 2, 32, core=CORES[1]).rate) for _ in range(5)]
    ours, theirs = medians(turns)
    return ours, theirs, f"{ours:,.0f} and {theirs:,.0f}; {len(source):,} bytes in, {len(reply):,} out"


def hits(setup: Setup) -> Iterator[Figure]:
    shaders = by_size(setup)
    ours, theirs, detail = rates(setup, shaders[len(shaders) // 2].read_bytes())
    yield Figure("POST hits a second / nginx's GETs, median shader", ours / theirs, detail, least=1)
    ours, theirs, detail = rates(setup, shaders[-1].read_bytes())
    yield Figure("POST hits a second / nginx's GETs, largest shader", ours / theirs, detail)


def latency(setup: Setup) -> Iterator[Figure]:
    shaders = by_size(setup)
    source = shaders[len(shaders) // 2].read_bytes()
    finished = threading.Event()
    with refractd(setup, "latency") as server, ThreadPoolExecutor(1) as background:
        Client(server).post(TRANSLATE, source, "miss")
        misses = background.submit(send_misses, setup, server, lambda _: not finished.is_set())
        try:
            load = wrk(setup, server, TRANSLATE, 10, 4, source)
        finally:
            finished.set()
        yield Figure("99th percentile of hits in ms, every worker busy", load.p99 * 1e3,
                     f"{load.rate:,.0f} hits and {misses.result():.0f} misses a second", most=5)

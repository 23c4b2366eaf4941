"""A cache of a million entries against one of a thousand."""

import json
import random
import subprocess
import time
from collections.abc import Iterator

from figure import Figure, medians
from servers import TRANSLATE, Client, Setup, megabytes, post_request, refractd

SHADER = """#version 100
precision mediump float;
uniform sampler2D image;
varying vec2 uv;
void main() { gl_FragColor = texture2D(image, uv); }
"""
SMALL = 1000


def fill(setup: Setup, counts: list[int]) -> None:
    with refractd(setup, "sample") as server:
        program = json.dumps({"shaders": [{"stage": "frag", "source": SHADER}]}).encode()
        client = Client(server)
        replies = [client.post("/v1/programs", program, "miss"), client.post(TRANSLATE, SHADER.encode(), "hit")]
    for count in counts:
        subprocess.run([setup.build / "bench/fill", setup.scratch / str(count), str(count), SHADER, *replies],
                       check=True)


def seconds_for_hit(client: Client, number: int) -> float:
    request = post_request(TRANSLATE, f"{SHADER}// {number}\n".encode())
    start = time.perf_counter()
    client.exchange(request, b"X-Cache: hit")
    return time.perf_counter() - start


def disk_hits(setup: Setup, count: int) -> Figure:
    flags = ("--memory-size", "0", "--cache-size", "100G")
    choose = random.Random(1).randrange
    with refractd(setup, str(SMALL), *flags) as small, refractd(setup, str(count), *flags) as large:
        sides = [(Client(small), SMALL), (Client(large), count)]
        turns = [[sum(seconds_for_hit(client, choose(size)) for _ in range(2000)) / 2000 for client, size in sides]
                 for _ in range(9)]
        stats = Client(large).stats()
    few, many = medians(turns)
    return Figure(f"Disk hit with {stats['entries']:,} entries / with {SMALL:,}", many / few,
                  f"{many * 1e6:.0f} and {few * 1e6:.0f} microseconds; {stats['bytes'] / 2**20:,.0f} MiB", most=2)


def large_cache(setup: Setup) -> Iterator[Figure]:
    count = round(1_000_000 * setup.scale)
    fill(setup, [SMALL, count])
    yield disk_hits(setup, count)
    start = time.perf_counter()
    with refractd(setup, str(count), "--cache-size", "100G") as server:
        client = Client(server)
        seconds_for_hit(client, 0)
        yield Figure("Seconds from start to the first hit", time.perf_counter() - start, "", most=1)
        for number in random.Random(2).sample(range(count), count // 10):
            seconds_for_hit(client, number)
        stats, peak = client.stats(), megabytes(server.pid, "VmHWM")
        yield Figure("Daemon's peak MiB over its memory tier", peak - stats["memory_limit_bytes"] / 2**20,
                     f"{peak:.0f} MiB, with {stats['memory_bytes'] / 2**20:.0f} in the tier", most=64)

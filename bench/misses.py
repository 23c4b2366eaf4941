"""What a translation costs, how workers add up, and whether they grow."""

import itertools
import json
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from figure import Figure, medians
from servers import CORES, Client, Server, Setup, megabytes, on_core, post_request, refractd, running, workers_of

MISS = b"X-Cache: miss"
serial = itertools.count()


def fresh(shader: Path) -> bytes:
    """A comment that no earlier request had makes it a miss."""
    return b"%s\n// %d\n" % (shader.read_bytes(), next(serial))


def shader_request(shader: Path) -> bytes:
    return post_request(f"/v1/translate?stage={shader.suffix[1:]}", fresh(shader))


def program_request(shaders: list[Path]) -> bytes:
    stages = [{"stage": shader.suffix[1:], "source": fresh(shader).decode()} for shader in shaders]
    return post_request("/v1/programs", json.dumps({"shaders": stages}).encode())


def seconds_for_miss(client: Client, request: bytes) -> float:
    start = time.perf_counter()
    client.exchange(request, MISS)
    return time.perf_counter() - start


def time_programs(setup: Setup) -> list[list[float]]:
    """For each program: glslang, SPIRV-Cross or 0, its shaders posted apart, and posted together.

    The four take turns on one core, so that all meet the same machine. Each time is a median, after a first turn."""
    with refractd(setup, "cost", "--workers", "1", core=CORES[0]) as server, \
            running([*on_core(CORES[0]), setup.build / "bench/peers"], setup.scratch / "peers.log") as peers:
        client = Client(server)

        def time_peers(shader: Path) -> list[float]:
            assert peers.stdin and peers.stdout
            print(shader, file=peers.stdin, flush=True)
            return [float(word) for word in peers.stdout.readline().split()]

        def turn(shaders: list[Path]) -> list[float]:
            fronts, backs = zip(*map(time_peers, shaders))
            if not all(fronts):
                raise RuntimeError(f"glslang refuses one of {shaders}")
            return [sum(fronts), sum(backs) * all(backs),
                    sum(seconds_for_miss(client, shader_request(shader)) for shader in shaders),
                    seconds_for_miss(client, program_request(shaders))]

        programs = [[frag.with_suffix(".vert"), frag] for frag in setup.corpus if frag.suffix == ".frag"]
        rounds = [[turn(shaders) for shaders in programs] for _ in range(2 + round(4 * setup.scale))][1:]
    return [medians(turns) for turns in zip(*rounds)]


def cost(setup: Setup) -> Iterator[Figure]:
    programs = time_programs(setup)
    crossed = [times for times in programs if times[1]]
    for column, way in ((2, "shaders apart"), (3, "JSON programs")):
        ours, glslang = (sum(times[i] for times in programs) / len(programs) * 1e3 for i in (column, 0))
        yield Figure(f"Miss time / glslang's, {way}", ours / glslang,
                     f"{ours:.2f} and {glslang:.2f} ms a program, over {len(programs)}", most=1.3)
        ours, glslang, cross = (sum(times[i] for times in crossed) / len(crossed) * 1e3 for i in (column, 0, 1))
        yield Figure(f"glslang and SPIRV-Cross's time / miss time, {way}", (glslang + cross) / ours,
                     f"{glslang + cross:.2f} and {ours:.2f} ms, over the {len(crossed)} that SPIRV-Cross takes",
                     least=1.25)


def send_misses(setup: Setup, server: Server, goes_on: Callable[[int], bool]) -> float:
    """Keeps every worker busy with the corpus, and returns misses a second."""
    numbers = itertools.count()

    def send(client: Client) -> int:
        sent = 0
        while goes_on(number := next(numbers)):
            client.exchange(shader_request(setup.corpus[number % len(setup.corpus)]), MISS)
            sent += 1
        return sent

    clients = [Client(server) for _ in range(4 * len(workers_of(server)))]
    start = time.perf_counter()
    with ThreadPoolExecutor(len(clients)) as threads:
        return sum(threads.map(send, clients)) / (time.perf_counter() - start)


def workers(setup: Setup) -> Iterator[Figure]:
    with refractd(setup, "one", "--workers", "1") as one, refractd(setup, "two", "--workers", "2") as two:
        turns = [[send_misses(setup, server, lambda number: number < 5 * len(setup.corpus)) for server in (one, two)]
                 for _ in range(2 + round(4 * setup.scale))][1:]
    single, double = medians(turns)
    yield Figure("Misses a second, two workers / one", double / single, f"{double:.0f} and {single:.0f}", least=1.7)


def growth(setup: Setup) -> Iterator[Figure]:
    count = round(100_000 * setup.scale)
    with refractd(setup, "growth", "--cache-size", "100M") as server:
        send_misses(setup, server, lambda number: number < 10 * len(setup.corpus))
        processes = workers_of(server)
        before = max(megabytes(worker, "VmRSS") for worker in processes)
        send_misses(setup, server, lambda number: number < count)
        if sorted(workers_of(server)) != sorted(processes):
            raise RuntimeError("a worker was replaced")
        after = max(megabytes(worker, "VmRSS") for worker in processes)
        stats = Client(server).stats()
        yield Figure(f"Worker's memory after {count:,} misses / before", after / before,
                     f"{after:.1f} and {before:.1f} MiB", most=1.1)
        peak = megabytes(server.pid, "VmHWM")
        yield Figure("Daemon's peak MiB over its memory tier, meanwhile", peak - stats["memory_limit_bytes"] / 2**20,
                     f"{peak:.0f} MiB; {stats['evictions']:,} evictions, {stats['dropped_writes']} dropped writes",
                     most=64)

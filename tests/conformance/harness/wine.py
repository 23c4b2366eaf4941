"""A private X server and Wine server, and the Windows program that runs on them."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from .places import CONFORMANCE, DERIVED, HOME, digest_of_files

WINE = Path("/usr/lib/wine")
SETTINGS = {
    "WINEDEBUG": "-all,fixme+d3d_shader",
    "WINEDLLOVERRIDES": "d3dcompiler_47=n;winedbg.exe,winemenubuilder.exe=d",
    "WINE_D3D_CONFIG": "csmt=0",
    "LP_NUM_THREADS": "0",
    # A shader runs on few pixels, so LLVM's optimiser costs more than it saves.
    "GALLIVM_PERF": "nopt",
    "MESA_SHADER_CACHE_DIR": str(DERIVED),
    "MESA_SHADER_CACHE_MAX_SIZE": "512M",
    # Keeps glibc from handing LLVM's memory back to the kernel after each shader.
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}


@dataclass
class Wine:
    program: Path
    environment: dict[str, str]

    def start_host(self, log: IO[bytes]) -> subprocess.Popen[bytes]:
        """It starts in HOME, since that is where the compilers' DLLs are."""
        return subprocess.Popen([WINE / "wine64", self.program], env=self.environment, cwd=HOME,
                                stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)


def _host_program() -> Path:
    program = DERIVED / f"host-{digest_of_files('host/*.[ch]')}.exe"
    if not program.exists():
        DERIVED.mkdir(exist_ok=True)
        partial = program.with_suffix(f".{os.getpid()}.exe")
        subprocess.run(["x86_64-w64-mingw32-gcc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", partial,
                        *sorted(CONFORMANCE.glob("host/*.c")), "-ld3d11"], check=True)
        partial.rename(program)
    return program


@contextlib.contextmanager
def _x_display() -> Iterator[str]:
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            assert server.stdout
            yield ":" + server.stdout.readline().strip()
        finally:
            server.terminate()


@contextlib.contextmanager
def _private_prefix() -> Iterator[str]:
    """Wine runs one server for each prefix folder, so runs can overlap."""
    with tempfile.TemporaryDirectory() as prefix:
        for name in ("drive_c", "dosdevices"):
            os.symlink(HOME / "wine" / name, Path(prefix, name))
        for name in (".update-timestamp", "system.reg", "user.reg", "userdef.reg"):
            shutil.copy(HOME / "wine" / name, prefix)
        yield prefix


@contextlib.contextmanager
def running_wine() -> Iterator[Wine]:
    if not (HOME / "wine").exists():
        raise SystemExit(f"run {CONFORMANCE / 'setup'} first")
    with _x_display() as display, _private_prefix() as prefix:
        environment = {**SETTINGS, **os.environ, "DISPLAY": display, "WINEPREFIX": prefix}
        # A server that stays outlives a host that crashes.
        subprocess.run([WINE / "wineserver", "--persistent"], env=environment, check=True)
        try:
            yield Wine(_host_program(), environment)
        finally:
            for flag in ("--kill", "--wait"):
                subprocess.run([WINE / "wineserver", flag], env=environment, check=False)

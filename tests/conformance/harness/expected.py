"""The lists of tests that are known to fail, each with its cause."""

from pathlib import Path

from .places import CONFORMANCE

CAUSES = ("glslang", "wine", "judge", "direct3d", "ours")


def read_list(path: Path) -> dict[str, str]:
    """A line "[cause] why" stands above the names that it explains. What follows a name's tab is ignored."""
    causes: dict[str, str] = {}
    cause = ""
    for number, line in enumerate(path.read_text().splitlines(), 1):
        if line.startswith("["):
            cause, _, why = line[1:].partition("] ")
            if cause not in CAUSES or not why:
                raise SystemExit(f"{path}:{number}: write [{'|'.join(CAUSES)}] and then the reason")
        elif line.strip() and not line.startswith("#"):
            causes[line.strip().partition("\t")[0]] = cause
    return causes


def expected_failures(model: str) -> dict[str, str]:
    """Causes by test name."""
    paths = (CONFORMANCE / "expected" / f"{name}.txt" for name in ("all", model))
    causes = {name: cause for path in paths if path.exists() for name, cause in read_list(path).items()}
    if unexplained := [name for name, cause in causes.items() if not cause]:
        raise SystemExit(f"the expected failure {unexplained[0]} has no cause above it")
    return causes

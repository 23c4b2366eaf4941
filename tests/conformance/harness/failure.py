"""How a test fails."""


class Failure(Exception):
    """`step` names who objected."""

    def __init__(self, step: str, detail: str):
        super().__init__(f"{step}: {' '.join(detail.split())}")
        self.step = step
        self.detail = detail

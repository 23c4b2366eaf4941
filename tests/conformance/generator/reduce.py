"""Makes a failing program smaller."""

from collections.abc import Callable, Iterator

from .program import Program
from .tree import VOID, Jump, Node, TooLong, literal, sequence


def _descendants(node: Node) -> Iterator[Node]:
    for child in node.children:
        yield child
        yield from _descendants(child)


def _simpler(node: Node) -> list[Node]:
    if node.root:
        return []
    alike = [inner for inner in _descendants(node) if inner.type == node.type and not inner.root]
    least = sequence([]) if node.type == VOID else literal(node.type, lambda: 1)
    return [other for other in (least, *alike[:2]) if len(str(other)) < len(str(node))]


def _shrink(node: Node, index: int, still_fails: Callable[[], bool]) -> None:
    kept = node.children[index]
    for candidate in _simpler(kept):
        node.children[index] = candidate
        if still_fails():
            return
    node.children[index] = kept


def _shrink_largest_first(roots: list[Node], still_fails: Callable[[], bool]) -> None:
    waiting = [(root, index) for root in roots for index in range(len(root.children))]
    while waiting:
        waiting.sort(key=lambda slot: len(str(slot[0].children[slot[1]])))
        node, index = waiting.pop()
        _shrink(node, index, still_fails)
        waiting += [(node.children[index], inner) for inner in range(len(node.children[index].children))]


def reduce_program(program: Program, fails: Callable[[str], bool]) -> str:
    """Dropping a scope can change what a name means, so confirm the result with on_mesa."""
    def still_fails() -> bool:
        try:
            return fails(program.shader_test())
        except (LookupError, TypeError, Jump, TooLong):  # the program is no longer valid
            return False

    before = ""
    while before != (now := program.shader_test()):
        before = now
        _shrink_largest_first([program.main, program.definitions], still_fails)
    return before

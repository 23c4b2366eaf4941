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


def _shrink_children(node: Node, still_fails: Callable[[], bool]) -> None:
    for index in reversed(range(len(node.children))):
        kept = node.children[index]
        for candidate in _simpler(kept):
            node.children[index] = candidate
            if still_fails():
                break
            node.children[index] = kept
        _shrink_children(node.children[index], still_fails)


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
        _shrink_children(program.main, still_fails)
        _shrink_children(program.definitions, still_fails)
    return before

"""Seeded ESSL 3.00 expressions, each with the value that the specification gives it.

An operand is a literal, which glslang folds; known(literal), which only the HLSL compiler folds; or hidden(literal),
which nothing does. Floats stay small multiples of 1/16, so that every result is exact."""

import math
import operator
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

CHECKS, DEPTH = 24, 3
PREFIXES = {"float": "", "int": "i", "uint": "u", "bool": "b"}
INTEGERS, SIGNED, NUMBERS, ALL = ("int", "uint"), ("float", "int"), ("float", "int", "uint"), tuple(PREFIXES)
LEAVES: dict[str, list[Any]] = {
    "float": [0, 1, -1, 2, -2, 4, 0.5, -0.5, 0.25, 1.5, -2.5, 3, -7, 8.75],
    "int": [0, 1, -1, 2, -2, 3, -3, 4, 5, -7, 8, 31, 255, -256, 65536, 16777217, 2**31 - 1, -2**31],
    "uint": [0, 1, 2, 3, 4, 7, 8, 31, 255, 65536, 16777217, 2**31 - 1, 2**31, 2**32 - 2, 2**32 - 1],
    "bool": [False, True],
}


class Undefined(Exception):
    """GLSL leaves the result open, or a float would not hold it exactly."""


class Expression(NamedTuple):
    text: str
    values: list[Any]


Form = Callable[[str, int, int], Expression]  # scalar type, size and depth


def _require(condition: bool) -> bool:
    if not condition:
        raise Undefined
    return True


def _divide(a: Any, b: Any) -> Any:
    if isinstance(b, float):
        return _require(abs(math.frexp(b)[0]) == 0.5) and a / b
    return _require(b != 0 and (a, b) != (-2**31, -1)) and abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# How it is written, the scalar types that it takes and gives, and its value for one component.
# An operand marked ~ may be a scalar beside vectors.
OPERATIONS: list[tuple[str, tuple[str, ...], Callable[..., Any]]] = [
    ("(~{} + {})", NUMBERS, operator.add),
    ("({} - ~{})", NUMBERS, operator.sub),
    ("({} * ~{})", NUMBERS, operator.mul),
    ("({} / ~{})", NUMBERS, _divide),
    ("(~{} / {})", NUMBERS, _divide),
    ("(- {})", NUMBERS, operator.neg),
    ("({} % ~{})", INTEGERS, lambda a, b: _require(a >= 0 and b > 0) and a % b),
    ("({} & ~{})", INTEGERS, operator.and_),
    ("(~{} | {})", INTEGERS, operator.or_),
    ("({} ^ ~{})", INTEGERS, operator.xor),
    ("(~ {})", INTEGERS, operator.invert),
    ("abs({})", SIGNED, lambda a: _require(a != -2**31) and abs(a)),
    ("sign({})", SIGNED, lambda a: (a > 0) - (a < 0)),
    ("min({}, ~{})", NUMBERS, min),
    ("max({}, ~{})", NUMBERS, max),
    ("clamp({}, {}, {})", NUMBERS, lambda a, low, high: _require(low <= high) and min(max(a, low), high)),
    ("floor({})", ("float",), math.floor),
    ("ceil({})", ("float",), math.ceil),
    ("trunc({})", ("float",), math.trunc),
    ("roundEven({})", ("float",), round),
    ("fract({})", ("float",), lambda a: a % 1),
    ("mod({}, ~{})", ("float",), lambda a, b: a - b * math.floor(_divide(a, b))),
    ("step(~{}, {})", ("float",), operator.le),
    ("mix({}, {}, ~{})", ("float",), lambda a, b, t: a + (b - a) * t),
]
RELATIONS = [("<", "lessThan", operator.lt), ("<=", "lessThanEqual", operator.le), ("==", "equal", operator.eq),
             (">", "greaterThan", operator.gt), (">=", "greaterThanEqual", operator.ge),
             ("!=", "notEqual", operator.ne)]


def _type_name(kind: str, size: int) -> str:
    return kind if size == 1 else f"{PREFIXES[kind]}vec{size}"


def _fit(kind: str, value: Any) -> Any:
    if kind == "float":
        return _require(abs(value) <= 1024 and value * 16 == int(value * 16)) and float(value)
    return bool(value) if kind == "bool" else (int(value) + 2**31 * (kind == "int")) % 2**32 - 2**31 * (kind == "int")


def _literal(kind: str, values: list[Any]) -> str:
    words = [str(value).lower() + "u" * (kind == "uint") for value in values]
    return f"({words[0]})" if len(words) == 1 else f"{_type_name(kind, len(words))}({', '.join(words)})"


class Generator:
    def __init__(self, seed: int):
        self.random = Random(seed)

    def make(self, kind: str, size: int, depth: int) -> Expression:
        for_numbers: list[Form] = [self.operation] * 5 + [self.shift]
        for_bools: list[Form] = [self.relation, self.relation, self.logic]
        for_all: list[Form] = [self.conversion, self.conversion, self.choice, self.selection]
        while depth > 0:
            form = self.random.choice((for_bools if kind == "bool" else for_numbers) + for_all)
            try:
                text, values = form(kind, size, depth - self.random.choice((1, 1, 2)))
                return Expression(text, [_fit(kind, value) for value in values])
            except Undefined:
                continue
        return self.leaf(kind, [self.random.choice(LEAVES[kind]) for _ in range(size)])

    def leaf(self, kind: str, values: list[Any]) -> Expression:
        values = [_fit(kind, value) for value in values]
        literal = _literal(kind, values)
        return Expression(self.random.choice((literal, f"known({literal})", f"hidden({literal})")), values)

    def operation(self, kind: str, size: int, depth: int) -> Expression:
        pattern, _, compute = self.random.choice([row for row in OPERATIONS if kind in row[1]])
        operands = [self.make(kind, self.random.choice((1, size)) if before.endswith("~") else size, depth)
                    for before in pattern.split("{}")[:-1]]
        values = [compute(*(each.values[i % len(each.values)] for each in operands)) for i in range(size)]
        return Expression(pattern.replace("~{}", "{}").format(*(each.text for each in operands)), values)

    def shift(self, kind: str, size: int, depth: int) -> Expression:
        _require(kind in INTEGERS)
        sign, compute = self.random.choice((("<<", operator.lshift), (">>", operator.rshift)))
        shifted = self.make(kind, size, depth)
        by = self.leaf(self.random.choice(INTEGERS), self.random.choices(range(32), k=self.random.choice((1, size))))
        return Expression(f"({shifted.text} {sign} {by.text})", [*map(compute, shifted.values, by.values * size)])

    def relation(self, _kind: str, size: int, depth: int) -> Expression:
        kind, (sign, function, compute) = self.random.choice(NUMBERS), self.random.choice(RELATIONS)
        whole = size == 1 and sign in ("==", "!=")
        width = self.random.randint(1, 4) if whole else size
        a, b = self.make(kind, width, depth), self.make(kind, width, depth)
        text = f"({a.text} {sign} {b.text})" if size == 1 else f"{function}({a.text}, {b.text})"
        return Expression(text, [compute(a.values, b.values)] if whole else [*map(compute, a.values, b.values)])

    def logic(self, _kind: str, size: int, depth: int) -> Expression:
        a = self.make("bool", size if size > 1 else self.random.randint(1, 4), depth)
        if size > 1:
            return Expression(f"not({a.text})", [not value for value in a.values])
        if len(a.values) > 1:
            fold = self.random.choice((any, all))
            return Expression(f"{fold.__name__}({a.text})", [fold(a.values)])
        sign, compute = self.random.choice((("&&", operator.and_), ("||", operator.or_), ("^^", operator.xor)))
        b = self.make("bool", 1, depth)
        return Expression(f"!({a.text} {sign} {b.text})", [not compute(a.values[0], b.values[0])])

    def conversion(self, kind: str, size: int, depth: int) -> Expression:
        parts: list[Expression] = []
        while sum(len(part.values) for part in parts) < size:
            parts.append(self.make(self.random.choice(ALL), self.random.randint(1, 4), depth))
            if len(parts[0].values) == 1 and self.random.random() < 0.3:
                parts = [Expression(parts[0].text, parts[0].values * size)]
        values = [value for part in parts for value in part.values]
        _require(kind != "uint" or not any(isinstance(value, float) and value < 0 for value in values))
        return Expression(f"{_type_name(kind, size)}({', '.join(part.text for part in parts)})", values[:size])

    def choice(self, kind: str, size: int, depth: int) -> Expression:
        condition, a, b = self.make("bool", 1, depth), self.make(kind, size, depth), self.make(kind, size, depth)
        return Expression(f"({condition.text} ? {a.text} : {b.text})", (a if condition.values[0] else b).values)

    def selection(self, kind: str, size: int, depth: int) -> Expression:
        whole = self.make(kind, self.random.randint(2, 4), depth)
        picks = self.random.choices(range(len(whole.values)), k=size)
        indexed = size == 1 and self.random.random() < 0.5
        suffix = f"[{self.leaf('int', picks).text}]" if indexed else "." + "".join("xyzw"[i] for i in picks)
        return Expression(f"({whole.text}){suffix}", [whole.values[i] for i in picks])


def test_text(seed: int) -> str:
    generator = Generator(seed)
    lines = ["[require]", "GLSL ES >= 3.00", "[fragment checks]"]
    for name in (_type_name(kind, size) for kind in ALL for size in range(1, 5)):
        lines += [f"{name} known({name} x) {{ return x; }}",
                  f"{name} hidden({name} x) {{ return yes ? x : {name}(i0); }}"]
    lines.append("void test() {")
    for _ in range(CHECKS):
        kind = generator.random.choice(ALL)
        text, values = generator.make(kind, generator.random.choice((1, 1, 2, 3, 4)), DEPTH)
        lines.append(f"    CHECK({text} == hidden({_literal(kind, values)}));")
    return "\n".join([*lines, "}\n"])

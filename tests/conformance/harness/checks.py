"""Turns a test's [checks] sections into shaders and commands, so that a failure can name its CHECK.

Each stage runs the test's `void test()` and reports the number of the first CHECK that was false, or 0."""

import re

from .shader_test import ShaderTest

VERDICT_BINDING = 7
MOST_CHECKS = 255  # the verdict is one 8-bit channel
# i3, u3, f3, f0_25, yes and no are uniforms that hold what they are named, so that no compiler can fold them.
VALUE = re.compile(r"\b(?:[iu]\d+|f\d+(?:_\d+)?|yes|no)\b")
VALUE_TYPES = {"i": "int", "u": "uint", "f": "float", "y": "bool", "n": "bool"}
CHECK = re.compile(r"\bCHECK\((?=(.*))")
EXTENSION = re.compile(r"^#extension.*\n", re.M)

SUPPORT = """#define NEAR(a, b) (distance(a, b) <= 0.002 * max(1.0, length(b)))
float first_false_ = 0.0, latest_ = 0.0;
void check_(float number, bool ok) { latest_ = number; if (!ok && first_false_ == 0.0) first_false_ = number; }
"""
# A stage that leaves test() before its last CHECK fails that one.
MAIN = "void main() {{ test(); check_({last}.0, latest_ == {last}.0); {report} }}\n"


def _value(name: str) -> str:
    return {"yes": "1", "no": "0"}.get(name, name[1:].replace("_", "."))


class Builder:
    def __init__(self, test: ShaderTest):
        self.test = test
        self.values = sorted(set(VALUE.findall("".join(test.checked_code.values()))))
        self.vulkan = "VULKAN" in test.requirements
        self.located = "layout(location = 0) " if self.vulkan else ""
        self.modern = test.version >= 130

    def varying(self, direction: str) -> str:
        return f"{self.located}{direction if self.modern else 'varying'} float vertex_verdict_;\n"

    def uniforms(self) -> str:
        members = [f"{VALUE_TYPES[name[0]]} {name};" for name in self.values]
        if self.vulkan and members:
            return f"layout(set = 3, binding = 0) uniform Values_ {{ {' '.join(members)} }};\n"
        return "".join(f"uniform {member}\n" for member in members)

    def interface(self, stage: str) -> tuple[str, str]:
        """A stage's declarations, and the statements that report its verdict."""
        from_vertex = "vert" in self.test.checked_code
        if stage == "comp":
            return (f"layout(std430, binding = {VERDICT_BINDING}) buffer Verdict_ {{ uint worst_, ran_; }};\n",
                    "atomicMax(worst_, uint(first_false_)); atomicOr(ran_, 1u);")
        if stage == "vert":
            position = f"{self.located}{'in' if self.modern else 'attribute'} vec4 piglit_vertex;\n"
            return (position + self.varying("out") * from_vertex,
                    "gl_Position = piglit_vertex;" + " vertex_verdict_ = first_false_;" * from_vertex)
        verdict = f"vec4(first_false_, {'vertex_verdict_' if from_vertex else '0.0'}, 255.0, 255.0) / 255.0"
        return (self.varying("in") * from_vertex + f"{self.located}out vec4 verdict_;\n" * self.modern,
                f"{'verdict_' if self.modern else 'gl_FragColor'} = {verdict};")

    def number(self, match: re.Match[str]) -> str:
        self.test.checks.append(f"CHECK({match[1]}")
        return f"check_({len(self.test.checks)}.0, "

    def shader(self, stage: str) -> str:
        code = self.test.checked_code.get(stage, "void test() { check_(0.0, true); }\n")
        before = len(self.test.checks)
        code = CHECK.sub(self.number, code)
        if len(self.test.checks) > MOST_CHECKS or (stage in self.test.checked_code and len(self.test.checks) == before):
            raise ValueError(f"a test needs from 1 to {MOST_CHECKS} CHECKs")
        declarations, report = self.interface(stage)
        precision = "precision highp float;\nprecision highp int;\n" * self.test.es
        main = MAIN.format(last=len(self.test.checks) if stage in self.test.checked_code else 0, report=report)
        return "".join((*EXTENSION.findall(code), precision, self.uniforms(), declarations, SUPPORT,
                        EXTENSION.sub("", code), main))

    def commands(self, compute: bool) -> list[str]:
        types = {name: VALUE_TYPES[name[0]].replace("bool", "int") for name in self.values}
        script = [f"uniform {types[name]} {name} {_value(name)}" for name in self.values]
        if compute:
            script += [f"ssbo {VERDICT_BINDING} 8", *(f"ssbo {VERDICT_BINDING} subdata int {at} 0" for at in (0, 4))]
        if "probe checks" in self.test.commands:
            return script + self.test.commands
        runs = any(line.startswith(("draw", "compute")) for line in self.test.commands)
        run = [] if runs else ["compute 1 1 1" if compute else "draw rect -1 -1 2 2"]
        return script + self.test.commands + run + ["probe checks"]


def expand(test: ShaderTest) -> ShaderTest:
    if not test.checked_code:
        return test
    builder, compute = Builder(test), "comp" in test.checked_code
    for stage in ["comp"] if compute else ["vert", "frag"]:
        if stage in test.checked_code or stage not in test.stages:
            test.add_shader(stage, builder.shader(stage))
    test.commands = builder.commands(compute)
    if not any(line.startswith("SIZE") for line in test.requirements):
        test.size = 8, 8
    return test

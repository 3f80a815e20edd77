"""A suite shaped like a young compiler's: every case carries the same prelude, and calls little of it.

The sizes follow the 42 programs of bradcypert/plum's `exec_corpus`: a prelude of about 80 functions
and 1,150 instructions, and own code that is short in most cases and long in a few. Like such a
compiler's, the IR keeps its variables on the stack. Python works out what each case prints.
"""

import random
from dataclasses import dataclass
from pathlib import Path

from workloads import MASK

CASES = 42
PRELUDE_FUNCTIONS = 80
LEAVES = 25

CONFIG = """[[suite]]
cases = ["cases/*.my"]
frontend = { command = ["cat", "{file}"] }
sources = ["runtime.c"]
"""

RUNTIME = """#include <stdint.h>
#include <stdio.h>

uint64_t opaque(uint64_t x) { return x; }
void print(uint64_t x) { printf("%llu\\n", (unsigned long long)x); }
"""

# Each changes the variable `%x`. `@N` makes the names unique, and `@K` is the step's constant.
STEPS = {
    "mix": """
  %a@N = load i64, ptr %x
  %b@N = mul i64 %a@N, @K
  store i64 %b@N, ptr %x""",
    "call": """
  %a@N = load i64, ptr %x
  %b@N = call i64 @CALLEE(i64 %a@N)
  store i64 %b@N, ptr %x""",
    "branch": """
  %a@N = load i64, ptr %x
  %c@N = icmp slt i64 %a@N, 0
  br i1 %c@N, label %then@N, label %end@N
then@N:
  %b@N = call i64 @opaque(i64 @K)
  %s@N = add i64 %a@N, %b@N
  store i64 %s@N, ptr %x
  br label %end@N
end@N:""",
    "loop": """
  %a@N = load i64, ptr %x
  %n@N = lshr i64 %a@N, 58
  store i64 %n@N, ptr %i
  br label %test@N
test@N:
  %i@N = load i64, ptr %i
  %c@N = icmp eq i64 %i@N, 0
  br i1 %c@N, label %end@N, label %body@N
body@N:
  %v@N = load i64, ptr %x
  %b@N = call i64 @opaque(i64 %i@N)
  %m@N = mul i64 %v@N, @K
  %s@N = add i64 %m@N, %b@N
  store i64 %s@N, ptr %x
  %j@N = sub i64 %i@N, 1
  store i64 %j@N, ptr %i
  br label %test@N
end@N:""",
}


@dataclass(frozen=True)
class Step:
    kind: str
    constant: int
    callee: "Function | None"

    def apply(self, x: int) -> int:
        if self.kind == "mix":
            return x * self.constant & MASK
        if self.kind == "branch":
            return x + self.constant & MASK if x >> 63 else x
        if self.kind == "loop":
            for i in range(x >> 58, 0, -1):
                x = x * self.constant + i & MASK
            return x
        return self.callee.apply(x) if self.callee else x

    def ir(self, number: int) -> str:
        text = STEPS[self.kind].replace("@N", str(number)).replace("@K", str(self.constant))
        return text.replace("CALLEE", self.callee.name if self.callee else "opaque")


@dataclass(frozen=True)
class Function:
    name: str
    steps: tuple[Step, ...]

    @staticmethod
    def random(
        source: random.Random, name: str, length: int, known: "list[Function]"
    ) -> "Function":
        def step(kind: str) -> Step:
            calls_own = kind == "call" and known and source.random() < 0.7
            return Step(
                kind, source.getrandbits(31) | 1, source.choice(known) if calls_own else None
            )

        kinds = source.choices(list(STEPS), weights=[3, 4, 2, 1], k=length)
        return Function(name, tuple(map(step, kinds)))

    def apply(self, x: int) -> int:
        for step in self.steps:
            x = step.apply(x)
        return x

    def ir(self) -> str:
        body = "".join(step.ir(number) for number, step in enumerate(self.steps))
        return (
            f"define i64 @{self.name}(i64 %argument) {{\n  %x = alloca i64\n  %i = alloca i64\n"
            f"  store i64 %argument, ptr %x{body}\n  %result = load i64, ptr %x\n"
            "  ret i64 %result\n}\n"
        )


def prelude(source: random.Random) -> list[Function]:
    functions: list[Function] = []
    for number in range(PRELUDE_FUNCTIONS):
        length = int(source.lognormvariate(0.3, 1.0))
        leaves = functions[:LEAVES] if number >= LEAVES else []
        functions.append(Function.random(source, f"prelude{number}", length, leaves))
    return functions


def write_case(path: Path, source: random.Random, shared: list[Function], length: int) -> None:
    """`length` is the number of the case's own functions, which call a few of the prelude's."""
    used = source.sample(shared, 6)
    own = [Function.random(source, f"own{number}", 8, used) for number in range(length)]
    seed = source.getrandbits(62)
    calls = "".join(
        f"  %r{number} = call i64 @{function.name}(i64 %seed)\n  call void @print(i64 %r{number})\n"
        for number, function in enumerate(own)
    )
    path.write_text(
        "declare i64 @opaque(i64)\ndeclare void @print(i64)\n"
        + "".join(function.ir() for function in shared + own)
        + f"define i32 @main() {{\n  %seed = call i64 @opaque(i64 {seed})\n{calls}  ret i32 0\n}}\n"
    )
    printed = "".join(f"{function.apply(seed)}\n" for function in own)
    path.with_suffix(".expected").write_text(printed)


def write_suite(folder: Path) -> list[Path]:
    """The programs are new each time, so that zig's own cache holds none of them."""
    (folder / "cases").mkdir(parents=True)
    (folder / "trimaran.toml").write_text(CONFIG)
    (folder / "runtime.c").write_text(RUNTIME)
    source = random.Random()
    shared = prelude(source)
    paths = [folder / "cases" / f"case{number:02}.my" for number in range(CASES)]
    for number, path in enumerate(paths):
        is_long = number % 11 == 0
        write_case(
            path, source, shared, source.randint(40, 90) if is_long else source.randint(1, 10)
        )
    return paths

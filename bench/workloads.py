"""Small, distinct programs for the matrix benchmarks, with outputs that Python works out."""

import random
from dataclasses import dataclass
from pathlib import Path

MASK = 2**64 - 1
OPERATORS = {"add": "+", "sub": "-", "mul": "*", "xor": "^"}
RUNTIME_FILES = 5


@dataclass(frozen=True)
class Program:
    """Stirs a number in a loop, and prints it."""

    start: int
    rounds: int
    steps: tuple[tuple[str, int], ...]
    shift: int

    @staticmethod
    def random(source: random.Random) -> "Program":
        names = source.choices(list(OPERATORS), k=source.randint(3, 8))
        return Program(
            start=source.getrandbits(62),
            rounds=source.randint(200, 2000),
            steps=tuple((name, source.getrandbits(31) | 1) for name in names),
            shift=source.randint(7, 40),
        )

    def output(self) -> str:
        x = self.start
        for _ in range(self.rounds):
            for name, k in self.steps:
                x = {"add": x + k, "sub": x - k, "mul": x * k, "xor": x ^ k}[name] & MASK
            x ^= x >> self.shift
        return f"{x}\n"

    def ir(self, with_runtime: bool = False) -> str:
        steps = "".join(
            f"  %x{i + 1} = {name} i64 %x{i}, {k}\n" for i, (name, k) in enumerate(self.steps)
        )
        last = f"%x{len(self.steps)}"
        declaration, call = (
            ("void @runtime0(i64)", "void @runtime0(i64 %result)")
            if with_runtime
            else ("i32 @printf(ptr, ...)", "i32 (ptr, ...) @printf(ptr @format, i64 %result)")
        )
        return f"""@format = private constant [6 x i8] c"%llu\\0A\\00"
declare {declaration}

define internal i64 @stir(i64 %x0) {{
{steps}  %high = lshr i64 {last}, {self.shift}
  %mixed = xor i64 {last}, %high
  ret i64 %mixed
}}

define i32 @main() {{
entry:
  br label %loop
loop:
  %x = phi i64 [ {self.start}, %entry ], [ %result, %loop ]
  %round = phi i64 [ 0, %entry ], [ %next, %loop ]
  %result = call i64 @stir(i64 %x)
  %next = add i64 %round, 1
  %done = icmp eq i64 %next, {self.rounds}
  br i1 %done, label %end, label %loop
end:
  call {call}
  ret i32 0
}}
"""

    def c(self) -> str:
        steps = "".join(f"    x {OPERATORS[name]}= {k}u;\n" for name, k in self.steps)
        return f"""#include <stdint.h>
#include <stdio.h>

static uint64_t stir(uint64_t x) {{
{steps}    return x ^ x >> {self.shift};
}}

int main(void) {{
    uint64_t x = {self.start}u;
    for (int round = 0; round < {self.rounds}; round++)
        x = stir(x);
    printf("%llu\\n", (unsigned long long)x);
    return 0;
}}
"""

    def write(self, path: Path) -> None:
        """A `.my` file is IR that needs the runtime, for a front end that only passes it on."""
        path.write_text(self.c() if path.suffix == ".c" else self.ir(path.suffix == ".my"))
        path.with_suffix(".expected").write_text(self.output())


def write_programs(folder: Path, count: int, suffix: str) -> list[Path]:
    """The programs are new each time, so that zig's own cache holds none of them."""
    folder.mkdir(parents=True)
    source = random.Random()
    paths = [folder / f"case{index:05}{suffix}" for index in range(count)]
    for path in paths:
        Program.random(source).write(path)
    return paths


def write_runtime(folder: Path) -> list[Path]:
    """Each file hands the number to the next, and the last prints it."""
    folder.mkdir(parents=True)
    paths = [folder / f"runtime{index}.c" for index in range(RUNTIME_FILES)]
    for index, path in enumerate(paths):
        is_last = path == paths[-1]
        body = 'printf("%llu\\n", x)' if is_last else f"runtime{index + 1}(x)"
        path.write_text(
            "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"
            f"void runtime{index + 1}(unsigned long long);\n"
            f"void runtime{index}(unsigned long long x) {{ {body}; }}\n"
        )
    return paths

"""A compiler for a tiny stack language, standing in for yours.

A number is pushed, `+ - * /` replace the top two with their result, `dup` repeats the top, `.`
prints it, and `#` starts a comment. Numbers are 64 bits wide and wrap.
"""

import argparse
import sys
from pathlib import Path

INSTRUCTIONS = {"+": "add", "-": "sub", "*": "mul"}
OPERANDS = {"+": 2, "-": 2, "*": 2, "/": 2, "dup": 1, ".": 1}
RESULTS = {"dup": 2, ".": 0}


def parse(path: Path) -> list[str]:
    words: list[str] = []
    depth = 0
    for number, line in enumerate(path.read_text().splitlines(), start=1):
        for word in line.partition("#")[0].split():
            if word not in OPERANDS and not word.removeprefix("-").isdecimal():
                sys.exit(f"{path}:{number}: unknown word `{word}`")
            if depth < OPERANDS.get(word, 0):
                sys.exit(f"{path}:{number}: the stack is too short for `{word}`")
            depth += RESULTS.get(word, 1) - OPERANDS.get(word, 0)
            words.append(word)
    return words


def emit(words: list[str]) -> None:
    """Prints IR with no triple or datalayout, which only passes i64 to the runtime."""
    print("declare void @rpn_print(i64)")
    print("declare i64 @rpn_divide(i64, i64)")
    print("define void @rpn_main() {")
    stack: list[str] = []
    for index, word in enumerate(words):
        if word == ".":
            print(f"  call void @rpn_print(i64 {stack.pop()})")
        elif word == "dup":
            stack.append(stack[-1])
        elif word in OPERANDS:
            right, left = stack.pop(), stack.pop()
            if word == "/":
                print(f"  %v{index} = call i64 @rpn_divide(i64 {left}, i64 {right})")
            else:
                print(f"  %v{index} = {INSTRUCTIONS[word]} i64 {left}, {right}")
            stack.append(f"%v{index}")
        else:
            stack.append(word)
    print("  ret void\n}")


def calculate(word: str, left: int, right: int) -> int:
    if word != "/":
        return {"+": left + right, "-": left - right, "*": left * right}[word]
    if right == 0:
        sys.exit("division by zero")
    return abs(left) // abs(right) * (1 if (left < 0) == (right < 0) else -1)


def interpret(words: list[str]) -> None:
    stack: list[int] = []
    for word in words:
        if word == ".":
            print(stack.pop())
        elif word == "dup":
            stack.append(stack[-1])
        elif word in OPERANDS:
            right, left = stack.pop(), stack.pop()
            stack.append((calculate(word, left, right) + 2**63) % 2**64 - 2**63)
        else:
            stack.append(int(word))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--interpret", action="store_true")
    parser.add_argument("source", type=Path)
    arguments = parser.parse_args()
    (interpret if arguments.interpret else emit)(parse(arguments.source))

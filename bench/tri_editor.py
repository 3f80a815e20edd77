"""Times the language server on a large Tri project, from sending a message to reading its answer.

    python3 bench/tri_editor.py target/release/trimaran [LINES]

Each edit is of another module, which is open, and none is saved. The diagnostics that follow it
must be the expected ones.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from tri_project import write_twins

LINES = 20_000
MODULES = 15
RUN = "pub fn run(rounds: i64) -> i64 {"

Json = Any


class Editor:
    """A client that waits for each answer."""

    def __init__(self, trimaran: Path, cache: Path) -> None:
        self.server = subprocess.Popen(
            [str(trimaran), "lsp"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "TRIMARAN_CACHE": str(cache)},
        )
        self.counter = 0
        self.request("initialize", {"capabilities": {}})
        self.send({"method": "initialized", "params": {}})

    def send(self, message: Json) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self, is_wanted: Callable[[Json], bool]) -> Json:
        assert self.server.stdout
        while True:
            length = int(self.server.stdout.readline().split(b":")[1])
            self.server.stdout.readline()
            message = json.loads(self.server.stdout.read(length))
            if is_wanted(message):
                return message

    def request(self, method: str, params: Json) -> Json:
        self.counter += 1
        self.send({"id": self.counter, "method": method, "params": params})
        answer = self.receive(lambda message: message.get("id") == self.counter)
        if "error" in answer:
            sys.exit(f"{method}: {answer['error']['message']}")
        return answer["result"]

    def show(self, file: Path, text: str, is_new: bool = False) -> list[Json]:
        """Opens or edits a file, and gives its errors."""
        self.counter += 1
        document = {"uri": file.as_uri(), "version": self.counter}
        if is_new:
            opened = {"textDocument": {**document, "languageId": "tri", "text": text}}
            self.send({"method": "textDocument/didOpen", "params": opened})
        else:
            changed = {"textDocument": document, "contentChanges": [{"text": text}]}
            self.send({"method": "textDocument/didChange", "params": changed})
        published = self.receive(lambda it: it.get("params", {}).get("version") == self.counter)
        return [it for it in published["params"]["diagnostics"] if it["severity"] == 1]

    def ask(self, method: str, file: Path, text: str, offset: int, more: Json) -> Json:
        *lines, last = text[:offset].split("\n")
        position = {"line": len(lines), "character": len(last)}
        place = {"textDocument": {"uri": file.as_uri()}, "position": position}
        return self.request(f"textDocument/{method}", {**place, **more})

    def close(self) -> None:
        self.request("shutdown", None)
        self.send({"method": "exit"})
        self.server.wait()


def measure(editor: Editor, files: Sequence[Path]) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}

    def timed(name: str, is_right: Callable[[], object]) -> None:
        start = time.perf_counter()
        if not is_right():
            sys.exit(f"the answer is wrong: {name}")
        times.setdefault(name, []).append(time.perf_counter() - start)

    def work_on(file: Path) -> None:
        text = file.read_text()
        name = text.index(RUN) + len("pub fn ")
        body = text.index(RUN) + len(RUN)

        def edit(what: str, new: str, errors: int) -> None:
            timed(f"diagnostics after {what}", lambda: len(editor.show(file, new)) == errors)

        def ask(method: str, now: str, offset: int, more: Json) -> None:
            timed(method, lambda: editor.ask(method, file, now, offset, more))

        def with_line(line: str) -> str:
            return f"{text[:body]}\n{line}{text[body:]}"

        if times:
            editor.show(file, text, is_new=True)
        else:
            timed("diagnostics after the first opening", lambda: not editor.show(file, text, True))
        edit("a new statement", with_line("println(rounds);"), 0)
        edit("a type error", with_line("println(rounds + true);"), 1)
        edit("a half-typed line", with_line("println(rounds."), 1)
        ask("completion", with_line("println(rounds."), body + len("\nprintln(rounds."), {})
        edit("a new struct and function", f"{text}pub struct New;\npub fn new() {{}}\n", 0)
        edit("the edits are undone", text, 0)
        ask("hover", text, name, {})
        ask("references", text, name, {"context": {"includeDeclaration": False}})
        ask("rename", text, name, {"newName": "start"})

    for file in files:
        work_on(file)
    return times


def main(trimaran: Path, lines: int = LINES) -> None:
    with tempfile.TemporaryDirectory() as folder:
        project = write_twins(Path(folder), lines).tri
        files = [file for file in sorted(project.glob("*.tri")) if RUN in file.read_text()]
        editor = Editor(trimaran, Path(folder) / "cache")
        times = measure(editor, files[:: max(1, len(files) // MODULES)])
        editor.close()
    print(f"| {lines:,} lines | median | slowest |\n|---|---|---|")
    for name, seconds in times.items():
        median, slowest = statistics.median(seconds) * 1000, max(seconds) * 1000
        print(f"| {name} | {median:.0f} ms | {slowest:.0f} ms |")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:]))

"""Measures how Tri's compiler scales, beside clang on a C twin of the same program.

    python3 bench/tri_scale.py target/release/trimaran

Each program repeats one unit of a struct, an enum and five functions, under new names and with new
constants, and `main` reaches all of it. The twins must print the same. Each figure is the least of
several runs: time is on the wall clock, and memory is the peak resident size of the largest process.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from string import Template

SIZES = (10_000, 100_000)
UNITS_IN_A_GROUP = 20

TRI_UNIT = Template("""\
struct Account$n {
    id: i64,
    balance: i64,
    rate: f64,
}

enum Event$n {
    Deposit(i64),
    Withdrawal(i64),
    Interest,
}

impl Account$n {
    fn apply(inout self, event: Event$n) -> bool {
        match event {
            Event$n::Deposit(amount) => self.balance += amount,
            Event$n::Withdrawal(amount) => {
                if amount > self.balance {
                    return false;
                }
                self.balance -= amount;
            }
            Event$n::Interest => self.balance += (self.balance as f64 * self.rate) as i64,
        }
        true
    }
}

fn event_for$n(day: i64) -> Event$n {
    if day % 7 == 0 {
        Event$n::Interest
    } else if day % 3 == 0 {
        Event$n::Withdrawal(day * $k)
    } else {
        Event$n::Deposit(day + $k)
    }
}

fn digit_sum$n(value: i64) -> i64 {
    let mut rest = value;
    let mut sum = 0;
    while rest > 0 {
        sum += rest % 10;
        rest /= 10;
    }
    sum
}

fn highest$n(history: [i64]) -> i64 {
    let mut best = 0;
    for balance in history {
        if balance > best && balance % $k != 0 {
            best = balance;
        }
    }
    best
}

fn simulate$n(days: i64) -> i64 {
    let mut account = Account$n { id: $n, balance: $k, rate: 0.25 };
    let mut history = [];
    for day in 1..days {
        if account.apply(event_for$n(day)) {
            history.push(account.balance);
        }
    }
    println("account {account.id}: {account.balance}");
    digit_sum$n(highest$n(history))
}

""")

C_PRELUDE = """\
typedef long long i64;
int printf(const char *format, ...);
void *realloc(void *block, unsigned long size);
void free(void *block);

struct Array { i64 *items, length; };

static void push(struct Array *array, i64 item) {
    array->items = realloc(array->items, (array->length + 1) * sizeof item);
    array->items[array->length++] = item;
}

"""

C_UNIT = Template("""\
struct Account$n {
    i64 id;
    i64 balance;
    double rate;
};

struct Event$n {
    enum { DEPOSIT$n, WITHDRAWAL$n, INTEREST$n } kind;
    i64 amount;
};

static _Bool apply$n(struct Account$n *self, struct Event$n event) {
    switch (event.kind) {
    case DEPOSIT$n: self->balance += event.amount; break;
    case WITHDRAWAL$n:
        if (event.amount > self->balance) {
            return 0;
        }
        self->balance -= event.amount;
        break;
    case INTEREST$n: self->balance += (i64)((double)self->balance * self->rate); break;
    }
    return 1;
}

static struct Event$n event_for$n(i64 day) {
    if (day % 7 == 0) {
        return (struct Event$n){INTEREST$n, 0};
    } else if (day % 3 == 0) {
        return (struct Event$n){WITHDRAWAL$n, day * $k};
    } else {
        return (struct Event$n){DEPOSIT$n, day + $k};
    }
}

static i64 digit_sum$n(i64 value) {
    i64 rest = value;
    i64 sum = 0;
    while (rest > 0) {
        sum += rest % 10;
        rest /= 10;
    }
    return sum;
}

static i64 highest$n(struct Array history) {
    i64 best = 0;
    for (i64 i = 0; i < history.length; i++) {
        i64 balance = history.items[i];
        if (balance > best && balance % $k != 0) {
            best = balance;
        }
    }
    return best;
}

static i64 simulate$n(i64 days) {
    struct Account$n account = {.id = $n, .balance = $k, .rate = 0.25};
    struct Array history = {0};
    for (i64 day = 1; day < days; day++) {
        if (apply$n(&account, event_for$n(day))) {
            push(&history, account.balance);
        }
    }
    printf("account %lld: %lld\\n", account.id, account.balance);
    i64 result = digit_sum$n(highest$n(history));
    free(history.items);
    return result;
}

""")


@dataclass(frozen=True)
class Language:
    suffix: str
    prelude: str
    unit: Template
    # Each takes the calls to add up, and the first a name too.
    group: Template
    main: Template


TRI = Language(
    ".tri",
    "",
    TRI_UNIT,
    Template("fn $name() -> i64 {\n    let mut total = 0;\n$calls    total\n}\n\n"),
    Template("fn main() {\n    let mut total = 0;\n$calls    println(total);\n}\n"),
)
C = Language(
    ".c",
    C_PRELUDE,
    C_UNIT,
    Template("static i64 $name(void) {\n    i64 total = 0;\n$calls    return total;\n}\n\n"),
    Template('int main(void) {\n    i64 total = 0;\n$calls    printf("%lld\\n", total);\n}\n'),
)


@dataclass(frozen=True)
class Cost:
    seconds: float
    kibibytes: int


def main(trimaran: Path) -> None:
    """Prints a Markdown table. Exits if the twins of a program disagree."""
    with tempfile.TemporaryDirectory() as scratch:
        small, large = (measure_size(trimaran, lines, Path(scratch)) for lines in SIZES)
    sizes = " | ".join(f"{lines:,} lines" for lines in SIZES)
    print(f"| Command | {sizes} | Growth of time | Growth of memory |")
    print("|---|--:|--:|--:|--:|")
    for command, few in small.items():
        many = large[command]
        cells = [
            f"{it.seconds * 1000:,.0f} ms, {it.kibibytes / 1024:.0f} MiB" for it in (few, many)
        ]
        cells += [f"{many.seconds / few.seconds:.1f}×", f"{many.kibibytes / few.kibibytes:.1f}×"]
        print(f"| `{command}` | {' | '.join(cells)} |")


def measure_size(trimaran: Path, lines: int, folder: Path) -> dict[str, Cost]:
    # Each unit also takes a line in its group.
    units = lines // (TRI_UNIT.template.count("\n") + 1)
    tri, c = (write_program(language, units, folder) for language in (TRI, C))
    built, twin = folder / "from-tri", folder / "from-c"
    costs = {
        "clang-22 -fsyntax-only": measure(["clang-22", "-fsyntax-only", c], runs=7),
        "trimaran check": measure([trimaran, "check", tri], runs=7),
        "trimaran build --no-cache": measure(
            [trimaran, "build", tri, "--no-cache", "-o", built], runs=3
        ),
    }
    subprocess.run(["clang-22", "-ffp-contract=off", c, "-o", twin], check=True)
    if subprocess.check_output(built) != subprocess.check_output(twin):
        sys.exit(f"the twins of {lines:,} lines print different things")
    return costs


def write_program(language: Language, units: int, folder: Path) -> Path:
    def added(calls: Sequence[str]) -> str:
        return "".join(f"    total += {call};\n" for call in calls)

    parts = [language.prelude]
    parts += [language.unit.substitute(n=n, k=n % 97 + 2) for n in range(units)]
    calls = [f"simulate{n}(30)" for n in range(units)]
    groups = {
        f"group{first}": calls[first : first + UNITS_IN_A_GROUP]
        for first in range(0, units, UNITS_IN_A_GROUP)
    }
    parts += [language.group.substitute(name=it, calls=added(groups[it])) for it in groups]
    parts.append(language.main.substitute(calls=added([f"{name}()" for name in groups])))
    path = folder / f"units{units}{language.suffix}"
    path.write_text("".join(parts))
    return path


def measure(command: Sequence[str | Path], runs: int) -> Cost:
    costs = []
    for _ in range(runs):
        # A child of this process would be charged with Python's memory from before its exec.
        timed: list[str | Path] = ["time", "--format=%M", *command]
        start = time.perf_counter()
        done = subprocess.run(timed, stderr=subprocess.PIPE, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != 0:
            sys.exit(done.stderr)
        costs.append(Cost(seconds, int(done.stderr.splitlines()[-1])))
    return Cost(min(it.seconds for it in costs), min(it.kibibytes for it in costs))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())

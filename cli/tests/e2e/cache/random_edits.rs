//! After any edits, a cached build does what one without the cache does.

use trimaran_cache::Digest;

use crate::project::Project;

const FOLDERS: [&str; 5] = ["src", "A", "B", "late", "late/sub"];
const NAMES: [&str; 4] = ["v.h", "w.h", "sub/w.h", "data"];

/// Each prints `V`, and reaches its headers in another way.
const PROGRAMS: [(&str, &str); 4] = [
    ("src/quoted.c", "#include \"v.h\""),
    ("src/computed.c", "#define NAME <sub/w.h>\n#include NAME"),
    (
        "src/optional.c",
        "#define JOIN(a, b) a##b\n#if JOIN(__has_, include)(\"../A/w.h\")\n#define V 1\n#else\n#define V 2\n#endif",
    ),
    (
        "src/embedded.c",
        "extern char v[];\n__asm__(\".data; v: .inc\" \"bin \\\"early/data\\\"; .text\");\n#define V v[10]",
    ),
];

/// A shell command that the seed decides. `late` always keeps its headers, so every program builds.
fn edit(seed: (&str, u32, u32)) -> String {
    let digits = Digest::of_value(seed).to_string();
    let pick = |at: usize, count: usize| {
        usize::from_str_radix(&digits[4 * at..][..4], 16).unwrap() % count
    };
    let path = |folders: usize, names: usize| {
        format!("{}/{}", FOLDERS[pick(1, folders)], NAMES[pick(2, names)])
    };
    let write = |path: String, text: &str| {
        format!("mkdir -p $(dirname {path}); printf '{text}' >{path}; touch -d @1 {path}")
    };
    match pick(0, 10) {
        0..5 => write(path(5, 4), &format!("#define V {}", pick(3, 10))),
        5 => write(path(3, 1), "#include \"w.h\""),
        6 | 7 => format!("rm -f {}", path(3, 3)),
        8 => format!("ln -sfn {} early", FOLDERS[1 + pick(1, 2)]),
        _ => "mv A C; mv B A; mv C B".into(),
    }
}

#[test]
fn cached_builds_match_uncached_ones() {
    for driver in ["zig cc", "gcc"] {
        let config = "[[suite]]\ncases = ['src/*.c']\ncflags = ['-Iearly', '-I{root}/late']";
        let project = Project::new(&[
            ("trimaran.toml", config),
            ("late/v.h", "#define V 10"),
            ("late/w.h", "#define V 11"),
            ("late/sub/w.h", "#define V 12"),
            ("A/data", "#define V a"),
            ("B/data", "#define V b"),
        ]);
        for (name, head) in PROGRAMS {
            let main = "int printf(const char *, ...);\nint main(void) { printf(\"%d\", V); }";
            project.write(name, format!("{head}\n{main}"));
        }
        project.shell("ln -s A early").exits(0);
        let run = |flag| {
            project
                .matrix(&format!("--target x86_64 --cc '{driver}' {flag}"))
                .exits(0)
        };
        run("");
        let (mut history, mut hits) = (Vec::new(), 0);
        let mut outputs = std::collections::BTreeSet::new();
        for round in 0..12 {
            let edits = [0, 1].map(|step| edit((driver, round, step))).join("; ");
            project.shell(&edits).exits(0);
            history.push(edits);
            let (cached, fresh) = (run(""), run("--no-cache"));
            for (cached, fresh) in cached.cells().iter().zip(fresh.cells()) {
                let case = &cached["case"];
                assert_eq!(
                    cached["stdout"], fresh["stdout"],
                    "{driver} {case} after {history:#?}"
                );
                hits += usize::from(cached["build_cached"] == true);
                outputs.insert(format!("{case} {}", fresh["stdout"]));
            }
        }
        // The edits must have both mattered and not mattered.
        assert!(
            hits >= 4 && outputs.len() >= 8,
            "{driver}: {hits} hits, {outputs:?}"
        );
    }
}

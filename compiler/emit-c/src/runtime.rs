//! Pastes the runtime's files in the place of the lines that include them.

use rustc_hash::FxHashSet;
use trimaran_lower::flat::{Author, Module};
use trimaran_runtime::C_FILES;

use crate::Runtime;

/// They declare all that a program calls. The last is only for one with tasks.
const HEADERS: [&str; 4] = ["tri.h", "bits.h", "os.h", "tasks.h"];

pub(crate) fn paste(text: &mut String, module: &Module, runtime: Runtime) {
    let mut paster = Paster {
        text,
        seen: Vec::new(),
    };
    if module.has_tasks {
        put!(paster.text, "\n#define TRI_TASKS");
    }
    if runtime == Runtime::Linked {
        for header in &HEADERS[..HEADERS.len() - usize::from(!module.has_tasks)] {
            paster.paste(header);
        }
        return;
    }

    // In one file, a private name of the runtime's would hide the user's C function of that name.
    let private: FxHashSet<&str> = C_FILES.iter().flat_map(|it| private_names(it.1)).collect();
    let called = module
        .functions
        .iter()
        .filter(|it| it.author == Author::User);
    let hiding: Vec<&str> = (called.map(|it| &*it.name))
        .filter(|it| private.contains(it))
        .collect();
    for name in &hiding {
        put!(paster.text, "#define {name} tri_own_{name}");
    }
    paster.paste(C_FILES[0].0);
    for name in &hiding {
        put!(paster.text, "#undef {name}");
    }
}

struct Paster<'t> {
    text: &'t mut String,
    /// The files that a compiler has seen by now, on every target that gets here.
    seen: Vec<&'static str>,
}

impl Paster<'_> {
    /// A header that was pasted under an `#if` is pasted again after it, and its guard sorts that out.
    fn paste(&mut self, name: &str) {
        let found = C_FILES.iter().find(|file| file.0 == name);
        let &(name, source) = found.expect("the runtime includes only its own files");
        if self.seen.contains(&name) {
            return;
        }
        self.seen.push(name);
        put!(self.text, "\n// ==== The runtime: {name} ====\n");
        let guards = usize::from(name.ends_with(".h"));
        // For each `#if` that is open, how many files had been seen before it.
        let mut open = Vec::new();
        for line in source.lines() {
            if let Some(included) = line.strip_prefix("#include \"") {
                self.paste(included.trim_end_matches('"'));
                continue;
            }
            put!(self.text, "{line}");
            let ends_branch = ["#el", "#endif"].iter().any(|it| line.starts_with(it));
            if ends_branch && open.len() > guards {
                self.seen.truncate(open[open.len() - 1]);
            }
            if line.starts_with("#if") {
                open.push(self.seen.len());
            } else if line.starts_with("#endif") {
                open.pop();
            }
        }
    }
}

/// The functions and variables that a file declares as `static`.
fn private_names(source: &str) -> impl Iterator<Item = &str> {
    source.lines().filter_map(|line| {
        let declaration = line.strip_prefix("static ")?;
        let end = declaration.find(['(', '[', ';', '=', ','])?;
        let up_to_name = match declaration[end..].strip_prefix("(*") {
            Some(pointer) => pointer.split(')').next()?,
            None => &declaration[..end],
        };
        up_to_name.trim_end().rsplit([' ', '*']).next()
    })
}

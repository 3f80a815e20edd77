//! From a checked program to LLVM IR, or to C.

use std::path::Path;
use std::sync::OnceLock;

use trimaran_emit_c::Runtime;
use trimaran_lower::{Goal, Piece, Program, Start, TypeTooLarge};
use trimaran_runtime::C_FILES;

use crate::{Checked, on_big_stack};

/// The choices that [`Checked::to_ir`] leaves to its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IrOptions {
    /// Adds DWARF, which names the project's folder. Without it the IR holds no absolute path.
    pub debug_info: bool,
    /// What the executable does.
    pub entry: Entry,
    /// A program that is larger than this is split into pieces that are not. The size is roughly
    /// in statements of lowered code. Without it, there is one module.
    pub piece_size: Option<usize>,
}

/// The usual [`IrOptions::piece_size`], which is several hundred lines of Tri.
pub const PIECE_SIZE: usize = 8_000;

/// A program's IR or C, which is the same for every target.
#[derive(Debug)]
pub struct Modules {
    /// The text of the module that the runtime calls. In a small program it is the only one.
    pub root: String,
    /// What [`piece_to_ir`] makes the other modules from. Equal bytes give equal IR, so a piece
    /// that has been built before need not be turned into IR again.
    pub pieces: Vec<Vec<u8>>,
    /// What it asks of the runtime, of which not every target has all.
    pub runtime_calls: Vec<trimaran_lower::RuntimeCall>,
    /// Whether it needs the [runtime](Self::runtime) that has tasks.
    pub has_tasks: bool,
}

/// The names and texts of C files, of which the first is compiled and includes the others.
type Files = [(&'static str, &'static str)];

impl Modules {
    /// The runtime that a program is linked with. That of a debug build tells gdb how to show values.
    pub fn runtime(has_tasks: bool, has_tcp_or_children: bool, debug_info: bool) -> &'static Files {
        static BUILDS: [OnceLock<Vec<(&str, &str)>>; 8] = [const { OnceLock::new() }; 8];
        let flags = [has_tasks, has_tcp_or_children, debug_info];
        let build = flags.iter().fold(0, |all, &it| 2 * all + usize::from(it));
        BUILDS[build].get_or_init(|| {
            let (mut name, mut text) = ("tri_runtime".to_owned(), String::new());
            if has_tasks {
                name += "_with_tasks";
                text += "#define TRI_TASKS\n";
            }
            if has_tcp_or_children {
                name += "_with_tcp_and_children";
            } else {
                text += "#define TRI_NO_TCP_OR_CHILDREN\n";
            }
            text += &format!("#include \"{}\"\n", C_FILES[0].0);
            if debug_info {
                text += &trimaran_emit::gdb_script_as_c();
            }
            [&[(&*(name + ".c").leak(), &*text.leak())], C_FILES].concat()
        })
    }
}

/// The IR text of one of [`Modules::pieces`].
pub fn piece_to_ir(piece: &[u8]) -> String {
    on_big_stack(|| {
        let (mut piece, debug_root): (Piece, Option<&str>) =
            postcard::from_bytes(piece).expect("this compiler encoded the piece");
        piece.finish();
        trimaran_emit::emit(&piece, debug_root)
    })
}

/// What the executable does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    /// Runs `main`.
    Main,
    /// Runs the one `#[test]` that its argument names.
    Tests,
}

/// Why a program that has passed the checker gives no code.
#[derive(Debug, thiserror::Error)]
pub enum CompileError {
    /// There is no `main` to start at.
    #[error("the program has no `fn main`")]
    NoMain,
    /// A type's values would be too large.
    #[error(transparent)]
    TypeTooLarge(#[from] TypeTooLarge),
}

impl Checked {
    /// The program as IR. It is linked with the [runtime](Modules::runtime) and the
    /// project's [native files](Self::native_files).
    pub fn to_ir(&self, options: IrOptions) -> Result<Modules, CompileError> {
        let debug_root = std::path::absolute(Path::new(".").join(&self.root)).ok();
        let debug_root = debug_root.filter(|_| options.debug_info);
        let debug_root = debug_root.as_deref().map(Path::to_string_lossy);
        let max_size = options.piece_size.unwrap_or(usize::MAX);
        on_big_stack(|| {
            let lowered = self.lower(options.entry, options.debug_info)?;
            let runtime_calls = lowered.runtime_calls();
            let (mut root, pieces) = trimaran_lower::split(lowered, max_size);
            root.finish();
            let encode = |piece: Piece| {
                postcard::to_stdvec(&(piece, &debug_root)).expect("a piece can be encoded")
            };
            Ok(Modules {
                runtime_calls,
                has_tasks: root.has_tasks,
                root: trimaran_emit::emit(&root, debug_root.as_deref()),
                pieces: pieces.into_iter().map(encode).collect(),
            })
        })
    }

    /// The program as C11, in [`Modules::root`]. If it `stands_alone` that holds the runtime too.
    /// Else it is linked as the IR is. A debug build has backtraces, and fewer copies of loops.
    pub fn to_c(
        &self,
        entry: Entry,
        is_debug: bool,
        stands_alone: bool,
    ) -> Result<Modules, CompileError> {
        let runtime = if stands_alone {
            Runtime::Included
        } else {
            Runtime::Linked
        };
        on_big_stack(|| {
            let lowered = self.lower(entry, is_debug)?;
            let runtime_calls = lowered.runtime_calls();
            let (mut whole, _) = trimaran_lower::split(lowered, usize::MAX);
            whole.finish();
            Ok(Modules {
                root: trimaran_emit_c::emit(&whole, runtime),
                pieces: Vec::new(),
                runtime_calls,
                has_tasks: whole.has_tasks,
            })
        })
    }

    fn lower(&self, entry: Entry, is_debug: bool) -> Result<Program, CompileError> {
        let start = match entry {
            Entry::Main => Start::Function(self.program.main.ok_or(CompileError::NoMain)?),
            Entry::Tests => Start::Tests,
        };
        let goal = if is_debug {
            Goal::Debugging
        } else {
            Goal::Speed
        };
        Ok(trimaran_lower::lower(&self.program, start, goal)?)
    }
}

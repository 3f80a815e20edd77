//! `trimaran build`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use trimaran_builder::extension_of;
use trimaran_matrix::{config, replace_file};

use crate::output;
use crate::problem::{OK, Outcome, Problem};
use crate::program::{Program, ProgramArgs, Symbols};
use crate::session::Session;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Where to write it [default: the program's name; stdout for ir and asm]
    #[arg(short, long, value_name = "FILE", allow_hyphen_values = true)]
    output: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = Emit::Exe)]
    emit: Emit,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Emit {
    /// The executable
    Exe,
    /// The triple-agnostic LLVM IR
    Ir,
    /// The object of the program's own code
    Obj,
    /// That object's assembly
    Asm,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&args.program.build)?;
    let choice = args.program.target(&session)?;
    if args.emit == Emit::Ir {
        // No driver is needed for this, so none is looked for.
        let program = args.program.translate(&session, &choice.candidates()[0])?;
        return deliver(
            args,
            &session,
            &program,
            None,
            &ir_text(&session, &program)?,
        );
    }
    let tools = session.toolbox.find(&choice)?;
    let program = args.program.translate(&session, tools.target())?;
    let (builder, job) = (&session.builder, program.job(&tools));
    let (suffix, bytes) = match args.emit {
        Emit::Obj => (
            Some(".o"),
            builder.object(job).map_err(Problem::of_build)?.bytes,
        ),
        Emit::Asm => (
            None,
            builder.assembly(job).map_err(Problem::of_build)?.bytes,
        ),
        _ => (
            Some(tools.target().executable_suffix()),
            program.executable(&session, &tools, Symbols::ByProfile)?,
        ),
    };
    deliver(args, &session, &program, suffix, &bytes)
}

fn ir_text(session: &Session, program: &Program) -> Result<Vec<u8>, Problem> {
    let no_ir =
        || Problem::new("this program is C, whose IR is made for one target; try `--emit asm`");
    let ir = program.unit.ir().ok_or_else(no_ir)?;
    match ir.bytes.starts_with(b"BC\xc0\xde") {
        true => Ok(session.builder.workers.text(ir)?.into_bytes()),
        false => Ok(ir.bytes.to_vec()),
    }
}

/// Without `-o`, the result goes to a file with `suffix`, or to stdout if there is no suffix.
fn deliver(
    args: &Args,
    session: &Session,
    program: &Program,
    suffix: Option<&str>,
    bytes: &[u8],
) -> Outcome {
    let default = suffix.map(|suffix| {
        let path = PathBuf::from(program.name(session) + suffix);
        // A project's name is its folder's, so from outside it the program goes inside.
        if path.is_dir() {
            path.join(&path)
        } else {
            path
        }
    });
    let Some(path) = args.output.clone().or(default) else {
        return output::emit(bytes).map(|()| OK);
    };
    if is_precious(&path, args, session, program) {
        return Err(Problem::new(format!(
            "will not write over {}: it is a source, an expected file or a config. Choose another -o",
            path.display()
        )));
    }
    let mode = if args.emit == Emit::Exe { 0o777 } else { 0o666 };
    let cannot_write = |error| Problem::new(format!("cannot write {}: {error}", path.display()));
    replace_file(&path, bytes, mode).map_err(cannot_write)?;
    Ok(OK)
}

fn is_precious(path: &Path, args: &Args, session: &Session, program: &Program) -> bool {
    let Ok(real) = path.canonicalize() else {
        return false;
    };
    let identity = |path: &Path| fs::metadata(path).map(|m| (m.dev(), m.ino())).ok();
    let inputs = [&program.case.source, &program.setup.expected].into_iter();
    let inputs = inputs
        .chain(&program.setup.ingredients.sources)
        .chain(&program.unit.parts)
        .chain(&program.unit.modules);
    let mut inputs = inputs.map(|input| session.config.root.join(input));

    let own_kind = extension_of(&program.case.source);
    let mut kinds = vec!["tri", "c", "h", "bc", "expected", "stdin", "toml"];
    kinds.extend(match args.emit {
        Emit::Ir => &["s"][..],
        Emit::Asm => &["ll"],
        Emit::Exe | Emit::Obj => &["ll", "s"],
    });
    kinds.extend(Some(own_kind.as_str()).filter(|kind| !["", "ll"].contains(kind)));
    let looks_it = |path: &Path| {
        kinds.contains(&extension_of(path).as_str())
            || ["expected.txt", config::FILE_NAME]
                .iter()
                .any(|name| path.ends_with(name))
    };
    looks_it(path) || looks_it(&real) || inputs.any(|input| identity(&input) == identity(&real))
}

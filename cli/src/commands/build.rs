//! `trimaran build`.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use trimaran_config as config;
use trimaran_files::{extension_of, replace_file};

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

/// What a build gave.
struct Product {
    bytes: Vec<u8>,
    /// That of its usual file. With none, it usually goes to stdout.
    suffix: Option<&'static str>,
    /// The project's files that the C compiler read for it.
    headers: Vec<PathBuf>,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&args.program.build)?;
    let choice = args.program.target(&session)?;
    if args.emit == Emit::Ir {
        // No driver is needed for this, so none is looked for.
        let program = args.program.translate(&session, &choice.candidates()[0])?;
        let product = Product {
            bytes: ir_text(&session, &program)?,
            suffix: None,
            headers: Vec::new(),
        };
        return deliver(args, &session, &program, &product);
    }
    let tools = session.toolbox.find(&choice)?;
    let program = args.program.translate(&session, tools.target())?;
    let product = if args.emit == Emit::Exe {
        let built = program.executable(&session, &tools, Symbols::ByProfile)?;
        let suffix = Some(tools.target().executable_suffix());
        Product {
            bytes: built.executable,
            suffix,
            headers: built.headers,
        }
    } else {
        let (builder, job) = (&session.builder, program.job(&tools));
        let (made, suffix) = match args.emit {
            Emit::Obj => (builder.object(job), Some(".o")),
            _ => (builder.assembly(job), None),
        };
        let made = made.map_err(Problem::of_build)?;
        Product {
            bytes: made.bytes,
            suffix,
            headers: made.headers,
        }
    };
    deliver(args, &session, &program, &product)
}

fn ir_text(session: &Session, program: &Program) -> Result<Vec<u8>, Problem> {
    let no_ir =
        || Problem::new("this program is C, whose IR is made for one target; try `--emit asm`");
    let ir = program.unit.ir().ok_or_else(no_ir)?;
    match ir.is_bitcode() {
        true => Ok(session.builder.workers.text(ir)?.into_bytes()),
        false => Ok(ir.bytes.to_vec()),
    }
}

fn deliver(args: &Args, session: &Session, program: &Program, product: &Product) -> Outcome {
    let Product { bytes, suffix, .. } = product;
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
    if is_precious(&path, args, session, program, product) {
        return Err(Problem::new(format!(
            "will not write over {}: it is an input, or some other file of yours. Choose another -o",
            path.display()
        )));
    }
    let mode = if args.emit == Emit::Exe { 0o777 } else { 0o666 };
    let cannot_write = |error| Problem::new(format!("cannot write {}: {error}", path.display()));
    replace_file(&path, bytes, mode).map_err(cannot_write)?;
    Ok(OK)
}

fn is_precious(
    path: &Path,
    args: &Args,
    session: &Session,
    program: &Program,
    product: &Product,
) -> bool {
    let Ok(real) = path.canonicalize() else {
        return false;
    };
    let identity = |path: &Path| fs::metadata(path).map(|m| (m.dev(), m.ino())).ok();
    let inputs = program.setup.inputs(&program.case, &session.config.root);
    let inputs = [
        &inputs,
        &program.unit.parts,
        &program.unit.modules,
        &product.headers,
    ];
    let inputs = inputs
        .into_iter()
        .flatten()
        .chain([&program.setup.expected]);
    let mut inputs = inputs.map(|input| session.config.root.join(input));

    // A name that nobody chose only replaces an earlier build.
    let is_binary =
        |path| fs::read(path).is_ok_and(|old| old.iter().take(1024).any(|&byte| byte == 0));
    if args.output.is_none() && !(real.is_file() && is_binary(&real)) {
        return true;
    }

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
    let has_expected = |path: &Path| {
        path.with_extension("expected").exists() || path.with_added_extension("expected").exists()
    };
    let is_other_case = ["ll", "s"].contains(&extension_of(&real).as_str())
        && real.file_stem() != program.case.source.file_stem()
        && has_expected(&real);
    is_other_case
        || looks_it(path)
        || looks_it(&real)
        || inputs.any(|input| identity(&input) == identity(&real))
}

//! `trimaran build`.

use std::path::PathBuf;

use trimaran_context::warnings_in;
use trimaran_engine::{Purpose, Resolver};
use trimaran_files::{Output, OutputKind, Proof, is_same_file};
use trimaran_producers::{Code, Unit};
use trimaran_targets::Target;

use crate::problem::{OK, Outcome, Problem};
use crate::program::ProgramArgs;
use crate::session::Session;
use crate::{output, program};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    program: ProgramArgs,
    /// Where to write it [default: the program's name; stdout for ir, c and asm]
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
    /// One C11 file, with Tri's runtime, which any C compiler builds
    C,
    /// The object of the program's own code
    Obj,
    /// That object's assembly
    Asm,
}

pub fn run(args: &Args) -> Outcome {
    let session = Session::open(&args.program.build)?;
    let (engine, choice) = (&session.engine, args.program.target(&session)?);
    if args.emit == Emit::Ir {
        return args.deliver(
            &ir_text(&session, &args.program, &choice.candidates()[0])?,
            None,
        );
    }
    if args.emit == Emit::C {
        return args.deliver(
            &c_text(&session, &args.program, &choice.candidates()[0])?,
            None,
        );
    }
    let tools = engine.toolbox.find(&choice)?;
    let cell = args.program.plan(&session, &tools, Purpose::Keeping)?;
    let name = cell.case.program_name(engine.root());
    if args.emit == Emit::Exe {
        let built = program::executable(&session, &cell)?;
        show_warnings(&built.warnings);
        let name = name + tools.target().executable_suffix();
        return args.deliver(&built.executable, Some(name));
    }
    let unit = engine.produce(&cell, true).map_err(Problem::of_build)?;
    check_is_one_file(&unit)?;
    let (artifact, name) = match args.emit {
        Emit::Obj => (engine.object(cell.job(&unit)), Some(name + ".o")),
        _ => (engine.assembly(cell.job(&unit)), None),
    };
    let artifact = artifact.map_err(Problem::of_build)?;
    show_warnings(&artifact.warnings);
    args.deliver(&artifact.bytes, name)
}

/// No driver is needed for this, so none is looked for.
fn ir_text(session: &Session, program: &ProgramArgs, target: &Target) -> Result<Vec<u8>, Problem> {
    let (engine, case, profile) = (&session.engine, program.case(session)?, program.profile());
    let setup = Resolver::new(engine.root(), None).settings(&case, target, profile);
    let unit = engine.code(&case, &setup, target, profile);
    let unit = unit.map_err(Problem::of_build)?;
    check_is_one_file(&unit)?;
    show_warnings(&warnings_in(&unit.remarks));
    let no_ir =
        || Problem::new("this program is C, whose IR is made for one target; try `--emit asm`");
    let ir = unit.ir().ok_or_else(no_ir)?;
    if ir.is_bitcode() {
        Ok(engine.workers.text(ir)?.into_bytes())
    } else {
        Ok(ir.bytes.to_vec())
    }
}

/// Nor is one needed for this.
fn c_text(session: &Session, program: &ProgramArgs, target: &Target) -> Result<Vec<u8>, Problem> {
    let (engine, case, profile) = (&session.engine, program.case(session)?, program.profile());
    let setup = Resolver::new(engine.root(), None).settings(&case, target, profile);
    let unit = engine.standalone_c(&case, &setup, target, profile);
    let unit = unit.map_err(Problem::of_build)?;
    check_is_one_file(&unit)?;
    show_warnings(&warnings_in(&unit.remarks));
    let text = match &unit.code {
        Code::Text(text) if unit.name.ends_with(".c") => text,
        _ => {
            return Err(Problem::new(
                "`--emit c` is for Tri, and for a front end that gives C",
            ));
        }
    };
    for part in unit.parts.iter().chain(&setup.ingredients.sources) {
        output::remark(format!("note: the program also needs {}", part.display()));
    }
    Ok(text.clone())
}

fn check_is_one_file(unit: &Unit) -> Result<(), Problem> {
    if unit.pieces.is_empty() {
        return Ok(());
    }
    Err(Problem::new(
        "the front end gives several files, so only `--emit exe` has one result",
    ))
}

fn show_warnings(warnings: &[String]) {
    warnings.iter().for_each(output::remark);
}

impl Args {
    /// Writes to the `-o`, or else to the file `usual_name`, or else to stdout.
    fn deliver(&self, bytes: &[u8], usual_name: Option<String>) -> Outcome {
        let usual = usual_name.map(PathBuf::from).map(|path| {
            // A project's name is its folder's, so from outside it the program goes inside.
            if path.is_dir() {
                path.join(&path)
            } else {
                path
            }
        });
        let Some(path) = self.output.clone().or(usual) else {
            return output::emit(bytes).map(|()| OK);
        };
        let file = Output::open(&path, self.emit.output_kind())?;
        // The source may itself be the output of an earlier `--emit ir`.
        if is_same_file(&path, &self.program.source) {
            return Err(file.occupied("it is the source").into());
        }
        file.write(bytes)?;
        Ok(OK)
    }
}

impl Emit {
    fn output_kind(self) -> OutputKind {
        let (name, extension) = match self {
            Emit::Exe => ("the executable", "exe"),
            Emit::Ir => ("the IR", "ll"),
            Emit::C => ("the C", "c"),
            Emit::Obj => ("the object", "o"),
            Emit::Asm => ("the assembly", "s"),
        };
        let executable = self == Emit::Exe;
        let proof = Proof::Record { executable };
        OutputKind {
            name,
            extension,
            proof,
        }
    }
}

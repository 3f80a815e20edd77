//! `trimaran build`.

use std::path::PathBuf;

use trimaran_files::{Output, OutputKind, Proof, is_same_file};
use trimaran_toolchain::warnings_in;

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
    let mut session = Session::open(&args.program.build)?;
    session.shows_warnings = true;
    let choice = args.program.target(&session)?;
    if args.emit == Emit::Ir {
        // No driver is needed for this, so none is looked for.
        let program = args.program.translate(&session, &choice.candidates()[0])?;
        show_warnings(&warnings_in(&program.unit.remarks));
        return args.deliver(&ir_text(&session, &program)?, None);
    }
    let tools = session.toolbox.find(&choice)?;
    let program = args.program.translate(&session, tools.target())?;
    let name = program.name(&session);
    if args.emit == Emit::Exe {
        let built = program.executable(&session, &tools, Symbols::ByProfile)?;
        let name = name + tools.target().executable_suffix();
        return args.deliver(&built.executable, Some(name));
    }
    let (builder, job) = (&session.builder, program.job(&tools));
    let (artifact, name) = match args.emit {
        Emit::Obj => (builder.object(job), Some(name + ".o")),
        _ => (builder.assembly(job), None),
    };
    let artifact = artifact.map_err(Problem::of_build)?;
    show_warnings(&artifact.warnings);
    args.deliver(&artifact.bytes, name)
}

fn ir_text(session: &Session, program: &Program) -> Result<Vec<u8>, Problem> {
    let no_ir =
        || Problem::new("this program is C, whose IR is made for one target; try `--emit asm`");
    let ir = program.unit.ir().ok_or_else(no_ir)?;
    if ir.is_bitcode() {
        Ok(session.builder.workers.text(ir)?.into_bytes())
    } else {
        Ok(ir.bytes.to_vec())
    }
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

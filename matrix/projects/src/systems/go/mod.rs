//! Go: each test, example and fuzz target that `go test` would run, and what `go build` makes.

mod arguments;
mod duration;
mod package;

use std::fs;

use trimaran_cache::Digest;
use trimaran_files::paths;
use trimaran_process::{Command, shell_line};
use trimaran_targets::Profile;

use super::recorder::{KEEP_PROGRAM, RECORD, Recorder, install_script, make_empty, variable};
use crate::{BuildSystem, Error, Goal, Products, Program, Site, Step, Test, require};

/// A Go module or workspace.
pub struct Go;

/// Flags that choose tests, or change how and whether they are run and reported.
const TAKEN: &[&str] = &[
    "bench",
    "c",
    "cover",
    "covermode",
    "coverpkg",
    "coverprofile",
    "exec",
    "fuzz",
    "json",
    "list",
    "n",
    "o",
    "run",
    "skip",
];

/// Those of the files that C and C++ include.
const C_EXTENSIONS: &[&str] = &[
    "c", "cc", "cpp", "cxx", "def", "h", "hh", "hpp", "hxx", "inc", "inl", "ipp",
];

impl BuildSystem for Go {
    fn name(&self) -> &'static str {
        "go"
    }

    fn markers(&self) -> &'static [&'static str] {
        &["go.mod", "go.work"]
    }

    fn build(&self, site: &Site) -> Result<Products, Error> {
        require("go", "apt-get install golang-go")?;
        let flags = arguments::flags(site)?;
        if let Some(flag) = flags.iter().find(|flag| TAKEN.contains(&flag.as_str())) {
            return Err(Error::Refused(format!(
                "`-{flag}` cannot be in `project-args` or GOFLAGS: Trimaran itself runs and \
                 reports each test. To choose tests, give `trimaran matrix` a filter"
            )));
        }
        // Go takes only the last `-ldflags`, which must be the user's.
        let is_free = !flags.iter().any(|flag| flag == "ldflags");
        let linker_flags = match (site.goal, site.profile) {
            (Goal::Tests, Profile::Debug) if is_free => Some("-ldflags=-s=false -w=false"),
            (Goal::Programs, Profile::Release) if is_free => Some("-ldflags=-s -w"),
            _ => None,
        };
        let mut products = Products::default();
        match site.goal {
            Goal::Tests => products.tests = tests(site, linker_flags)?,
            Goal::Programs => products.programs = programs(site, linker_flags)?,
        }
        Ok(products)
    }
}

fn tests(site: &Site, linker_flags: Option<&str>) -> Result<Vec<Test>, Error> {
    let runner = "trimaran-go-runner";
    install_script(site, runner, &format!("{RECORD}\n{KEEP_PROGRAM}"))?;
    let recorder = Recorder::new(site)?;
    // With `-count`, Go takes no package for tested because of an earlier run.
    let command = go(site, "test")?.args(["-exec", runner, "-count=1"]);
    let command = command.args(linker_flags);
    let command = command.args(arguments::with_packages(site)?);
    site.run(Step::Build, recorder.attach(command))?;
    let mut tests = Vec::new();
    for record in recorder.records()? {
        tests.extend(package::list(site, record)?);
    }
    Ok(tests)
}

fn programs(site: &Site, linker_flags: Option<&str>) -> Result<Vec<Program>, Error> {
    let folder = site.build.join("programs");
    make_empty(&folder)?;
    let command = go(site, "build")?.args(["-trimpath", "-buildvcs=false", "-o"]);
    let command = command.arg(&folder).args(linker_flags);
    site.run(Step::Build, command.args(arguments::with_packages(site)?))?;
    let entries = fs::read_dir(&folder).map_err(|error| Error::file(&folder, error))?;
    let program = |entry: fs::DirEntry| Program::at(entry.path(), site.target, true);
    let mut programs: Vec<Program> = entries.flatten().map(program).collect();
    programs.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(programs)
}

/// Go knows a C compiler by its command and version, both in its cache and in a program's build ID.
/// So the command is a name that changes with the CPU, the profile and the C files, and with no
/// folder.
fn go(site: &Site, action: &str) -> Result<Command, Error> {
    let jobs = format!("-p={}", site.jobs.share());
    let mut command = site.command("go").args([action, &jobs]);
    let digest = Digest::of_value((site.target, site.profile, c_files(site))).to_string();
    for (name, tool) in [("CC", "cc"), ("CXX", "c++")] {
        let alias = format!("trimaran-{}-{tool}", &digest[..8]);
        let body = format!("exec {} \"$@\"", shell_line(variable(site, name)));
        install_script(site, &alias, &body)?;
        command = command.variables([(name, alias)]);
    }
    Ok(command)
}

/// What the project's C files hold. Go's cache overlooks those outside a package's own folder.
fn c_files(site: &Site) -> Vec<Digest> {
    let is_wanted = |entry: &walkdir::DirEntry| entry.path() != site.build;
    let walk = walkdir::WalkDir::new(site.home).sort_by_file_name();
    let entries = walk.into_iter().filter_entry(is_wanted).flatten();
    let files = entries.filter(|it| C_EXTENSIONS.contains(&&*paths::extension_of(it.path())));
    let contents = files.flat_map(|file| fs::read(file.path()));
    contents.map(|bytes| Digest::of(&bytes)).collect()
}

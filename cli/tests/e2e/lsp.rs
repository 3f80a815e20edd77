//! `trimaran lsp` and the Vim syntax in headless Neovim, set up by the manual's own lines.

use crate::manual::page;
use crate::project::{Project, Ran, repository};

const LIBRARY: &str =
    "\u{feff}/// The area.\r\npub fn area(side: i64) -> i64 {\r\n    side * side\r\n}\r\n";
const PROGRAM: &str = "use shapes::area;\n\nfn main() {\n    println(\"😀é {area(2)}\");\n}\n";

/// Runs one of the scripts in `lsp/` on `file`. It fails by an exit code that is not 0.
fn neovim(project: &Project, script: &str, file: &str) -> Ran {
    let manual = page("docs/editors.md");
    let (_, setup) = manual.split_once("```lua\n").unwrap();
    let (setup, _) = setup.split_once("```").unwrap();
    let setup = setup.replace("/path/to/trimaran", repository().to_str().unwrap());
    std::fs::write(project.outside("init.lua"), setup).unwrap();
    let mut command = project.command("nvim");
    for variable in ["XDG_STATE_HOME", "XDG_CONFIG_HOME"] {
        command.env(variable, project.outside("neovim"));
    }
    command
        .args(["--headless", "-n", "-i", "NONE", "-u"])
        .arg(project.outside("init.lua"));
    command
        .arg("-l")
        .arg(repository().join("cli/tests/e2e/lsp").join(script))
        .arg(file);
    Ran::of(&mut command).exits(0)
}

#[test]
fn neovim_edits_a_workspace() {
    let project = Project::new(&[
        (
            "tri.toml",
            "[workspace]\nmembers = [\"my app\", \"shapes\"]\n",
        ),
        ("shapes/tri.toml", "[package]\nname = \"shapes\"\n"),
        ("shapes/lib.tri", LIBRARY),
        (
            "my app/tri.toml",
            "[package]\nname = \"app\"\n[dependencies]\nshapes = { path = \"../shapes\" }\n",
        ),
        ("my app/main.tri", PROGRAM),
    ]);
    neovim(&project, "editing.lua", "my app/main.tri");
    assert_eq!(
        project.read("shapes/lib.tri"),
        LIBRARY.replace("fn area", "fn size")
    );
    assert_eq!(
        project.read("my app/main.tri"),
        PROGRAM.replace("area", "size")
    );
    assert_eq!(project.run("eval 'my app'").exits(0).stdout, "😀é 4\n");
}

#[test]
fn neovim_highlights_tri() {
    let text = r##"#[test] fn f(s: dyn Shape) /* a /* b */ c */ {
    'l: loop { g('"', 1.5e-3, r#"{"}"#, "a{{ {if b { "c" } else { d::E }:>3} \n e") } // if
}"##;
    let project = Project::new(&[("a.tri", text)]);
    assert_eq!(
        neovim(&project, "highlighting.lua", "a.tri").stdout,
        r##"Attribute #[test]
Keyword fn
Function f
Contextual dyn
Type Shape
BlockComment /* a /* b */ c */
Label 'l
Control loop
Function g
Character '"'
Number 1.5e-3
String r#"{"}"#
String "a
Brace {{
HoleMark {
Control if
String "c"
Control else
Type E
HoleMark :>3}
Escape \n
String e"
Comment // if
"##
    );
}

#[test]
fn the_server_ends_when_its_input_does_or_is_no_message() {
    let project = Project::new(&[]);
    project.shell("trimaran lsp < /dev/null").exits(2);
    project
        .shell("echo hello | trimaran lsp")
        .exits(2)
        .says("malformed header");
}

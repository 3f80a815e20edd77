//! Several programs, libraries, universal binaries, and the places of included files.

use super::{config, each, hello, sha256, unpack};
use crate::project::{Project, c_main};

fn listing(project: &Project, archive: &str) -> String {
    let list = format!("tar -tzf dist/{archive}.tar.gz | cut -d/ -f2-");
    project.shell(&list).exits(0).stdout
}

#[test]
fn programs_share_an_archive_and_each_test_counts() {
    let settings = r#"cflags = ['-DVERSION="{version}"']
        smoke = [{ stdout = "{name} {version} {{name}}\n" }, { program = "admin", exit = 4 }]
        [[release.program]]
        source = "admin.c"
        cflags = ["-DCODE=4"]
        [[release.program]]
        name = "hello"
        source = "greet.c"
        [[release.program]]
        source = "third.c""#;
    let project = Project::new(&[
        ("trimaran.toml", &config(settings)),
        ("greet.c", &c_main(r#"puts("hello " VERSION " {name}");"#)),
        ("admin.c", &c_main("return CODE;")),
        ("third.c", &c_main("return 9;")),
    ]);
    let released = project.run("release --version 2.0").exits(0);
    released.says("building admin for 1 target");
    let listed = listing(&project, "hello-2.0-x86_64-linux-musl");
    assert_eq!(listed, "hello\nadmin\nthird\n");
    let ran = project.shell(&unpack(&project)[0]);
    assert_eq!(ran.stdout, "hello 2.0 {name}\n");

    project.write("third.c", c_main("abort();"));
    project.run("release").exits(1).says("`third`");
    project.write("admin.c", c_main("return 0;"));
    project.run("release").exits(1).says("`admin` failed");
    let misspelt = settings.replace("\"admin\"", "\"admn\"");
    project.write("trimaran.toml", config(&misspelt));
    project.run("release").exits(2).says("did you mean `admin`");
}

fn library() -> Project {
    let settings = r#"library = true
        source = "src/one.c"
        sources = ["src/*.c"]
        headers = ["include"]
        formats = ["archive", "deb", "installer"]
        smoke = { source = "use.c", stdout = "3\n" }"#;
    let user = c_main(r#"printf("%d\n", one() + two());"#);
    Project::new(&[
        ("trimaran.toml", &config(settings)),
        ("src/one.c", "int one(void) { return 1; }"),
        ("src/two.c", "int two(void) { return 2; }"),
        ("include/hello/api.h", "int one(void), two(void);"),
        ("use.c", &format!("#include <hello/api.h>\n{user}")),
    ])
}

#[test]
fn a_library_ships_with_the_headers_that_its_test_is_built_from() {
    let (project, other) = (library(), library());
    let line = "release --target x86_64-linux-gnu";
    project.run(line).exits(0).never_says("warning");
    assert_eq!(each(&project, "/status"), ["run"]);
    assert_eq!(
        listing(&project, "hello-1.2.0-x86_64-linux-gnu"),
        "lib/libhello.a\ninclude/hello/api.h\nlib/pkgconfig/hello.pc\n"
    );
    other.run(&format!("{line} --no-smoke")).exits(0);
    assert_eq!(
        other.read("dist/SHA256SUMS"),
        project.read("dist/SHA256SUMS")
    );

    let by_hand = "sh dist/install.sh --prefix ../prefix >&2 &&
        export PKG_CONFIG_PATH=../prefix/lib/pkgconfig &&
        gcc use.c $(pkg-config --cflags --libs hello) -o ../use && ../use";
    assert_eq!(project.shell(by_hand).exits(0).stdout, "3\n");

    let config = project.read("trimaran.toml");
    project.write("trimaran.toml", config.replace("headers =", "# ="));
    project.run(line).exits(1).says("hello/api.h");
}

#[test]
fn a_universal_binary_holds_the_program_of_each_architecture() {
    let project = hello("");
    let line = "release --target universal-macos,x86_64-macos,aarch64-macos";
    project.run(line).exits(0);
    assert_eq!(each(&project, "/target")[0], "universal-macos");
    let programs = unpack(&project);
    for (architecture, alone) in [("x86_64", &programs[1]), ("arm64", &programs[2])] {
        let thin = format!(
            "llvm-lipo-22 {} -thin {architecture} -output ../thin",
            programs[0]
        );
        project.shell(&thin).exits(0);
        assert_eq!(sha256(&project, "../thin"), sha256(&project, alone));
    }
}

#[test]
fn included_files_are_renamed_and_chosen_by_target() {
    let project = hello(
        r#"include = [
            { files = "notes/a.md", as = "README-{version}" },
            { files = ["notes/*.md"], as = "share/doc/", targets = ["aarch64"] },
            { files = "notes", as = "manual", targets = ["!aarch64"] },
        ]"#,
    );
    project.write("notes/a.md", "a");
    project.write("notes/b.md", "b");
    project.run("release --target x86_64,aarch64").exits(0);
    assert_eq!(
        listing(&project, "hello-1.2.0-x86_64-linux-musl"),
        "hello\nREADME-1.2.0\nmanual/a.md\nmanual/b.md\n"
    );
    assert_eq!(
        listing(&project, "hello-1.2.0-aarch64-linux-musl"),
        "hello\nREADME-1.2.0\nshare/doc/a.md\nshare/doc/b.md\n"
    );
    for (place, problem) in [
        ("one", "notes/a.md ships as one already"),
        ("../up/", "outside the archive"),
        ("hello/", "the program's place"),
    ] {
        let include = format!(r#"include = [{{ files = "notes/*", as = "{place}" }}]"#);
        project.write("trimaran.toml", config(&include));
        project.run("release").exits(2).says(problem);
    }
}

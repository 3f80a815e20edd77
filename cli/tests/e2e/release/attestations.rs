//! The bill of materials and the provenance.

use serde_json::Value;

use super::{hello, sha256};
use crate::project::{Project, TRIMARAN, c_main};

const STEM: &str = "dist/hello-1.2.0-x86_64-linux-musl";

/// Links a library from a sysroot of its own.
fn project() -> Project {
    let project = hello(
        r#"formats = ["archive", "deb", "installer", "sbom", "provenance"]
        libs = ["seven"]
        [target.x86_64-linux-musl]
        sysroot = "../sysroot""#,
    );
    project.write("../sysroot/include/seven.h", "int seven(void);\n");
    project.write("../seven.c", "int seven(void) { return 7; }\n");
    let main = c_main("return seven() - 7;");
    project.write("main.c", format!("#include <seven.h>\n{main}"));
    let build = "cd .. && mkdir sysroot/lib && gcc -c seven.c &&
        ar rcsD sysroot/lib/libseven.a seven.o";
    project.shell(build).exits(0);
    project
}

fn named<'a>(list: &'a Value, name: &str) -> &'a Value {
    let found = list
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {list:#}"))
}

#[test]
fn they_cover_the_sysroot_and_the_libraries_and_all_is_reproduced() {
    let (project, other) = (project(), project());
    project.run("release").exits(0);
    other
        .shell("umask 077 && TZ=XXX-13 trimaran release")
        .exits(0);
    let checked = project.shell("cd dist && sha256sum --strict -c SHA256SUMS");
    assert_eq!(checked.exits(0).stdout.lines().count(), 5);
    assert_eq!(
        project.read("dist/manifest.json"),
        other.read("dist/manifest.json")
    );

    let read = |ending| -> Value {
        serde_json::from_str(&project.read(&format!("{STEM}{ending}"))).unwrap()
    };
    let (sbom, statement) = (read(".cdx.json"), read(".intoto.json"));
    let predicate = &statement["predicate"];
    let listing = "cd ../sysroot && sha256sum include/seven.h lib/libseven.a > ../listing";
    project.shell(listing).exits(0);
    for (name, file) in [
        ("sysroot-x86_64-linux-musl", "../listing"),
        ("libseven.a", "../sysroot/lib/libseven.a"),
    ] {
        let (hash, inputs) = (sha256(&project, file), &predicate["buildDefinition"]);
        assert_eq!(
            named(&sbom["components"], name)["hashes"][0]["content"],
            hash
        );
        assert_eq!(
            named(&inputs["resolvedDependencies"], name)["digest"]["sha256"],
            hash
        );
    }
    assert_eq!(named(&sbom["components"], "musl")["type"], "library");
    for ending in [".tar.gz", ".deb", ".cdx.json"] {
        let file = format!("{STEM}{ending}");
        let subject = named(&statement["subject"], &file["dist/".len()..]);
        assert_eq!(subject["digest"]["sha256"], sha256(&project, &file));
    }
    let tools = &predicate["runDetails"]["builder"]["builderDependencies"];
    assert_eq!(
        named(tools, "trimaran")["digest"]["sha256"],
        sha256(&project, TRIMARAN)
    );
}

//! The C that makes a program record itself.

use trimaran_check::Intrinsic;

use crate::events::{FIRST_CALL, recorded_intrinsics};

/// C to compile in place of the runtime's file `root`. It includes that file, with each intrinsic
/// that reaches outside wrapped in one that tells of its calls.
///
/// The wrappers are written from the intrinsics' signatures, so a new one cannot be forgotten.
pub fn recorder_source(root: &str) -> String {
    let mut renames = String::new();
    let mut wrappers = String::new();
    for (number, intrinsic) in (FIRST_CALL..).zip(recorded_intrinsics()) {
        let name = intrinsic.name();
        renames += &format!("#define tri_{name} tri_real_{name}\n");
        wrappers += &wrapper(intrinsic, number);
    }
    format!(
        "#define TRI_RECORDING\n{renames}#define tri_main tri_recorded_main\n\
         #include \"{root}\"\n#undef tri_main\n#include \"recorder.c\"\n{wrappers}"
    )
}

fn wrapper(intrinsic: Intrinsic, number: u64) -> String {
    let name = intrinsic.name();
    let (mut declared, mut passed, mut digests) = (Vec::new(), Vec::new(), String::new());
    for (parameter, ty) in parameters(intrinsic) {
        let (c_type, kind) = match ty {
            "String" => ("TriArray *", "text"),
            _ => ("int64_t ", "word"),
        };
        declared.push(format!("{c_type}{parameter}"));
        passed.push(parameter);
        digests += &format!("    digest = digest_{kind}(digest, {parameter});\n");
    }
    let call = format!("tri_real_{name}({})", passed.join(", "));
    let (output, body) = if intrinsic == Intrinsic::OsFetched {
        (
            "TriArray *",
            format!("    return record_bytes({number}, {call});"),
        )
    } else if intrinsic.prints() {
        let text = passed.first().unwrap_or(&"NULL");
        (
            "int64_t ",
            format!("    return record_print({number}, {text}, {call});"),
        )
    } else {
        let record = format!("    return record_status({number}, digest, {call});");
        (
            "int64_t ",
            format!("    uint32_t digest = EMPTY_DIGEST;\n{digests}{record}"),
        )
    };
    let declared = if declared.is_empty() {
        "void".to_owned()
    } else {
        declared.join(", ")
    };
    format!("\n#undef tri_{name}\n{output}tri_{name}({declared}) {{\n{body}\n}}\n")
}

/// The name and type of each.
fn parameters(intrinsic: Intrinsic) -> impl Iterator<Item = (&'static str, &'static str)> {
    let list = intrinsic.signature().split(['(', ')']).nth(1);
    let written = list.unwrap_or_default().split(", ");
    written.filter_map(|parameter| parameter.split_once(": "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_recorded_intrinsic_takes_and_gives_what_a_wrapper_can_handle() {
        for intrinsic in recorded_intrinsics() {
            let signature = intrinsic.signature();
            assert!(
                parameters(intrinsic).all(|(_, ty)| ty == "String" || ty == "i64"),
                "{signature}"
            );
            assert!(signature.ends_with("-> i64") || intrinsic == Intrinsic::OsFetched);
        }
    }
}

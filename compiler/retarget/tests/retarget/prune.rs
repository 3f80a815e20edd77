//! Which functions are left out, and when two of them count as the same.

use std::collections::BTreeSet;

use object::{Object, ObjectSymbol};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

fn reachable(text: &str, names: &str) -> trimaran_worker::Compiled {
    let how = how(&target("x86_64"), Profile::Debug, Product::Object);
    let names = names.to_owned();
    let part = trimaran_worker::Part::Reachable { names };
    Llvm::new().retarget(ir(text), &how, Some(&part)).unwrap()
}

fn filler() -> String {
    "  fence seq_cst\n".repeat(64)
}

#[test]
fn a_fingerprint_follows_what_the_function_names_and_nothing_else() {
    let module = format!(
        "%pair = type {{ i32, %inner }}\n%inner = type {{ i8 }}\n\
         @.text.1 = private constant [2 x i8] c\"a\\00\"\ndeclare void @puts(ptr)\n{MAIN}\
         define void @unused() #0 {{\n  %slot = alloca %pair\n  call void @puts(ptr @.text.1)\n{}  \
         ret void\n}}\nattributes #0 = {{ nounwind }}\n",
        filler()
    );
    let fingerprint = |text: &str| reachable(text, "main\n").outline.left_out[0].fingerprint;
    for (old, new, is_same) in [
        (".text.1", ".text.27", true),
        ("ret i32 0", "ret i32 1", true),
        ("@main()", "@main() cold", true),
        ("{ i8 }", "{ i64 }", false),
        ("nounwind", "minsize", false),
        ("c\"a", "c\"b", false),
        ("@puts", "@gets", false),
        ("declare void", "declare extern_weak void", false),
        ("seq_cst", "acquire", false),
        (
            "attributes #0",
            "!llvm.module.flags = !{!0}\n!0 = !{i32 8, !\"PIC Level\", i32 2}\nattributes #0",
            false,
        ),
    ] {
        let changed = fingerprint(&module.replace(old, new));
        assert_eq!(changed == fingerprint(&module), is_same, "{new}");
    }
}

#[test]
fn a_module_with_assembly_stays_whole() {
    let unused = format!("define void @unused() {{\n{}  ret void\n}}\n", filler());
    let left_out = |text: &str| reachable(text, "main\n").outline.left_out.len();
    assert_eq!(left_out(&format!("{MAIN}{unused}")), 1);
    assert_eq!(
        left_out(&format!("module asm \"jmp unused\"\n{MAIN}{unused}")),
        0
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn the_object_defines_what_the_named_functions_lead_to(
        calls in prop::collection::vec(prop::collection::vec(0..6usize, 0..3), 6),
        named in prop::collection::btree_set(0..6usize, 0..3),
    ) {
        let mut text = format!("define void @never() {{\n{}  ret void\n}}\n", filler());
        for (caller, callees) in calls.iter().enumerate() {
            let body: String = callees.iter().map(|it| format!("  call void @f{it}()\n")).collect();
            text += &format!("define void @f{caller}() {{\n{body}  ret void\n}}\n");
        }
        let mut wanted = named.clone();
        for _ in &calls {
            wanted.extend(wanted.clone().iter().flat_map(|caller| &calls[*caller]));
        }
        let names: String = named.iter().map(|it| format!("f{it}\n")).collect();
        let compiled = reachable(&text, &names);
        let file = object::File::parse(&*compiled.bytes).unwrap();
        let globals = file.symbols().filter(ObjectSymbol::is_global);
        let defined: BTreeSet<_> = globals.map(|it| it.name().unwrap().to_owned()).collect();
        prop_assert_eq!(compiled.outline.left_out.len(), 7 - wanted.len());
        prop_assert_eq!(defined, wanted.iter().map(|it| format!("f{it}")).collect());
    }
}

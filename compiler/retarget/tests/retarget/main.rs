//! The crate through its public interface. Running the objects is left to the CLI's tests.

mod c_abi;
mod codegen;
mod file_check;
mod flags;
mod input;
mod lint;
mod prune;
mod symbols;

use trimaran_retarget::Llvm;
use trimaran_targets::{Profile, Target, TargetName};
use trimaran_worker::{Backend, Ir, Product, Refusal, Retarget};

const MAIN: &str = "define i32 @main() {\n  ret i32 0\n}\n";

fn target(name: &str) -> Target {
    name.parse::<TargetName>().unwrap().candidates().remove(0)
}

fn ir(text: &(impl AsRef<[u8]> + ?Sized)) -> Ir<'_> {
    Ir {
        name: "case.ll",
        bytes: text.as_ref(),
    }
}

fn how(target: &Target, profile: Profile, product: Product) -> Retarget {
    Retarget {
        target: target.clone(),
        profile,
        product,
        ignore_triple: false,
    }
}

fn object(text: &(impl AsRef<[u8]> + ?Sized), target: &Target) -> Result<Vec<u8>, Refusal> {
    Llvm::new()
        .retarget(
            ir(text),
            &how(target, Profile::Release, Product::Object),
            None,
        )
        .map(|compiled| compiled.bytes)
}

fn printed(text: &str, target: &Target, profile: Profile, product: Product) -> String {
    let compiled = Llvm::new().retarget(ir(text), &how(target, profile, product), None);
    String::from_utf8(compiled.unwrap().bytes).unwrap()
}

fn assembly(text: &str, target: &Target) -> String {
    printed(text, target, Profile::Release, Product::Assembly)
}

fn target_ir(text: &str, target: &Target) -> String {
    printed(text, target, Profile::Release, Product::TargetIr)
}

#[track_caller]
fn invalid(outcome: Result<impl std::fmt::Debug, Refusal>) -> String {
    match outcome {
        Err(Refusal::Invalid(message)) => message,
        other => panic!("not refused as invalid: {other:?}"),
    }
}

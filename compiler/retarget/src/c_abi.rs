//! Gives functions marked `"trimaran-c-abi"` the target's rule for widening narrow integers.
//!
//! The front end states each integer's signedness with `signext` or `zeroext`. What C does with
//! that differs by target, so no one text could be right for all of them.

use inkwell::module::Module;
use trimaran_targets::{Extension, Kernel, Target};

use crate::view::{self, Signature, Widening};

pub fn apply(module: &Module, target: &Target) {
    for function in view::functions(module) {
        let calls = function.calls().map(|call| call.signature());
        for signature in calls.chain([function.signature()]) {
            if is_requested(signature) {
                rewrite(signature, target);
            }
        }
    }
}

pub fn is_requested(signature: Signature) -> bool {
    signature.text_attribute("trimaran-c-abi").is_some()
}

/// How the target's C compilers widen an integer of `width` bits that is signed or not.
pub fn widening(target: &Target, width: u32, signedness: Widening) -> Option<Widening> {
    match (target.extension(), width) {
        (_, 64..) => None,
        // Left alone, x86 leaves garbage in the other bits of a `bool`'s byte.
        (Extension::None, 1) if target.system().kernel == Kernel::Nt => Some(signedness),
        (Extension::None, _) | (Extension::To32, 32..) => None,
        (Extension::To64SignedWords, 32) => Some(Widening::Sign),
        _ => Some(signedness),
    }
}

fn rewrite(signature: Signature, target: &Target) {
    for slot in signature.slots() {
        if let (Some(width), Some(signedness)) = (slot.ty.integer_width(), slot.own_widening()) {
            slot.set_widening(widening(target, width, signedness));
        }
    }
}

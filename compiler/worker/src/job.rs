//! What LLVM is asked to do with a module, and what it answers.

use std::fmt;

use serde::{Deserialize, Serialize};
use trimaran_targets::{Profile, Target};

use crate::Outline;

/// Somebody's IR, as text or as bitcode.
#[derive(Debug, Clone, Copy)]
pub struct Ir<'a> {
    /// What messages call it.
    pub name: &'a str,
    /// The module.
    pub bytes: &'a [u8],
}

impl Ir<'_> {
    /// By its magic number, or that of Apple's wrapper around it.
    pub fn is_bitcode(&self) -> bool {
        self.bytes.starts_with(b"BC\xc0\xde") || self.bytes.starts_with(b"\xde\xc0\x17\x0b")
    }
}

/// How to turn IR into something for one target.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Retarget {
    /// What it is for.
    pub target: Target,
    /// Whether it is optimised.
    pub profile: Profile,
    /// What is wanted.
    pub product: Product,
    /// Builds the module although it names another triple, datalayout, CPU or features.
    pub ignore_triple: bool,
}

/// What IR can be turned into.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Product {
    /// An object file.
    Object,
    /// Assembly text.
    Assembly,
    /// IR text with the target's triple, layout and calling rules, on which no pass has run.
    /// A C driver can take it from there.
    TargetIr,
}

/// A product, with what LLVM learnt while it made that.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Compiled {
    /// The product. It travels as the body of the worker's message.
    #[serde(skip)]
    pub bytes: Vec<u8>,
    /// LLVM's warnings, each with the module's name.
    pub warnings: Vec<String>,
    /// Whether the module holds assembly, which may read files through `.incbin` or `.include`.
    pub has_assembly: bool,
    /// What a C driver must be told with [`Product::TargetIr`], as it would not read it there.
    pub driver_flags: Vec<String>,
    /// What became of the rest, if only a [`Part`](crate::Part) was asked for.
    pub outline: Outline,
}

/// Why IR gave no product.
#[derive(Debug, Clone, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    /// The IR does not parse or verify, or the back end reported an error in it.
    #[error("{0}")]
    Invalid(String),
    /// The IR is valid, but names another architecture or layout as its own.
    #[error("{0}")]
    OtherTarget(String),
    /// LLVM does not have the target, its CPU or one of its features.
    #[error("{0}")]
    Unsupported(String),
}

/// Something in a module that is not portable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// A short name for the kind of finding, such as `missing-extension`.
    pub rule: String,
    /// The function that it is in, unless it is about the whole module.
    pub function: Option<String>,
    /// What is wrong, in one line.
    pub problem: String,
    /// The targets that it breaks: architectures, or whole names where the platform matters.
    pub breaks: Vec<String>,
    /// What to do about it.
    pub mend: String,
    /// It is right for some one target, and the lint cannot tell which, as with assembly.
    pub suits_one_target: bool,
}

/// The functions and variables that a module offers and needs.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Symbols {
    /// Those that it defines for others.
    pub defined: Vec<String>,
    /// Those that it only declares, each with the functions that use it.
    pub needed: Vec<(String, Vec<String>)>,
}

impl Finding {
    /// Whether it breaks `target`, or the target that `target` is a variant of.
    pub fn breaks_target(&self, target: &Target) -> bool {
        let names = [target.architecture.name, &target.base_name()];
        self.breaks
            .iter()
            .any(|name| names.contains(&name.as_str()))
    }

    /// The same for IR that was made for `target` alone, which may use all that it has.
    pub fn breaks_own_target(&self, target: &Target) -> bool {
        !self.suits_one_target && self.breaks_target(target)
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(function) = &self.function {
            write!(f, "in `{function}`: ")?;
        }
        writeln!(f, "{} [{}]", self.problem, self.rule)?;
        writeln!(f, "  breaks: {}", self.breaks.join(", "))?;
        write!(f, "  mend: {}", self.mend)
    }
}

//! A checked program and its functions.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use trimaran_syntax::{Diagnostic, FileId, Sources, Span};

use super::{Adt, AdtId, Expr, ExprKind, Signature, Step, Type};

/// A program that has no error. Finitely many [`Instance`]s are reachable from its entries.
#[derive(Clone, Debug)]
pub struct Program {
    /// The texts that its spans point into.
    pub sources: Arc<Sources>,
    /// Calls the user's `main`, if there is one. Like a test's entry, it takes nothing, is not
    /// generic and gives the exit code as an `i32`.
    pub main: Option<FunctionId>,
    /// In the order of the sources.
    pub tests: Vec<Test>,
    /// In the order of the sources. None is about the library.
    pub warnings: Vec<Diagnostic>,
    /// The library's files come before this one.
    pub(crate) first_own_file: FileId,
    pub(crate) adts: Vec<Adt>,
    pub(crate) externs: Vec<Extern>,
    /// Nothing for a library function that the program does not reach.
    pub(crate) functions: Vec<Option<Function>>,
    pub(crate) dispatch: Dispatch,
}

/// What is left of traits once the whole program is known.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dispatch {
    /// The implementation behind each reachable instance of a trait's method.
    pub targets: FxHashMap<Instance, Instance>,
    /// The types that the program turns into each [`Type::Dyn`], in the order of its variants.
    pub variants: FxHashMap<Type, Vec<Type>>,
    /// `dyn Shape`, by the number of the trait.
    pub dyn_names: Vec<String>,
}

impl Dispatch {
    pub fn resolve(&self, callee: &Instance, caller_arguments: &[Type]) -> Instance {
        let callee = callee.substitute(caller_arguments);
        self.targets.get(&callee).cloned().unwrap_or(callee)
    }

    pub fn variants(&self, ty: &Type) -> &[Type] {
        self.variants.get(ty).map_or(&[], Vec::as_slice)
    }
}

impl Program {
    /// What runs when a function whose own type arguments are `caller_arguments` names `callee`.
    ///
    /// Every [`Instance`] in an expression must go through here: it may name a trait's method,
    /// which has no body of its own. The result holds no [`Type::Param`].
    pub fn resolve(&self, callee: &Instance, caller_arguments: &[Type]) -> Instance {
        self.dispatch.resolve(callee, caller_arguments)
    }

    /// An entry, or a function that [`resolve`](Self::resolve) gave.
    pub fn function(&self, id: FunctionId) -> &Function {
        self.functions[id.0 as usize]
            .as_ref()
            .expect("every reachable function is checked")
    }

    /// Whether a file is one of the library's.
    pub fn is_library(&self, file: FileId) -> bool {
        file < self.first_own_file
    }

    /// The functions, constants and closures that the program's own files hold.
    pub fn own_functions(&self) -> impl Iterator<Item = FunctionId> {
        let numbered = (0..).map(FunctionId).zip(&self.functions);
        numbered.filter_map(|(id, function)| {
            let function = function.as_ref()?;
            (!function.tracks_caller && !self.is_library(function.span.file)).then_some(id)
        })
    }

    /// The declaration of a struct or an enum.
    pub fn adt(&self, id: AdtId) -> &Adt {
        &self.adts[id.0 as usize]
    }

    /// The declaration of a C function.
    pub fn external(&self, id: ExternId) -> &Extern {
        &self.externs[id.0 as usize]
    }

    /// `dyn Shape`, for the number in a [`Type::Dyn`].
    pub fn dyn_name(&self, number: u32) -> &str {
        &self.dispatch.dyn_names[number as usize]
    }

    /// The type of the part of a `whole` that `steps` lead to.
    pub fn part_type(&self, whole: &Type, steps: &[Step]) -> Type {
        steps.iter().fold(whole.clone(), |whole, step| match *step {
            Step::Field(field) => self.field_types(&whole, 0).swap_remove(field as usize),
            Step::Payload(variant, field) => self
                .field_types(&whole, variant)
                .swap_remove(field as usize),
            Step::Index(_) => whole.parts().next().cloned().unwrap_or(Type::Never),
        })
    }

    /// How many variants an enum or a `dyn` has. Any other type counts as one.
    pub fn variant_count(&self, ty: &Type) -> u32 {
        match ty {
            Type::Adt(id, _) => self.adt(*id).variants.len() as u32,
            Type::Dyn(..) => self.dispatch.variants(ty).len() as u32,
            _ => 1,
        }
    }

    /// The field types of a tuple or struct (variant 0), or of one variant of an enum or a `dyn`.
    pub fn field_types(&self, ty: &Type, variant: u32) -> Vec<Type> {
        match ty {
            Type::Dyn(..) => vec![self.dispatch.variants(ty)[variant as usize].clone()],
            _ => field_types(&self.adts, ty, variant),
        }
    }
}

impl Drop for Program {
    /// Takes the trees apart in a loop: whoever holds a program may be on a small stack.
    fn drop(&mut self) {
        let mut pending = Vec::new();
        for function in self.functions.drain(..).flatten() {
            pending.push(function.body.kind);
            while let Some(kind) = pending.pop() {
                Expr::new(kind, Type::Never, function.span).for_each_child_mut(&mut |child| {
                    pending.push(std::mem::replace(
                        &mut child.kind,
                        ExprKind::Array(Vec::new()),
                    ));
                });
            }
        }
    }
}

pub(crate) fn field_types(adts: &[Adt], ty: &Type, variant: u32) -> Vec<Type> {
    match ty {
        Type::Tuple(parts) => parts.to_vec(),
        Type::Adt(id, arguments) => {
            let fields = adts[id.0 as usize].variants[variant as usize].fields.iter();
            fields.map(|field| field.ty.substitute(arguments)).collect()
        }
        _ => Vec::new(),
    }
}

/// A `#[test]` function.
#[derive(Clone, Debug)]
pub struct Test {
    /// `halves` in the entry file, `shapes::halves` in a module.
    pub name: String,
    /// Set if it passes by panicking, to the text that the panic's message must hold.
    pub should_panic: Option<String>,
    /// Runs the test and gives its exit code.
    pub entry: FunctionId,
}

/// Identifies a [`Function`] of a [`Program`], or a method of a trait.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FunctionId(pub u32);

/// A function with its type arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Instance {
    /// The function, which may be generic.
    pub function: FunctionId,
    /// One for each type parameter, starting with those of its impl or trait.
    pub arguments: Arc<[Type]>,
}

impl Instance {
    /// The one instance of a function that is not generic.
    pub fn of(function: FunctionId) -> Instance {
        Instance {
            function,
            arguments: Arc::default(),
        }
    }

    pub(crate) fn substitute(&self, arguments: &[Type]) -> Instance {
        if arguments.is_empty() || self.arguments.is_empty() {
            return self.clone();
        }
        let substituted = self.arguments.iter().map(|ty| ty.substitute(arguments));
        Instance {
            function: self.function,
            arguments: substituted.collect(),
        }
    }
}

/// A function, a method, the body of a closure or the initialiser of a constant.
#[derive(Clone, Debug)]
pub struct Function {
    /// For people: `main`, `shapes::area`, `Point::shift`, `main::{closure}`. Not unique.
    pub name: String,
    /// Where its name stands, or all of a closure.
    pub span: Span,
    /// Set for the library's functions and for structural ones. A panic in such a function is
    /// placed at its *site* rather than at the span of the failing expression. The site is the
    /// span of the call, or the caller's own site if the caller tracks too.
    ///
    /// Never set for an entry, a constant or a closure, whose callers pass no site.
    pub tracks_caller: bool,
    /// Whether it is marked `#[inline(never)]`.
    pub never_inline: bool,
    /// How many type arguments an [`Instance`] of it has.
    pub type_parameters: usize,
    /// The clauses of its contract, whose code is a part of its body.
    pub clauses: Vec<Clause>,
    /// Its parameters, captures, variables and temporaries.
    pub locals: Vec<Local>,
    /// The locals that receive the arguments, in order.
    pub params: Vec<LocalId>,
    /// For a closure, the locals that start with its captured values. One that is `Inout` is given
    /// the cell of a [`Lend`](ExprKind::Lend): it takes its value from there, and puts it back at
    /// each return. The others are never changed.
    pub captures: Vec<LocalId>,
    /// The type of its result.
    pub output: Type,
    /// Its code, contracts included.
    pub body: Expr,
}

impl Function {
    /// The declaration of one of its locals.
    pub fn local(&self, id: LocalId) -> &Local {
        &self.locals[id.0 as usize]
    }

    /// For a constant: the message of the panic when it is used while its value is being computed.
    pub fn cycle_message(&self) -> String {
        format!("the value of `{}` depends on itself", self.name)
    }
}

/// One clause of a contract.
#[derive(Clone, Copy, Debug)]
pub struct Clause {
    /// Whether it is checked on entry, and not on return.
    pub is_requires: bool,
    /// With its keyword. Its panic has this span too.
    pub span: Span,
}

/// An index into [`Function::locals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(pub u32);

/// A parameter, a capture, or a variable that a pattern binds before any use of it.
#[derive(Clone, Debug)]
pub struct Local {
    /// Empty for a temporary that the checker made.
    pub name: String,
    /// The type of its value.
    pub ty: Type,
    /// Whether it can be changed.
    pub mode: Mode,
    /// Where it is declared.
    pub span: Span,
}

/// Whether a [`Local`] can be changed, and who sees the change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Never the root of a [`Place`](super::Place).
    Immutable,
    /// The function's own value, which it may change.
    Mutable,
    /// A parameter that stands for a place of the caller's, or a capture that its closure changes.
    Inout,
}

/// Identifies an [`Extern`] of a [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExternId(pub u32);

/// A C function. Two with one name have one signature.
///
/// It takes integers, `f64`, `bool`, `Ptr`, `String` and `[u8]`; only a `[u8]` may be `inout`,
/// so that C can fill it. It gives an integer, `f64`, `bool`, `Ptr` or `()`.
#[derive(Clone, Debug)]
pub struct Extern {
    /// Its symbol.
    pub name: String,
    /// What it takes and gives.
    pub signature: Signature,
    /// Where it is declared.
    pub span: Span,
}

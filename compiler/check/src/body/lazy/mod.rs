//! Chains such as `text.chars().rev().find(f)`, which compute only the items that are used.
//!
//! A chain has the types of arrays, and is checked as such. Its calls then go to their twins in
//! `std::lazy`, which pass *cursors* along. No call that could be observed is put off, so a
//! program cannot tell.

mod deferred;
mod silent;

use trimaran_syntax::Span;

use self::deferred::Deferral;
use super::Checker;
use super::call::{Callable, Operand};
use super::iteration::Iteration;
use crate::catalog::Head;
use crate::typed::chains::{REARRANGERS, SLICERS, may_leave_items, sequence_count};
use crate::*;

/// These make an array from something that is smaller, or that exists already.
const SOURCES: [&str; 9] = [
    "range",
    "range_inclusive",
    "range_of_chars",
    "chars",
    "char_indices",
    "bytes",
    "as_bytes",
    "lines",
    "split_whitespace",
];

/// The sources that can be named, though only from an end can their items be found. The words of a
/// line are not among them: most programs read all of those by index, which their array does quicker.
const WALKS: [&str; 3] = ["chars", "char_indices", "lines"];

impl<'a> Checker<'a> {
    /// If `operands` start with a chain, and `method` has a twin, gives the call of that.
    pub(super) fn fuse(
        &mut self,
        method: &Instance,
        operands: &mut Vec<Operand>,
        output: &Type,
        span: Span,
    ) -> Option<Expr> {
        let name = self.sequence_function(method).filter(|_| self.is_users())?;
        let is_adaptor = REARRANGERS.contains(&name) || SLICERS.contains(&name);
        let arrays = sequence_count(name);
        if let ("len", [Operand::Value(array)]) = (name, &mut operands[..])
            && let Some(text) = self.text_of_bytes(array)
        {
            return Some(on_string(Intrinsic::StringLen, [text], Type::I64, span));
        }
        let deferral = self.deferral(name, operands);
        let is_chain = |operand: &Operand| {
            let Operand::Value(array) = operand else {
                return false;
            };
            self.is_chain(array)
                || self.is_name_for(array, name)
                || deferral.is_some_and(|it| self.defers(array, it))
        };
        if SOURCES.contains(&name) || !operands.iter().take(arrays).any(is_chain) {
            return None;
        }
        let mut twin = Instance {
            function: self.catalog.lazy_function(name)?,
            arguments: method.arguments.clone(),
        };
        // The `sum` of `[f64]` is another method than that of integers, and has no twin.
        if self.catalog.function(twin.function).generics.names.len()
            != twin.arguments.len() + arrays
        {
            return None;
        }
        for operand in operands.iter_mut().take(arrays) {
            if let Operand::Value(array) = operand {
                *array = match deferral {
                    Some(deferral) => self.deferred_cursor(array.take(), deferral),
                    None => self.cursor(array.take()),
                };
                twin.arguments = twin.arguments.iter().chain([&array.ty]).cloned().collect();
            }
        }
        let twin = Callable::Function(twin);
        let given = self.signature(&twin, span).output;
        let call = self.complete(twin, std::mem::take(operands), given, span);
        Some(if is_adaptor {
            self.lazy_call("to_array", &self.parts_of(output), vec![call], 1, span)
        } else {
            call
        })
    }

    /// Whether `array` is the name of a chain, of which `method` had better not read the array.
    fn is_name_for(&self, array: &Expr, method: &str) -> bool {
        if self.is_named_walk(array) {
            // To count takes nearly as long as to build, and a loop over the indices often follows.
            return method != "len";
        }
        // The slices of a named range share one array, where those of a chain would each be built.
        self.named_range(array).is_some() && !SLICERS.contains(&method)
    }

    /// What may be put off of the chain that a call of `method` reads. Nothing if it uses every item.
    fn deferral(&self, method: &str, operands: &[Operand]) -> Option<Deferral> {
        let is_call = |it: &Expr| matches!(it.kind, ExprKind::Call(..));
        if !matches!(operands, [Operand::Value(array), ..] if is_call(array))
            || !may_leave_items(method)
        {
            return None;
        }
        let is_changing =
            |it: &Operand| matches!(it, Operand::Value(it) if self.is_changing_closure(it));
        Some(if operands.iter().any(is_changing) {
            Deferral::Sources
        } else {
            Deferral::SourcesAndClosures
        })
    }

    /// `array[index]`, where `array` is a chain or a named range.
    pub(super) fn index_chain(&self, array: Expr, index: Expr, span: Span) -> Expr {
        if let Some(text) = self.text_of_bytes(&array) {
            let byte = Type::Int(IntType::U8);
            return on_string(Intrinsic::StringByte, [text, index], byte, span);
        }
        let element = self.parts_of(&array.ty);
        let cursor = self.deferred_cursor(array, Deferral::SourcesAndClosures);
        self.lazy_call("at_index", &element, vec![cursor, index], 1, span)
    }

    /// The string whose bytes `array` is the name of. To read that is as quick as to read an array.
    fn text_of_bytes(&self, array: &Expr) -> Option<Expr> {
        let range = self.named_range(array).filter(|it| self.is_range(it))?;
        let text = range.operands().next()?;
        (self.shallow(&text.ty) == Type::String).then(|| text.clone())
    }

    /// `array[from..to]` or `array[from..]`, where `array` is a chain.
    pub(super) fn slice_chain(
        &self,
        array: Expr,
        from: Expr,
        to: Option<Expr>,
        span: Span,
    ) -> Expr {
        let element = self.parts_of(&array.ty);
        let name = if to.is_some() { "slice" } else { "slice_from" };
        let cursor = self.deferred_cursor(array, Deferral::SourcesAndClosures);
        let values = [cursor, from].into_iter().chain(to).collect();
        let part = self.lazy_call(name, &element, values, 1, span);
        self.lazy_call("to_array", &element, vec![part], 1, span)
    }

    /// A `for` over a chain.
    pub(super) fn iterate_chain(&mut self, array: Expr, element: &Type) -> Iteration {
        self.iterate_cursor(self.cursor(array), element)
    }

    fn iterate_cursor(&mut self, cursor: Expr, element: &Type) -> Iteration {
        let (catalog, span, mut setup) = (self.catalog, cursor.span, Vec::new());
        let cursor = self.builder().keep_mutable(cursor, &mut setup);
        let method = |name| Instance {
            arguments: [cursor.ty.clone(), element.clone()].into(),
            ..catalog.lang_trait_method(catalog.lang.cursor, name, &cursor.ty)
        };
        // No call in the source has this span, so no lint takes these for the user's.
        let start = Span {
            end: span.start,
            ..span
        };
        let is_done = Expr::call(method("is_done"), [cursor.inout()], Type::Bool, start);
        Iteration {
            setup,
            more: Expr::new(
                ExprKind::Unary(UnaryOp::Not, Box::new(is_done)),
                Type::Bool,
                span,
            ),
            item: Expr::call(method("next"), [cursor.inout()], element.clone(), start),
            advance: Vec::new(),
        }
    }

    /// A `for` over a range of characters, then perhaps `.rev()`, then perhaps `.step_by(step)`.
    pub(super) fn iterate_characters(
        &mut self,
        range: Expr,
        is_reversed: bool,
        step: Option<Expr>,
    ) -> Iteration {
        let (span, element) = (range.span, [Type::Char]);
        let mut cursor = self.cursor(range);
        if is_reversed {
            cursor = self.lazy_call("rev", &element, vec![cursor], 1, span);
        }
        if let Some(step) = step {
            let span = step.span;
            cursor = self.lazy_call("step_by", &element, vec![cursor, step], 1, span);
        }
        let chain = self.lazy_call("to_array", &element, vec![cursor], 1, span);
        self.iterate_chain(chain, &Type::Char)
    }

    /// Is this a range, or the bytes of a string? Any item of those takes constant time.
    pub(super) fn is_range(&self, array: &Expr) -> bool {
        self.maker_of(array)
            .is_some_and(|it| it.starts_with("range") || it.ends_with("bytes"))
    }

    pub(super) fn is_walk(&self, array: &Expr) -> bool {
        self.maker_of(array).is_some_and(|it| WALKS.contains(&it))
    }

    /// Is this an array whose items could be computed one by one instead?
    pub(super) fn is_chain(&self, array: &Expr) -> bool {
        let is_lazy =
            |name| name == "to_array" || SOURCES.contains(&name) || REARRANGERS.contains(&name);
        self.maker_of(array).is_some_and(is_lazy)
    }

    /// The name of the function of sequences that the user's code calls for `array`.
    fn maker_of(&self, array: &Expr) -> Option<&'a str> {
        match &array.kind {
            ExprKind::Call(Callee::Function(callee), _) if self.is_users() => {
                self.sequence_function(callee)
            }
            _ => None,
        }
    }

    /// A cursor over the items of `array`.
    fn cursor(&self, array: Expr) -> Expr {
        let span = array.span;
        if let Some(range) = self.named_range(&array) {
            return self.cursor(Expr {
                span,
                ..range.clone()
            });
        }
        if !self.is_chain(&array) {
            return self.lazy_call(
                "from_array",
                &self.parts_of(&array.ty),
                vec![array],
                0,
                span,
            );
        }
        let (callee, mut values) = into_call(array);
        let (name, arrays) = match self.sequence_function(&callee).unwrap_or_default() {
            "to_array" => return values.remove(0),
            "zip" => ("zip", 2),
            name => (name, usize::from(!SOURCES.contains(&name))),
        };
        for array in &mut values[..arrays] {
            *array = self.cursor(array.take());
        }
        self.lazy_call(name, &callee.arguments, values, arrays, span)
    }

    /// A call of a function of `std::lazy`. The types of its first `cursors` arguments follow `types`.
    fn lazy_call(
        &self,
        name: &str,
        types: &[Type],
        values: Vec<Expr>,
        cursors: usize,
        span: Span,
    ) -> Expr {
        let of_cursors = values[..cursors].iter().map(|it| &it.ty);
        let callee = Instance {
            function: self
                .catalog
                .lazy_function(name)
                .expect("the library has this twin"),
            arguments: types.iter().chain(of_cursors).cloned().collect(),
        };
        self.library_call(callee, values, span)
    }

    fn library_call(&self, callee: Instance, values: Vec<Expr>, span: Span) -> Expr {
        let output = self
            .catalog
            .function(callee.function)
            .signature
            .output
            .substitute(&callee.arguments);
        Expr::call(
            callee,
            Vec::from_iter(values.into_iter().map(Argument::Value)),
            output,
            span,
        )
    }

    /// The one part of an array's type.
    fn parts_of(&self, array: &Type) -> [Type; 1] {
        [self
            .inference
            .shallow(array)
            .parts()
            .next()
            .cloned()
            .unwrap_or(Type::ERROR)]
    }

    /// The name of a function of the library's that starts a chain or is a method of arrays.
    fn sequence_function(&self, callee: &Instance) -> Option<&'a str> {
        let (catalog, id) = (self.catalog, callee.function);
        let syntax = catalog.names.function(id);
        let name = &*syntax.name.text;
        let is_one = match catalog.function(id).self_type.as_ref().map(Head::of) {
            Some(Head::Array) => !SOURCES.contains(&name),
            Some(Head::String) => SOURCES.contains(&name),
            Some(_) => false,
            None if name == "to_array" => Some(id) == catalog.lazy_function(name),
            None => name.starts_with("range") && catalog.names.path(syntax.module) == "std::lang",
        };
        (is_one && catalog.names.is_library(syntax.module)).then_some(name)
    }
}

/// The function that a part of a chain calls, and its arguments.
fn into_call(part: Expr) -> (Instance, Vec<Expr>) {
    let ExprKind::Call(Callee::Function(callee), arguments) = part.kind else {
        unreachable!("a chain is a call")
    };
    let values = arguments.into_iter().filter_map(|argument| match argument {
        Argument::Value(value) => Some(value),
        Argument::Inout(_) => None,
    });
    (callee, values.collect())
}

fn on_string<const N: usize>(
    intrinsic: Intrinsic,
    values: [Expr; N],
    ty: Type,
    span: Span,
) -> Expr {
    let arguments = values.map(Argument::Value).into();
    let call = ExprKind::Call(Callee::Intrinsic(intrinsic, None), arguments);
    Expr::new(call, ty, span)
}

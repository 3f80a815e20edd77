//! Calls and their arguments.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::Checker;
use super::broken::is_broken;
use super::path::{Constructor, Value};
use super::place::Access;
use crate::errors::counted;
use crate::names::Source;
use crate::*;

pub enum Callable {
    Function(Instance),
    Constructor(Constructor),
    Closure(Expr, Signature),
}

pub struct Call<'e> {
    pub callable: Callable,
    pub receiver: Option<Expr>,
    pub arguments: &'e [ast::Expr],
    pub span: Span,
}

/// An argument whose place may still hold a map's key.
pub enum Operand {
    Value(Expr),
    Inout(Access),
}

impl Checker<'_> {
    pub(super) fn call(
        &mut self,
        callee: &ast::Expr,
        arguments: &[ast::Expr],
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let Some(callable) = self.callable(callee) else {
            self.check_for_errors(arguments);
            return Expr::error(span);
        };
        if let Some(call) = self.other_arity(&callable, arguments, span) {
            return call;
        }
        self.apply(
            Call {
                callable,
                receiver: None,
                arguments,
                span,
            },
            expected,
        )
    }

    fn callable(&mut self, callee: &ast::Expr) -> Option<Callable> {
        let closure = match &callee.kind {
            ast::ExprKind::Path(path) => match self.value(path)? {
                Value::Function(it) if !self.catalog.names.function(it.function).is_const() => {
                    return Some(Callable::Function(it));
                }
                Value::Constructor(it) => {
                    let fits = self.has_shape(&it, ast::Shape::Positional, path);
                    return fits.then_some(Callable::Constructor(it));
                }
                other => self.value_expr(other, path),
            },
            _ => self.infer(callee),
        };
        match self.known(&closure.ty, closure.span) {
            Type::Function(signature) => Some(Callable::Closure(closure, (*signature).clone())),
            Type::Unknown(_) => None,
            other => {
                let error = Diagnostic::new(callee.span, "this is not a function");
                self.refuse(error.label(format!("it is of type `{}`", self.spell(&other))))
            }
        }
    }

    /// `println()` and the assertions with a message: no function could take both forms.
    fn other_arity(
        &mut self,
        callable: &Callable,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Option<Expr> {
        let Callable::Function(instance) = callable else {
            return None;
        };
        match (self.prelude_name(callable)?, arguments) {
            ("println" | "eprintln", []) => {
                let text = &self.signature(callable, span).inputs[0].ty;
                self.inference.unify(text, &Type::String);
                Some(Expr::call(
                    instance.clone(),
                    [Expr::string("", span).into()],
                    Type::unit(),
                    span,
                ))
            }
            ("embed", [path]) => Some(self.embed(path, span)),
            ("assert", [condition, message]) => {
                let condition = self.check(condition, &Type::Bool);
                Some(condition.or_else(Expr::panic(self.check(message, &Type::String), span)))
            }
            (name @ ("assert_eq" | "assert_ne"), [left, right, message]) => {
                let wants_equal = name == "assert_eq";
                let ty = &instance.arguments[0];
                Some(self.assert_comparison(wants_equal, [left, right], ty, message, span))
            }
            _ => None,
        }
    }

    /// The message is evaluated only if the assertion fails.
    fn assert_comparison(
        &mut self,
        wants_equal: bool,
        operands: [&ast::Expr; 2],
        ty: &Type,
        message: &ast::Expr,
        span: Span,
    ) -> Expr {
        let mut statements = Vec::new();
        let [left, right] = operands.map(|operand| {
            let operand = self.check(operand, ty);
            self.builder().keep(operand, &mut statements)
        });
        let eq = self
            .catalog
            .lang_trait_method(self.catalog.lang.eq, "eq", ty);
        let is_equal = Expr::call(
            eq,
            [left.get().into(), right.get().into()],
            Type::Bool,
            span,
        );
        let fail = Instance {
            function: self.catalog.lang_function("fail_comparison"),
            arguments: [ty.clone()].into(),
        };
        let found = Expr::string(if wants_equal { "!=" } else { "==" }, span);
        let arguments = [
            self.check(message, &Type::String),
            left.get(),
            found,
            right.get(),
        ];
        let failure = Expr::call(fail, arguments.map(Argument::Value), Type::Never, span);
        let holds = is_equal.compare(BinaryOp::Eq, Expr::bool(wants_equal, span));
        holds.or_else(failure).after(statements)
    }

    fn prelude_name(&self, callable: &Callable) -> Option<&str> {
        match callable {
            Callable::Function(instance) => self.library_function(instance),
            _ => None,
        }
    }

    /// The name of a function of the library's that is no method.
    pub(super) fn library_function(&self, instance: &Instance) -> Option<&str> {
        let syntax = self.catalog.names.function(instance.function);
        let is_free = self.catalog.function(instance.function).self_type.is_none();
        (is_free && self.catalog.names.is_library(syntax.module)).then_some(&syntax.name.text)
    }

    pub(super) fn signature(&self, callable: &Callable, span: Span) -> Signature {
        match callable {
            Callable::Function(instance) => {
                let declared = &self.catalog.function(instance.function).signature;
                declared.map_types(|ty| ty.substitute(&instance.arguments))
            }
            Callable::Constructor(constructor) => {
                let fields = self
                    .catalog
                    .field_types(&constructor.ty, constructor.variant);
                (0..fields.len()).for_each(|index| self.require_visible(constructor, index, span));
                Signature {
                    inputs: fields
                        .into_iter()
                        .map(|ty| Input { ty, inout: false })
                        .collect(),
                    output: constructor.ty.clone(),
                }
            }
            Callable::Closure(_, signature) => signature.clone(),
        }
    }

    pub(super) fn apply(&mut self, call: Call, expected: Option<&Type>) -> Expr {
        let Signature { inputs, output } = self.signature(&call.callable, call.span);
        let (own, inputs) = inputs.split_at(usize::from(call.receiver.is_some()));
        if inputs.len() != call.arguments.len() {
            if !call.arguments.last().is_some_and(is_broken) {
                self.report(self.wrong_count(&call, inputs.len()));
            }
            self.check_for_errors(call.arguments);
            return Expr {
                ty: output,
                ..Expr::error(call.span)
            };
        }
        self.anticipate(expected, &output);

        let mut statements = Vec::new();
        let receiver = call.receiver.map(|receiver| {
            if own[0].inout {
                self.receiver_access(receiver, call.span, &mut statements)
            } else {
                Operand::Value(receiver)
            }
        });
        // Closures go last: the other arguments often tell the types of their parameters.
        let mut operands: Vec<_> = inputs.iter().map(|_| None).collect();
        for closures in [false, true] {
            for ((argument, input), operand) in call.arguments.iter().zip(inputs).zip(&mut operands)
            {
                if matches!(argument.kind, ast::ExprKind::Closure(_)) == closures {
                    *operand = Some(self.argument(argument, input));
                }
            }
        }
        let operands = receiver
            .into_iter()
            .chain(operands.into_iter().flatten())
            .collect();
        self.complete(call.callable, operands, output, call.span)
            .after(statements)
    }

    fn argument(&mut self, argument: &ast::Expr, input: &Input) -> Operand {
        match (&argument.kind, input.inout) {
            (ast::ExprKind::Inout(place), true) => {
                // A place is not turned into a `dyn`: the call could store another type in it.
                let place = if self.is_dyn(&input.ty) {
                    let place = self.infer(place);
                    self.unify(&input.ty, &place.ty, place.span);
                    place
                } else {
                    self.check(place, &input.ty)
                };
                self.access(place)
                    .map_or(Operand::Value(Expr::error(argument.span)), Operand::Inout)
            }
            (ast::ExprKind::Inout(place), false) => {
                let error = Diagnostic::new(argument.span, "this parameter is not `inout`");
                self.report(error.help("leave out the `&`: a value is passed as it is"));
                Operand::Value(self.check(place, &input.ty))
            }
            (ast::ExprKind::Error(_), _) => Operand::Value(self.check(argument, &input.ty)),
            (_, true) => {
                let error = Diagnostic::new(argument.span, "this parameter is `inout`");
                self.report(
                    error
                        .help("write `&` before the argument, to show that the call may change it"),
                );
                Operand::Value(self.check(argument, &input.ty))
            }
            (_, false) => Operand::Value(self.check(argument, &input.ty)),
        }
    }

    /// The call itself, once its operands are checked.
    pub(super) fn complete(
        &mut self,
        callable: Callable,
        mut operands: Vec<Operand>,
        output: Type,
        span: Span,
    ) -> Expr {
        if let Callable::Function(method) = &callable
            && let Some(fused) = self.fuse(method, &mut operands, &output, span)
        {
            return fused;
        }
        let mut callee = match callable {
            Callable::Closure(closure, _) => Callee::Value(Box::new(closure)),
            Callable::Function(instance) => {
                match self.catalog.names.function(instance.function).source {
                    Source::Intrinsic(_, it) => {
                        Callee::Intrinsic(it, instance.arguments.first().cloned())
                    }
                    Source::Extern(_) => {
                        Callee::Extern(self.catalog.extern_ids[&instance.function])
                    }
                    Source::Function(_) | Source::Const(_) => Callee::Function(instance),
                }
            }
            Callable::Constructor(constructor) => {
                let fields = operands.into_iter().filter_map(|operand| match operand {
                    Operand::Value(field) => Some(field),
                    Operand::Inout(_) => None,
                });
                return Expr::construct(
                    constructor.variant,
                    fields.collect::<Vec<_>>(),
                    output,
                    span,
                );
            }
        };
        let mut statements = Vec::new();
        let (arguments, loans) = self.arguments(&mut callee, operands, &mut statements, span);
        let call = Expr::new(ExprKind::Call(callee, arguments), output, span);
        loans
            .into_iter()
            .rfold(call, |call, loan| loan.around(call))
            .after(statements)
    }

    fn wrong_count(&self, call: &Call, wanted: usize) -> Diagnostic {
        let (wanted, given) = (counted(wanted, "argument"), call.arguments.len());
        let Callable::Function(instance) = &call.callable else {
            return Diagnostic::new(call.span, format!("this takes {wanted}, not {given}"));
        };
        let syntax = self.catalog.names.function(instance.function);
        let error = Diagnostic::new(
            call.span,
            format!("`{}` takes {wanted}, not {given}", syntax.name),
        );
        if let Some("print" | "println" | "eprintln" | "panic") = self.prelude_name(&call.callable)
        {
            return error.help("values go inside the string: \"{a} and {b}\"");
        }
        error.related(syntax.name.span, "declared here")
    }
}

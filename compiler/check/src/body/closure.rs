//! Closures, each of which becomes a function of its own.

use std::sync::Arc;

use trimaran_syntax::{Span, ast};

use super::Checker;
use super::call::{Callable, Operand};
use super::place::Access;
use crate::*;

impl Checker<'_> {
    pub(super) fn closure(
        &mut self,
        closure: &ast::Closure,
        expected: Option<&Type>,
        span: Span,
    ) -> Expr {
        let inputs = closure.params.iter().map(|param| Input {
            ty: self.stated_or_fresh(param.ty.as_ref(), param.pattern.span),
            inout: param.inout,
        });
        let signature = Arc::new(Signature {
            inputs: inputs.collect(),
            output: self.stated_or_fresh(closure.output.as_ref(), closure.body.span),
        });
        let ty = Type::Function(signature.clone());
        if let Some(expected) = expected
            && !self.is_dyn(expected)
            && !self.unify(expected, &ty, span)
        {
            self.inference.unify(&ty, &Type::ERROR);
        }

        self.scopes.enter_closure(signature.output.clone());
        let scope = self.scopes.open();
        let (params, statements) = self.parameters(&closure.params, &signature.inputs);
        let body = self
            .branch(&closure.body, &signature.output)
            .after(statements);
        self.scopes.close(scope);
        self.close(params, body, ty, span)
    }

    /// A function or a constructor that is used as a value is a closure that calls it.
    pub(super) fn function_value(&mut self, callable: Callable, span: Span) -> Expr {
        let mut signature = self.signature(&callable, span);
        let output = signature.output.clone();
        if output == Type::Never {
            signature.output = self.inference.fresh_diverging(span);
        }
        self.scopes.enter_closure(signature.output.clone());
        let params = self.builder().parameters(&signature.inputs, span);
        let operands = params.iter().zip(&signature.inputs).map(|(param, input)| {
            if input.inout {
                Operand::Inout(Access::of(param))
            } else {
                Operand::Value(param.get())
            }
        });
        let body = self.complete(callable, operands.collect(), output, span);
        let params = params.iter().map(|param| param.id).collect();
        self.close(params, body, Type::Function(Arc::new(signature)), span)
    }

    fn close(&mut self, params: Vec<LocalId>, mut body: Expr, ty: Type, span: Span) -> Expr {
        self.end_frame(&mut body);
        let mut frame = self.scopes.leave();
        let (originals, captures) = self.narrow_captures(&mut frame, &mut body, span);
        let instance = Instance {
            function: FunctionId(self.first_closure.0 + self.closures.len() as u32),
            arguments: self.declaration.generics.identity().collect(),
        };
        let name = format!("{}::{{closure}}", self.name);
        self.postponed.push(frame.postponed);
        self.closures.push(Function {
            span,
            captures,
            type_parameters: instance.arguments.len(),
            ..frame.builder.function(name, params, frame.output, body)
        });
        Expr::new(ExprKind::Closure(instance, originals), ty, span)
    }

    fn stated_or_fresh(&mut self, written: Option<&ast::Type>, span: Span) -> Type {
        match written {
            Some(ty) => self.written_type(ty),
            None => self.inference.fresh(span),
        }
    }
}

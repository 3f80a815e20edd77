//! Parameters, contracts and the ways out of a function.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::Checker;
use super::scope::Frame;
use crate::catalog::{Catalog, Lang};
use crate::names::{FunctionSyntax, Owner};
use crate::*;

pub fn display_name(catalog: &Catalog, id: FunctionId) -> String {
    let (syntax, declaration) = (catalog.names.function(id), catalog.function(id));
    let name = syntax.name;
    match (syntax.owner, &declaration.self_type) {
        (Owner::Trait(of_trait), _) => format!("{}::{name}", catalog.trait_name(of_trait)),
        (_, Some(ty)) => format!("{}::{name}", catalog.spell(ty, &declaration.generics)),
        (_, None) => catalog.names.qualified(syntax.module, &name.text),
    }
}

fn clauses(header: &ast::Function) -> Vec<Clause> {
    let requires = header.requires.iter().map(|it| (true, it.span));
    let ensures = header.ensures.iter().map(|it| (false, it.span));
    let all = requires.chain(ensures);
    all.map(|(is_requires, span)| Clause { is_requires, span })
        .collect()
}

impl Checker<'_> {
    pub(super) fn function(&mut self, syntax: &FunctionSyntax) -> Function {
        let signature = &self.declaration.signature;
        let written = syntax.header().map_or(&[][..], |header| &header.params);
        let ensures = syntax.header().map_or(&[][..], |header| &header.ensures);
        let (params, mut statements) = self.parameters(written, &signature.inputs);
        for clause in syntax.header().iter().flat_map(|header| &header.requires) {
            statements.push(self.clause(clause));
        }
        let body = syntax
            .body()
            .expect("only functions with a body are checked");
        let body = if ensures.is_empty() {
            self.branch(body, &signature.output)
        } else {
            self.ensured(body, ensures, &params)
        };
        let mut body = body.after(statements);
        self.end_frame(&mut body);
        let Frame {
            builder, postponed, ..
        } = self.scopes.leave();
        self.postponed.push(postponed);
        let output = signature.output.clone();
        Function {
            span: syntax.name.span,
            tracks_caller: self.catalog.names.is_library(self.module) && !syntax.is_const(),
            never_inline: syntax.header().is_some_and(|header| header.never_inline),
            type_parameters: self.declaration.generics.names.len(),
            clauses: syntax.header().map(clauses).unwrap_or_default(),
            ..builder.function(self.name.clone(), params, output, body)
        }
    }

    /// Declares the parameters. The statements take apart those that are patterns.
    pub(super) fn parameters(
        &mut self,
        written: &[ast::Param],
        inputs: &[Input],
    ) -> (Vec<LocalId>, Vec<Statement>) {
        let names = written.iter().filter_map(|param| param.pattern.as_name());
        self.catalog.names.forbid_repeats(names);
        let (mut params, mut statements) = (Vec::new(), Vec::new());
        for (ast::Param { pattern, .. }, input) in written.iter().zip(inputs) {
            let (ty, span) = (input.ty.clone(), pattern.span);
            let name = pattern.as_name();
            let mode = match pattern.kind {
                _ if input.inout => Mode::Inout,
                ast::PatternKind::Name { mutable: true, .. } if name.is_some() => Mode::Mutable,
                _ => Mode::Immutable,
            };
            let param = self
                .builder()
                .local(name.map_or("", |it| &it.text), ty, mode, span);
            params.push(param.id);
            match name {
                Some(name) => {
                    self.note_declaration(name, span, &param.ty);
                    self.scopes.declare(&name.text, param.id);
                    let text = name.text.clone();
                    self.variables.declared.push(ast::Name { text, span });
                }
                None if matches!(pattern.kind, ast::PatternKind::Wildcard) => {}
                None if input.inout => self
                    .catalog
                    .errors
                    .at(span, "an `inout` parameter is a name"),
                None => statements.push(Statement::Let(
                    self.binding(pattern, &param.ty),
                    param.get(),
                )),
            }
        }
        self.scopes.frame.parameters = self.builder().locals.len();
        (params, statements)
    }

    /// `let result = loop { break body }; clauses; result`, where `return` breaks too.
    fn ensured(&mut self, body: &ast::Expr, clauses: &[ast::Clause], params: &[LocalId]) -> Expr {
        let (output, span) = (self.scopes.frame.output.clone(), body.span);
        let scope = self.scopes.open();
        // The body changes a copy of each `mut` parameter: the clauses see what the caller gave.
        let mut copies = Vec::new();
        for &id in params {
            let Local {
                name,
                ty,
                mode,
                span,
            } = self.builder().locals[id.0 as usize].clone();
            if mode == Mode::Mutable {
                let copy = self.builder().local(&name, ty.clone(), mode, span);
                self.scopes.declare(&name.into(), copy.id);
                copies.push(Statement::Let(
                    copy.pattern(),
                    Expr::new(ExprKind::Local(id), ty, span),
                ));
            }
        }
        let exit = self.builder().label();
        self.scopes.frame.exit = Some(exit);
        let value = Expr::break_with(exit, self.check(body, &output).after(copies));
        self.scopes.frame.exit = None;
        self.scopes.close(scope);

        let result = self
            .builder()
            .local("result", output.clone(), Mode::Immutable, span);
        self.scopes.declare(&"result".into(), result.id);
        let value = Expr::new(ExprKind::Loop(exit, Box::new(value)), output, span);
        let mut checks: Vec<_> = clauses.iter().map(|clause| self.clause(clause)).collect();
        let mut statements = Vec::new();
        for Statement::Let(_, check) | Statement::Expr(check) in &mut checks {
            self.measure_early(check, params, &mut statements);
        }
        statements.push(Statement::Let(result.pattern(), value));
        statements.extend(checks);
        result.get().after(statements)
    }

    pub(super) fn return_expr(&mut self, value: Option<&ast::Expr>, span: Span) -> Expr {
        let output = self.scopes.frame.output.clone();
        let value = self.value_or_unit(value, &output, span);
        Expr {
            span,
            ..self.leave_with(value)
        }
    }

    pub(super) fn value_or_unit(
        &mut self,
        value: Option<&ast::Expr>,
        expected: &Type,
        span: Span,
    ) -> Expr {
        match value {
            Some(value) => self.check(value, expected),
            None => {
                self.unify(expected, &Type::unit(), span);
                Expr::unit(span)
            }
        }
    }

    fn leave_with(&self, value: Expr) -> Expr {
        match self.scopes.frame.exit {
            Some(exit) => Expr::break_with(exit, value),
            None => value.returned(),
        }
    }

    /// `operand?`
    pub(super) fn try_expr(&mut self, operand: &ast::Expr, span: Span) -> Expr {
        let operand = self.infer(operand);
        match self.take_lookup(&operand) {
            Some(lookup) => self.found_or(lookup, span, |this, found| this.propagate(found, span)),
            None => self.propagate(operand, span),
        }
    }

    fn propagate(&mut self, operand: Expr, span: Span) -> Expr {
        let lang = &self.catalog.lang;
        let (id, mut arguments, good, bad) = match self.known(&operand.ty, operand.span) {
            Type::Adt(id, it) if id == lang.option => (id, it.to_vec(), Lang::SOME, Lang::NONE),
            Type::Adt(id, it) if id == lang.result => (id, it.to_vec(), Lang::OK, Lang::ERR),
            Type::Unknown(_) => return Expr::error(span),
            other => {
                let error = Diagnostic::new(span, "`?` takes an `Option` or a `Result`");
                return self.fail(error.label(format!("found `{}`", self.spell(&other))));
            }
        };
        let success = std::mem::replace(&mut arguments[0], self.inference.fresh(span));
        // Nothing says what `Err(error)?;` would have given, so that is `()`.
        if matches!(operand.kind, ExprKind::Construct { variant, .. } if variant == bad) {
            let never = self.inference.fresh_diverging(span);
            self.inference.unify(&success, &never);
        }
        let success = self.builder().temporary(success, span);
        let error = arguments
            .get(1)
            .map(|ty| self.builder().temporary(ty.clone(), span));
        let output = self.scopes.frame.output.clone();
        let mut failure: Vec<_> = error.iter().map(|it| it.get()).collect();
        if let Type::Adt(other, wanted) = self.shallow(&output)
            && other == id
            && let Some(error) = failure.pop()
        {
            failure.push(self.convert_error(error, &wanted[1]));
            arguments[1] = wanted[1].clone();
        }
        let passed_on = Type::Adt(id, arguments.into());
        if !self.inference.unify(&output, &passed_on) {
            let help = match self.shallow(&output) {
                Type::Adt(other, _) if other == lang.result => {
                    "make it an error first, with `ok_or`"
                }
                _ => "change what the function returns, or handle the case with `match`",
            };
            let (passed_on, output) = (self.spell(&passed_on), self.spell(&output));
            let label = format!("this returns `{passed_on}`, but the function returns `{output}`");
            self.report(
                Diagnostic::new(span, "`?` cannot return from here")
                    .label(label)
                    .help(help),
            );
        }
        let arms = [
            Arm::new(Pattern::construct(good, [success.pattern()]), success.get()),
            Arm::new(
                Pattern::construct(bad, Vec::from_iter(error.map(|it| it.pattern()))),
                self.leave_with(Expr::construct(bad, failure, output, span)),
            ),
        ];
        Expr {
            span,
            ..operand.matching(arms, success.ty)
        }
    }
}

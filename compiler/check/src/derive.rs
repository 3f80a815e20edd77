//! Writes `Eq`, `Ord`, `Hash`, `Show` and `Default` for one tuple, struct or enum, from those of its fields.

use trimaran_syntax::Span;

use crate::build::{Builder, Variable};
use crate::catalog::{Catalog, Generics, Lang};
use crate::names::{Owner, TraitId};
use crate::*;

/// The structural version of a trait's method, or nothing where its default serves.
pub fn structural(catalog: &Catalog, method: &Instance, span: Span) -> Option<Function> {
    let syntax = catalog.names.function(method.function);
    let (Owner::Trait(of_trait), [ty]) = (syntax.owner, &*method.arguments) else {
        return None;
    };
    let signature = &catalog.function(method.function).signature;
    let signature = signature.map_types(|ty| ty.substitute(&method.arguments));
    let mut builder = Builder::default();
    let params = builder.parameters(&signature.inputs, span);
    let mut writer = Writer {
        catalog,
        builder,
        of_trait,
        name: &syntax.name.text,
        ty,
        output: &signature.output,
        span,
    };
    let body = match (writer.name, &params[..]) {
        ("eq", [a, b]) => writer.eq(a, b),
        ("cmp" | "partial_cmp", [a, b]) => writer.cmp(a, b),
        ("hash", [value, state]) => writer.hash(value, state),
        ("show", [value]) => writer.show(value),
        ("show_into", [value, out]) => writer.show_into(value, out),
        ("show_pretty", [value, indent, out]) => writer.show_pretty(value, indent, out),
        ("default", []) => writer.default()?,
        _ => return None,
    };
    let name = format!(
        "{}::{}",
        catalog.spell(ty, &Generics::default()),
        syntax.name
    );
    let params = params.iter().map(|param| param.id).collect();
    Some(Function {
        tracks_caller: true,
        ..writer
            .builder
            .function(name, params, signature.output.clone(), body)
    })
}

struct Writer<'a> {
    catalog: &'a Catalog<'a>,
    builder: Builder,
    of_trait: TraitId,
    name: &'a str,
    ty: &'a Type,
    output: &'a Type,
    span: Span,
}

impl Writer<'_> {
    fn eq(&mut self, a: &Variable, b: &Variable) -> Expr {
        let span = self.span;
        let same_variant = self
            .variant_index(a)
            .compare(BinaryOp::Eq, self.variant_index(b));
        self.pairwise(a, b, same_variant, |_, equal| {
            equal.or_else(Expr::bool(false, span).returned())
        })
    }

    fn cmp(&mut self, a: &Variable, b: &Variable) -> Expr {
        let by_variant = self.same_method(self.variant_index(a), self.variant_index(b).into());
        let mut equal = Pattern::construct(Lang::EQUAL, []);
        if self.name == "partial_cmp" {
            equal = Pattern::construct(Lang::SOME, [equal]);
        }
        self.pairwise(a, b, by_variant, |builder, order| {
            let unequal = builder.temporary(order.ty.clone(), order.span);
            let arms = [
                Arm::new(equal.clone(), Expr::unit(order.span)),
                Arm::new(unequal.pattern(), unequal.get().returned()),
            ];
            order.matching(arms, Type::unit())
        })
    }

    /// Calls this method on the fields of two values of one variant. `unless_decided` returns
    /// early on a result that settles it, and `by_variant` is the answer where no field does.
    fn pairwise(
        &mut self,
        a: &Variable,
        b: &Variable,
        by_variant: Expr,
        unless_decided: impl Fn(&mut Builder, Expr) -> Expr,
    ) -> Expr {
        let mut arms = Vec::new();
        for variant in 0..self.catalog.variant_count(self.ty) {
            let (left_pattern, left) = self.unpack(variant);
            let (right_pattern, right) = self.unpack(variant);
            let pairs = left.iter().zip(&right);
            let mut results: Vec<_> = pairs
                .map(|(a, b)| self.same_method(a.get(), b.get().into()))
                .collect();
            let Some(last) = results.pop() else { continue };
            let earlier = results.into_iter();
            let earlier = earlier.map(|it| Statement::Expr(unless_decided(&mut self.builder, it)));
            let mut inner = vec![Arm::new(right_pattern, last.after(earlier.collect()))];
            if self.catalog.variant_count(self.ty) > 1 {
                inner.push(Arm::new(Pattern::Wildcard, by_variant.clone()));
            }
            arms.push(Arm::new(
                left_pattern,
                b.get().matching(inner, self.output.clone()),
            ));
        }
        if arms.is_empty() {
            return by_variant;
        }
        if arms.len() < self.catalog.variant_count(self.ty) as usize {
            arms.push(Arm::new(Pattern::Wildcard, by_variant));
        }
        a.get().matching(arms, self.output.clone())
    }

    fn hash(&mut self, value: &Variable, state: &Variable) -> Expr {
        let is_enum = self.catalog.variant_count(self.ty) > 1;
        self.for_each_variant(value, |writer, _, fields| {
            let tag = is_enum.then(|| writer.variant_index(value));
            let parts = tag.into_iter().chain(fields.iter().map(Variable::get));
            parts
                .map(|part| writer.same_method(part, state.inout()))
                .collect()
        })
    }

    fn default(&self) -> Option<Expr> {
        let variant = self.catalog.default_variant(self.ty)?;
        let fields = self
            .catalog
            .field_types(self.ty, variant)
            .into_iter()
            .map(|ty| {
                let callee = self
                    .catalog
                    .lang_trait_method(self.of_trait, self.name, &ty);
                Expr::call(callee, [], ty, self.span)
            });
        Some(Expr::construct(
            variant,
            Vec::from_iter(fields),
            self.ty.clone(),
            self.span,
        ))
    }

    fn show(&mut self, value: &Variable) -> Expr {
        let mut statements = Vec::new();
        let out = self
            .builder
            .keep_mutable(Expr::string("", self.span), &mut statements);
        statements.push(Statement::Expr(self.write("show_into", value, &out)));
        out.get().after(statements)
    }

    fn show_into(&mut self, value: &Variable, out: &Variable) -> Expr {
        self.for_each_variant(value, |writer, variant, fields| {
            let push = writer.catalog.lang_method(&Type::String, "push_piece");
            let mut steps = Vec::new();
            for (index, text) in writer.punctuation(variant).iter().enumerate() {
                let arguments = [out.inout(), Expr::string(text, writer.span).into()];
                steps.push(Expr::call(
                    push.clone(),
                    arguments,
                    Type::unit(),
                    writer.span,
                ));
                steps.extend(
                    fields
                        .get(index)
                        .map(|it| writer.write("show_quoted", it, out)),
                );
            }
            steps
        })
    }

    /// Each field on a line of its own, as Rust's `{:#?}` has it.
    fn show_pretty(&mut self, value: &Variable, indent: &Variable, out: &Variable) -> Expr {
        self.for_each_variant(value, |writer, variant, fields| {
            let (catalog, span) = (writer.catalog, writer.span);
            let text = |text: &str| Argument::from(Expr::string(text, span));
            let push = |piece: &str| {
                let callee = catalog.lang_method(&Type::String, "push_piece");
                Expr::call(callee, [out.inout(), text(piece)], Type::unit(), span)
            };
            let (name, labels) = writer.labels(variant);
            let Some(first) = labels.first() else {
                return vec![push(&writer.punctuation(variant).concat())];
            };
            let is_named = *first != "0";
            let (open, close) = if is_named { (" {", "}") } else { ("(", ")") };
            let mut steps = vec![push(&format!("{name}{open}"))];
            for (label, field) in labels.iter().zip(fields) {
                let label = if is_named {
                    format!("{label}: ")
                } else {
                    String::new()
                };
                let callee = Instance {
                    function: catalog.lang_function("push_pretty_part"),
                    arguments: [field.ty.clone()].into(),
                };
                let arguments = [
                    text(&label),
                    field.get().into(),
                    indent.get().into(),
                    out.inout(),
                ];
                steps.push(Expr::call(callee, arguments, Type::unit(), span));
            }
            let new_line = Instance::of(catalog.lang_function("push_new_line"));
            steps.push(Expr::call(
                new_line,
                [indent.get().into(), out.inout()],
                Type::unit(),
                span,
            ));
            steps.push(push(close));
            steps
        })
    }

    /// The name of a variant and those of its fields. A tuple has no name.
    fn labels(&self, variant: u32) -> (&str, Vec<&str>) {
        match self.ty {
            Type::Adt(id, _) => {
                let variant = &self.catalog.adt(*id).variants[variant as usize];
                (
                    &variant.name,
                    variant.fields.iter().map(|it| &*it.name).collect(),
                )
            }
            tuple => ("", tuple.parts().map(|_| "0").collect()),
        }
    }

    /// The text before each field, and then the text after the last.
    fn punctuation(&self, variant: u32) -> Vec<String> {
        let (name, labels) = self.labels(variant);
        let is_named = labels.first().is_some_and(|&it| it != "0");
        let mut texts: Vec<_> = (labels.iter().enumerate())
            .map(|(index, label)| match (index, is_named) {
                (0, true) => format!("{name} {{ {label}: "),
                (0, false) => format!("{name}("),
                (_, true) => format!(", {label}: "),
                (_, false) => ", ".to_owned(),
            })
            .collect();
        let end = match (name, labels.len()) {
            ("", 0) => "()",
            ("", 1) => ",)",
            (_, 0) => name,
            _ if is_named => " }",
            _ => ")",
        };
        texts.push(end.to_owned());
        texts
    }

    fn write(&self, method: &str, value: &Variable, out: &Variable) -> Expr {
        let callee = self
            .catalog
            .lang_trait_method(self.of_trait, method, &value.ty);
        Expr::call(
            callee,
            [value.get().into(), out.inout()],
            Type::unit(),
            self.span,
        )
    }

    fn for_each_variant(
        &mut self,
        value: &Variable,
        steps: impl Fn(&Self, u32, &[Variable]) -> Vec<Expr>,
    ) -> Expr {
        let arms = (0..self.catalog.variant_count(self.ty)).map(|variant| {
            let (pattern, fields) = self.unpack(variant);
            let statements = steps(self, variant, &fields)
                .into_iter()
                .map(Statement::Expr);
            Arm::new(pattern, Expr::unit(self.span).after(statements.collect()))
        });
        value.get().matching(arms.collect::<Vec<_>>(), Type::unit())
    }

    fn unpack(&mut self, variant: u32) -> (Pattern, Vec<Variable>) {
        let types = self.catalog.field_types(self.ty, variant).into_iter();
        let fields: Vec<_> = types
            .map(|ty| self.builder.temporary(ty, self.span))
            .collect();
        let patterns: Vec<_> = fields.iter().map(Variable::pattern).collect();
        (Pattern::construct(variant, patterns), fields)
    }

    fn same_method(&self, receiver: Expr, argument: Argument) -> Expr {
        let callee = self
            .catalog
            .lang_trait_method(self.of_trait, self.name, &receiver.ty);
        Expr::call(
            callee,
            [receiver.into(), argument],
            self.output.clone(),
            self.span,
        )
    }

    fn variant_index(&self, value: &Variable) -> Expr {
        if self.catalog.variant_count(self.ty) == 1 {
            return Expr::int(0, &Type::I64, self.span);
        }
        Expr::intrinsic(
            Intrinsic::VariantIndex,
            self.ty,
            [value.get()],
            Type::I64,
            self.span,
        )
    }
}

//! `entry`, `get_mut`, `first_mut` and `last_mut`. No function can give a place, so these are the
//! checker's own: each finds an index, and an alias stands for the part there.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::call::{Call, Callable, Operand};
use super::place::Access;
use super::{Checker, Demand};
use crate::build::Variable;
use crate::catalog::Lang;
use crate::errors::counted;
use crate::*;

const ENTRY_METHODS: &str = "`or_insert`, `or_insert_with`, `or_default` or `and_modify`";

/// A call of one of these methods, which means something only together with what follows it.
pub struct Lookup {
    setup: Vec<Statement>,
    kind: Kind,
    span: Span,
}

enum Kind {
    Entry { map: Variable, key: Variable },
    Optional { is_found: Expr, part: Variable },
}

impl Kind {
    /// The methods that can follow.
    fn methods(&self) -> &'static [&'static str] {
        match self {
            Kind::Entry { .. } => &["or_insert", "or_insert_with", "or_default", "and_modify"],
            Kind::Optional { .. } => &["unwrap", "expect"],
        }
    }
}

impl Checker<'_> {
    /// Those that `ty` has, unless the program gives it its own.
    pub(super) fn lookup_methods(&self, ty: &Type) -> &'static [&'static str] {
        match ty {
            Type::Array(_) => &["get_mut", "first_mut", "last_mut"],
            _ if self.catalog.as_map(ty).is_some() => &["get_mut", "entry"],
            _ => &[],
        }
    }

    pub(super) fn start_lookup(
        &mut self,
        receiver: Expr,
        ty: &Type,
        call: &ast::MethodCall,
        span: Span,
    ) -> Expr {
        let (name, mut setup) = (&*call.method.name.text, Vec::new());
        if !self.takes(call, usize::from(matches!(name, "get_mut" | "entry"))) {
            return Expr::error(span);
        }
        let mut access = self.access(receiver);
        if let Some(access) = &mut access {
            self.hoist(access, &mut setup);
        }
        let map = self.catalog.as_map(ty);
        // The argument is evaluated before the access begins, as for any `inout` receiver.
        let argument = call.arguments.first().map(|argument| {
            let argument = self.check(argument, map.map_or(&Type::I64, |(key, _)| key));
            self.builder().keep(argument, &mut setup)
        });
        let whole = access
            .and_then(|it| self.place(it, &mut setup).1)
            .unwrap_or_else(|| Expr::error(span));
        let whole = self.alias(
            Expr {
                ty: ty.clone(),
                span,
                ..whole
            },
            &mut setup,
        );
        let zero = Expr::int(0, &Type::I64, span);
        let kind = match (map, argument) {
            (Some(_), Some(key)) => {
                self.demand(&key.ty, span, Demand::Trait(self.catalog.lang.hash.into()));
                if name == "entry" {
                    return self.postpone(Lookup {
                        setup,
                        kind: Kind::Entry { map: whole, key },
                        span,
                    });
                }
                let position = self.catalog.lang_method(ty, "position");
                let slot = Expr::call(
                    position,
                    [whole.get().into(), key.get().into()],
                    Type::I64,
                    span,
                );
                let slot = self.builder().keep(slot, &mut setup);
                Kind::Optional {
                    is_found: slot.get().compare(BinaryOp::Ge, zero),
                    part: self.value_in_slot(&whole, &slot, &mut setup),
                }
            }
            (_, index) => {
                let element = ty.parts().next().cloned().unwrap_or(Type::ERROR);
                let length = whole.get().length(&element);
                let index = match index {
                    Some(index) => index.get(),
                    None if name == "first_mut" => zero.clone(),
                    None => self
                        .builder()
                        .keep(length.clone().less(1), &mut setup)
                        .get(),
                };
                let is_below = index.clone().compare(BinaryOp::Lt, length);
                let is_above = index.clone().compare(BinaryOp::Ge, zero);
                Kind::Optional {
                    is_found: is_above.choose(is_below, Expr::bool(false, span), Type::Bool),
                    part: self.alias(whole.get().index(index, element, span), &mut setup),
                }
            }
        };
        self.postpone(Lookup { setup, kind, span })
    }

    fn value_in_slot(
        &mut self,
        map: &Variable,
        slot: &Variable,
        setup: &mut Vec<Statement>,
    ) -> Variable {
        let value = map.ty.parts().last().cloned().unwrap_or(Type::ERROR);
        let values = map
            .get()
            .field(self.catalog.map_field("values"), Type::array(value.clone()));
        self.alias(values.index(slot.get(), value, map.span), setup)
    }

    /// Gives an expression that only marks the place of `lookup`.
    fn postpone(&mut self, lookup: Lookup) -> Expr {
        let marker = Expr::error(lookup.span);
        self.lookups.insert(lookup.span, lookup);
        marker
    }

    /// The lookup that `expr` marks.
    pub(super) fn take_lookup(&mut self, expr: &Expr) -> Option<Lookup> {
        let is_marker = expr.ty == Type::ERROR && matches!(expr.kind, ExprKind::Construct { .. });
        is_marker.then(|| self.lookups.remove(&expr.span))?
    }

    pub(super) fn refuse_unused_lookups(&mut self) {
        for (_, lookup) in std::mem::take(&mut self.lookups) {
            self.report(unused(&lookup));
        }
    }

    /// Reports a field or a method that `lookup` lacks. An editor is offered those that it has.
    pub(super) fn refuse_member(&mut self, lookup: &Lookup, name: &ast::Name) -> Expr {
        self.offer_built_in_methods(lookup.kind.methods(), name);
        self.fail(unused(lookup))
    }

    /// A method call on a lookup.
    pub(super) fn continue_lookup(
        &mut self,
        mut lookup: Lookup,
        call: &ast::MethodCall,
        span: Span,
    ) -> Expr {
        let (catalog, name) = (self.catalog, &*call.method.name.text);
        if !lookup.kind.methods().contains(&name) {
            self.check_for_errors(&call.arguments);
            return self.refuse_member(&lookup, &call.method.name);
        }
        let (map, key, method) = match &lookup.kind {
            Kind::Optional { .. } => {
                return self.found_or(lookup, span, |this, found| {
                    let call = Call {
                        callable: Callable::Function(catalog.lang_method(&found.ty, name)),
                        receiver: Some(found),
                        arguments: &call.arguments,
                        span: call.method.name.span.to(span),
                    };
                    this.apply(call, None)
                });
            }
            Kind::Entry { map, key } => (
                map.clone(),
                key.clone(),
                catalog.lang_method(&map.ty, &format!("entry_{name}")),
            ),
        };
        self.demand_bounds(
            &catalog.function(method.function).generics,
            &method.arguments,
            call.method.name.span,
        );
        let method = Callable::Function(method);
        let Signature { inputs, output } = self.signature(&method, span);
        if !self.takes(call, inputs.len() - 2) {
            return Expr::error(span);
        }
        let mut operands = vec![Operand::Inout(Access::of(&map)), Operand::Value(key.get())];
        for (argument, input) in call.arguments.iter().zip(&inputs[2..]) {
            operands.push(Operand::Value(self.check(argument, &input.ty)));
        }
        let result = self.complete(method, operands, output, span);
        if name == "and_modify" {
            lookup.setup.push(Statement::Expr(result));
            return self.postpone(Lookup { span, ..lookup });
        }
        let slot = self.builder().keep(result, &mut lookup.setup);
        let part = self.value_in_slot(&map, &slot, &mut lookup.setup);
        Variable { span, ..part }.get().after(lookup.setup)
    }

    /// The part that a `get_mut` finds, after `insist` has left unless an `Option<()>` is `Some`.
    pub(super) fn found_or(
        &mut self,
        lookup: Lookup,
        span: Span,
        insist: impl FnOnce(&mut Self, Expr) -> Expr,
    ) -> Expr {
        let Lookup {
            mut setup,
            kind: Kind::Optional { is_found, part },
            ..
        } = lookup
        else {
            return self.fail(unused(&lookup));
        };
        let found = self.some_if(is_found, Expr::unit(span));
        setup.push(Statement::Expr(insist(self, found)));
        Variable { span, ..part }.get().after(setup)
    }

    /// What a pattern is matched against for a `get_mut`.
    pub(super) fn optional_part(
        &mut self,
        lookup: Lookup,
        statements: &mut Vec<Statement>,
    ) -> Expr {
        let Lookup {
            setup,
            kind: Kind::Optional { is_found, part },
            span,
        } = lookup
        else {
            return self.fail(unused(&lookup));
        };
        statements.extend(setup);
        Expr {
            span,
            ..self.some_if(is_found, part.get())
        }
    }

    /// `if condition { Some(value) } else { None }`
    fn some_if(&self, condition: Expr, value: Expr) -> Expr {
        let (ty, span) = (
            Type::Adt(self.catalog.lang.option, [value.ty.clone()].into()),
            value.span,
        );
        let some = Expr::construct(Lang::SOME, [value], ty.clone(), span);
        condition.choose(some, Expr::construct(Lang::NONE, [], ty.clone(), span), ty)
    }

    /// Is this a whole lookup, such as `map.entry(key).or_default()`, and so a place?
    pub(super) fn is_found_part(&self, expr: &Expr) -> bool {
        let frame = &self.scopes.frame;
        let ExprKind::Block(setup, part) = &expr.kind else {
            return false;
        };
        let ExprKind::Local(id) = part.kind else {
            return false;
        };
        frame.aliases.contains_key(&id)
            && frame.builder.locals[id.0 as usize].name.is_empty()
            && !setup.is_empty()
    }

    /// Reports it unless `call` has `count` arguments.
    fn takes(&mut self, call: &ast::MethodCall, count: usize) -> bool {
        let (name, given) = (&call.method.name, call.arguments.len());
        if given != count {
            let wanted = counted(count, "argument");
            self.catalog
                .errors
                .at(name.span, format!("`{name}` takes {wanted}, not {given}"));
            self.check_for_errors(&call.arguments);
        }
        given == count
    }
}

fn unused(lookup: &Lookup) -> Diagnostic {
    let help = match lookup.kind {
        Kind::Entry { .. } => format!("go on with {ENTRY_METHODS}"),
        Kind::Optional { .. } => {
            "take it apart with `if let Some(x)` or `match`, or go on with `?`, `unwrap` or `expect`".to_owned()
        }
    };
    Diagnostic::new(lookup.span, "this leads to a place, and is not a value").help(help)
}

//! Finds the *silent* closures: those of which no program can tell when they are called, or how often.
//!
//! Such a closure cannot print, panic, loop or change a capture. Whatever is not known to be harmless
//! counts against it. That includes every function of the user's, since a session may keep this body
//! while that one changes, and every type that inference has yet to find.

use trimaran_syntax::ast;

use super::Checker;
use crate::catalog::Head;
use crate::names::{Owner, TraitId};
use crate::*;

/// The methods of the basic types that give a result for all arguments, as does each `is_…()`.
const TOTAL_METHODS: &str = "len first last get contains contains_key starts_with ends_with \
    strip_prefix strip_suffix split_once trim trim_start trim_end parse_int parse_float \
    to_lowercase to_uppercase to_ascii_lowercase to_ascii_uppercase to_string ok unwrap_or min max \
    checked_add checked_sub checked_mul wrapping_add wrapping_sub wrapping_mul \
    saturating_add saturating_sub saturating_mul";

/// What a string with values in it has become.
const INTERPOLATORS: [&str; 3] = ["push_piece", "show_into", "show_quoted"];

/// How many types are looked at inside one. A type that holds itself has more.
const MAX_TYPES: usize = 100;

impl Checker<'_> {
    pub(super) fn is_silent_closure(&self, closure: &Expr) -> bool {
        let ExprKind::Closure(instance, _) = &closure.kind else {
            return false;
        };
        let function = &self.closures[(instance.function.0 - self.first_closure.0) as usize];
        !self.is_changing_closure(closure) && !function.body.holds(&|it| !self.is_silent(it))
    }

    /// Looks only at `expr` itself, and not at its operands.
    fn is_silent(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        match &expr.kind {
            Literal(_) | Local(_) | Bytes(_) | Construct { .. } | Array(_) | Cast(_) => true,
            Field(..) | Payload(..) | Block(..) | If(..) | Match(..) | Return(_) => true,
            Const(constant) => self.is_written_out(constant.function),
            Unary(UnaryOp::Not, _) => true,
            Unary(UnaryOp::Negate, operand) => self.shallow(&operand.ty) == Type::Float,
            Binary(op, left, right) => self.is_silent_operator(*op, &left.ty, right),
            Call(Callee::Intrinsic(intrinsic, _), _) => *intrinsic == Intrinsic::ArrayLen,
            Call(Callee::Function(callee), _) => {
                expr.changed_places().all(|it| it.steps.is_empty()) && self.is_total(callee)
            }
            Call(Callee::Extern(_) | Callee::Value(_), _) | Closure(..) | Index(..) => false,
            Assign(..) | Lend(..) | Release(_) | Loop(..) | Break(..) | Continue(_) => false,
        }
    }

    /// Any other constant runs code at its first use.
    fn is_written_out(&self, constant: FunctionId) -> bool {
        let syntax = self.catalog.names.function(constant);
        let is_literal = |value: &ast::Expr| matches!(value.kind, ast::ExprKind::Literal(_));
        !matches!(syntax.owner, Owner::Trait(_)) && syntax.body().is_some_and(is_literal)
    }

    fn is_silent_operator(&self, op: BinaryOp, ty: &Type, right: &Expr) -> bool {
        use BinaryOp::*;
        let is_within = |range: std::ops::RangeInclusive<i128>| matches!(right.kind, ExprKind::Literal(Literal::Int(it)) if range.contains(&it));
        match (op, self.shallow(ty)) {
            (Eq | Ne | Lt | Le | Gt | Ge, _) => self.is_plain(ty, self.catalog.lang.eq),
            (And | Or | Xor, _) | (_, Type::Float) | (Add, Type::String) => true,
            (Div | Rem, _) => is_within(1..=i128::MAX),
            (Shl | Shr, Type::Int(int)) => is_within(0..=i128::from(int.bits()) - 1),
            (Add | Sub | Mul | Shl | Shr, _) => false,
        }
    }

    /// Whether this is a method of the library's that always returns, and runs no code of the user's.
    fn is_total(&self, callee: &Instance) -> bool {
        let (catalog, id) = (self.catalog, callee.function);
        let (syntax, declaration) = (catalog.names.function(id), catalog.function(id));
        let name = &*syntax.name.text;
        let is_listed = TOTAL_METHODS.split(' ').any(|it| it == name)
            || INTERPOLATORS.contains(&name)
            || (name.starts_with("is_") && declaration.signature.inputs.len() == 1);
        let is_of_basic_type = match declaration.self_type.as_ref().map(Head::of) {
            Some(Head::Adt(id)) => self.is_container(id),
            Some(_) => true,
            None => false,
        };
        let mut bounds = declaration.generics.bounds.iter();
        is_listed
            && is_of_basic_type
            && catalog.names.is_library(syntax.module)
            && self.is_of_basic_trait(syntax.owner)
            && bounds.all(|(param, it)| self.is_plain(&callee.arguments[*param as usize], it.id))
    }

    /// The methods of the library's other traits may use the system.
    fn is_of_basic_trait(&self, owner: Owner) -> bool {
        let lang = &self.catalog.lang;
        !matches!(owner, Owner::Trait(id) if id != lang.ord && id != lang.show)
    }

    fn is_container(&self, id: AdtId) -> bool {
        let lang = &self.catalog.lang;
        [lang.option, lang.result, lang.map, lang.set].contains(&id)
    }

    /// Whether no part of `ty` has an impl of the user's for this trait, or for one that compares.
    fn is_plain(&self, ty: &Type, of_trait: TraitId) -> bool {
        let (catalog, lang) = (self.catalog, &self.catalog.lang);
        let traits = [of_trait, lang.eq, lang.ord, lang.hash];
        let mut pending = vec![ty.clone()];
        for _ in 0..MAX_TYPES {
            let Some(ty) = pending.pop().map(|it| self.shallow(&it)) else {
                return true;
            };
            match &ty {
                Type::Int(_) | Type::Float | Type::Bool | Type::Char | Type::String => {}
                Type::Unknown(_) if self.inference.is_open_integer(&ty) => {}
                Type::Array(_) | Type::Tuple(_) => pending.extend(ty.parts().cloned()),
                Type::Adt(id, _) if self.is_container(*id) => pending.extend(ty.parts().cloned()),
                Type::Adt(id, _)
                    if catalog.is_users_type(&ty)
                        && !traits.iter().any(|&it| catalog.has_written_impl(it, *id)) =>
                {
                    let variants = 0..catalog.variant_count(&ty);
                    pending.extend(variants.flat_map(|it| catalog.field_types(&ty, it)));
                }
                _ => return false,
            }
        }
        false
    }
}

//! The places that assignments and `inout` arguments change.
//!
//! A [`Place`] has only fields and array indices. Where the source has a map's key, or two places
//! that may overlap, all operands first go into temporaries; then keys become slots and the
//! indices are compared.

use trimaran_syntax::{Diagnostic, Span};

use super::Checker;
use crate::build::Variable;
use crate::*;

/// A place as the source has it.
pub struct Access {
    /// What finds the root, where that is a part that `entry` or `get_mut` has looked up.
    setup: Vec<Statement>,
    root: Variable,
    /// Each with the type that it leads to.
    steps: Vec<(Part, Type)>,
    pub span: Span,
}

enum Part {
    Field(u32),
    Index(Expr),
    Key(Expr),
}

impl Access {
    pub fn of(variable: &Variable) -> Access {
        Access {
            setup: Vec::new(),
            root: variable.clone(),
            steps: Vec::new(),
            span: variable.span,
        }
    }

    /// Does it take more than its indices to find?
    pub fn needs_statements(&self) -> bool {
        !self.setup.is_empty()
            || self
                .steps
                .iter()
                .any(|(part, _)| matches!(part, Part::Key(_)))
    }

    /// If this is `map[key]`: leaves the map here, and gives the key and the map's type.
    pub fn pop_key(&mut self) -> Option<(Expr, &Type)> {
        let (Part::Key(key), _) = self.steps.pop_if(|(it, _)| matches!(it, Part::Key(_)))? else {
            return None;
        };
        Some((key, self.steps.last().map_or(&self.root.ty, |(_, ty)| ty)))
    }

    /// Nothing if the two cannot overlap, or else whether it takes their indices to tell.
    pub fn may_overlap(&self, other: &Access) -> Option<bool> {
        let mut needs_indices = false;
        for pair in self.steps.iter().zip(&other.steps) {
            match (&pair.0.0, &pair.1.0) {
                (Part::Field(a), Part::Field(b)) if a != b => return None,
                (Part::Field(_), _) => {}
                _ => needs_indices = true,
            }
        }
        (self.root.id == other.root.id).then_some(needs_indices)
    }
}

impl Checker<'_> {
    /// The place that `expr` reads. Nothing once it has reported why that cannot change.
    pub(super) fn access(&mut self, mut expr: Expr) -> Option<Access> {
        let (span, mut steps) = (expr.span, Vec::new());
        let mut setup = Vec::new();
        let id = loop {
            if self.is_found_part(&expr)
                && let ExprKind::Block(statements, part) = expr.kind
            {
                (setup, expr) = (statements, *part);
            }
            let (base, part) = match expr.kind {
                ExprKind::Local(id) => break id,
                ExprKind::Field(base, index) => (base, Part::Field(index)),
                ExprKind::Index(base, index) => match self.shallow(&base.ty) {
                    Type::Array(_) => (base, Part::Index(*index)),
                    _ => (base, Part::Key(*index)),
                },
                ExprKind::Const(_) => {
                    return self.refuse(Diagnostic::new(span, "a constant cannot be changed"));
                }
                _ if expr.ty == Type::ERROR => return None,
                _ => {
                    let error = Diagnostic::new(span, "this cannot be changed");
                    return self
                        .refuse(error.help("only a variable, or a field or element of one, can"));
                }
            };
            steps.push((part, expr.ty));
            expr = *base;
        };
        steps.reverse();
        self.require_mutable(id, span);
        let root = Variable {
            id,
            ty: expr.ty,
            span,
        };
        Some(Access {
            setup,
            root,
            steps,
            span,
        })
    }

    /// The place that `expr` reads, if it can change and has only fields on its way.
    pub(super) fn plain_place(&self, expr: &Expr) -> Option<Place> {
        match expr.kind {
            ExprKind::Local(local) => {
                let mode = self.scopes.frame.builder.locals[local.0 as usize].mode;
                let (steps, span) = (Vec::new(), expr.span);
                (mode != Mode::Immutable).then_some(Place { local, steps, span })
            }
            ExprKind::Field(ref base, index) => {
                let mut place = self.plain_place(base)?;
                place.steps.push(Step::Field(index));
                Some(place)
            }
            _ => None,
        }
    }

    fn require_mutable(&self, id: LocalId, span: Span) {
        let (local, is_parameter) = self.scopes.original(id);
        let Local {
            name,
            mode: Mode::Immutable,
            span: declared,
            ..
        } = local
        else {
            return;
        };
        let (problem, help) = if is_parameter {
            (
                "it is a by-value parameter",
                format!(
                    "write `inout {name}` to change the caller's, or `mut {name}` to change a copy"
                ),
            )
        } else if let Some(&source) = self.variables.copied_from.get(declared) {
            let source = self.catalog.sources.text(source);
            (
                "it is a copy",
                format!(
                    "write `&{source}` to change the original, or `mut {name}` to change the copy"
                ),
            )
        } else {
            ("it is not `mut`", format!("declare it as `mut {name}`"))
        };
        let error = Diagnostic::new(span, format!("`{name}` cannot be changed: {problem}"));
        self.report(error.related(*declared, "declared here").help(help));
    }

    pub(super) fn hoist(&mut self, access: &mut Access, statements: &mut Vec<Statement>) {
        statements.append(&mut access.setup);
        for (part, _) in &mut access.steps {
            if let Part::Index(value) | Part::Key(value) = part {
                self.hoist_value(value, statements);
            }
        }
    }

    pub(super) fn hoist_value(&mut self, value: &mut Expr, statements: &mut Vec<Statement>) {
        let original = std::mem::replace(value, Expr::unit(value.span));
        *value = self.builder().keep(original, statements).get();
    }

    /// Looks up each key, which has been hoisted, in `statements`. Also gives an expression that
    /// reads the place, if all its indices are in temporaries.
    pub(super) fn place(
        &mut self,
        access: Access,
        statements: &mut Vec<Statement>,
    ) -> (Place, Option<Expr>) {
        let (span, mut steps) = (access.span, Vec::new());
        let mut reading = Some(access.root.get());
        for (part, ty) in access.steps {
            let index = match (part, &reading) {
                (Part::Field(index), _) => {
                    steps.push(Step::Field(index));
                    reading = reading.map(|base| base.field(index, ty));
                    continue;
                }
                (Part::Key(key), Some(map)) => {
                    let slot = self.catalog.lang_method(&self.shallow(&map.ty), "slot");
                    let slot = Expr::call(slot, [map.clone().into(), key.into()], Type::I64, span);
                    let values = self.catalog.map_field("values");
                    steps.push(Step::Field(values));
                    reading = reading.map(|map| map.field(values, Type::array(ty.clone())));
                    self.builder().keep(slot, statements).get()
                }
                (Part::Index(index) | Part::Key(index), _) => index,
            };
            let is_kept = matches!(index.kind, ExprKind::Local(_));
            reading = reading
                .filter(|_| is_kept)
                .map(|base| base.index(index.clone(), ty, span));
            steps.push(Step::Index(index));
        }
        (
            Place {
                local: access.root.id,
                steps,
                span,
            },
            reading,
        )
    }
}

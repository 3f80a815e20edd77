//! Narrows what a closure captures to the fields that it uses, and finds those that it changes.
//!
//! A closure that reads only `list.count` must not hold `list.items`, or the next change to those
//! would have to copy them.

use std::collections::BTreeMap;

use trimaran_syntax::Span;

use super::Checker;
use super::scope::Frame;
use crate::build::Variable;
use crate::*;

/// A captured variable, and the fields that lead from it to a part.
type Path = (LocalId, Vec<u32>);

impl Checker<'_> {
    /// Gives each part that `body` uses a local of its own. The results are how the enclosing
    /// function reads those parts, and the locals.
    pub(super) fn narrow_captures(
        &self,
        frame: &mut Frame,
        body: &mut Expr,
        span: Span,
    ) -> (Vec<Expr>, Vec<LocalId>) {
        if frame.captures.is_empty() {
            return (Vec::new(), Vec::new());
        }
        let originals: BTreeMap<_, _> = frame
            .captures
            .iter()
            .map(|&(outer, copy)| (copy, outer))
            .collect();
        let mut uses = BTreeMap::new();
        find_uses(body, &mut |path, is_changed| {
            if originals.contains_key(&path.0) {
                *uses.entry(path).or_default() |= is_changed;
            }
        });

        let (mut reads, mut locals) = (Vec::new(), BTreeMap::new());
        for ((id, fields), is_changed) in outermost(uses) {
            let Local {
                mut name,
                ty,
                span: declared,
                ..
            } = frame.builder.locals[id.0 as usize].clone();
            let mut read = Variable {
                id: originals[&id],
                ty,
                span,
            }
            .get();
            for &field in &fields {
                name = format!("{name}.{}", self.field_name(&read.ty, field));
                let ty = self.field_type(&read.ty, 0, field);
                read = read.field(field, ty);
            }
            let mode = if is_changed {
                Mode::Inout
            } else {
                Mode::Immutable
            };
            let mut local = id;
            if fields.is_empty() {
                frame.builder.locals[id.0 as usize].mode = mode;
            } else {
                local = frame
                    .builder
                    .local(&name, read.ty.clone(), mode, declared)
                    .id;
            }
            reads.push(read);
            locals.insert((id, fields), local);
        }
        if locals.keys().any(|(_, fields)| !fields.is_empty()) {
            redirect(body, &locals);
        }
        // A variable whose parts have taken its place has no value, so a debugger must not show it.
        for (id, _) in locals.keys().filter(|(_, fields)| !fields.is_empty()) {
            frame.builder.locals[id.0 as usize].name.clear();
        }
        (reads, locals.into_values().collect())
    }

    fn field_name(&self, ty: &Type, field: u32) -> String {
        match self.inference.shallow(ty) {
            Type::Adt(id, _) => self.catalog.adt(*id).variants[0].fields[field as usize]
                .name
                .clone(),
            _ => field.to_string(),
        }
    }
}

/// Calls `found` with each longest path in `expr`, and whether it is changed there.
fn find_uses(expr: &Expr, found: &mut impl FnMut(Path, bool)) {
    if let Some(path) = path_of(expr) {
        return found(path, false);
    }
    for place in expr.changed_places() {
        found(path_of_place(place), true);
    }
    expr.for_each_child(&mut |child| find_uses(child, found));
}

/// Merges each path into the shortest one that leads to it, which sorts just before it.
fn outermost(uses: BTreeMap<Path, bool>) -> Vec<(Path, bool)> {
    let mut merged: Vec<(Path, bool)> = Vec::new();
    for (path, is_changed) in uses {
        match merged.last_mut() {
            Some((outer, changed)) if outer.0 == path.0 && path.1.starts_with(&outer.1) => {
                *changed |= is_changed
            }
            _ => merged.push((path, is_changed)),
        }
    }
    merged
}

/// Makes each use of a captured part start at the local of that part.
fn redirect(expr: &mut Expr, locals: &BTreeMap<Path, LocalId>) {
    if let Some(&local) = path_of(expr).and_then(|path| locals.get(&path)) {
        expr.kind = ExprKind::Local(local);
        return;
    }
    for place in expr.changed_places_mut() {
        let path = path_of_place(place);
        if let Some(((id, fields), &local)) = locals.range(..=&path).next_back()
            && *id == path.0
        {
            place.local = local;
            place.steps.drain(..fields.len());
        }
    }
    expr.for_each_child_mut(&mut |child| redirect(child, locals));
}

fn path_of(expr: &Expr) -> Option<Path> {
    match &expr.kind {
        ExprKind::Local(id) => Some((*id, Vec::new())),
        ExprKind::Field(whole, field) => {
            let mut path = path_of(whole)?;
            path.1.push(*field);
            Some(path)
        }
        _ => None,
    }
}

fn path_of_place(place: &Place) -> Path {
    let fields = place.steps.iter().map_while(|step| match step {
        Step::Field(field) => Some(*field),
        _ => None,
    });
    (place.local, fields.collect())
}

//! Lets go of a part as soon as it has been copied, if it is sure to be overwritten unseen.
//!
//! In `let mut row = rows[i]; row.push(x); rows[i] = row;`, the array would still hold the row during
//! the `push`, which would have to copy it. A [`Release`](ExprKind::Release) after the read ends that.

mod target;

use self::target::{Looks, Target};
use crate::build::Builder;
use crate::catalog::{Catalog, Lang};
use crate::*;

/// How many expressions the search from one store may look at, which keeps the time of all linear.
const MAX_SEARCH: usize = 2000;

pub fn release_early(catalog: &Catalog, body: &mut Expr, builder: &mut Builder) {
    if body.holds(&|expr| Target::may_be_stored_by(catalog, expr)) {
        Releaser { catalog, builder }.expr(body);
    }
}

struct Releaser<'a> {
    catalog: &'a Catalog<'a>,
    builder: &'a mut Builder,
}

/// A read of a target, and what lets go of the target after it.
struct Split {
    /// Runs before the read.
    setup: Vec<Statement>,
    release: Expr,
}

impl Releaser<'_> {
    /// Gives the targets that `expr` overwrites before it looks at them.
    fn expr(&mut self, expr: &mut Expr) -> Vec<Target> {
        match &mut expr.kind {
            ExprKind::Block(statements, value) => {
                let statements = statements.iter_mut().map(|statement| match statement {
                    Statement::Let(_, it) => (it, false),
                    Statement::Expr(it) => (it, true),
                });
                let is_unit = value.ty.is_unit();
                let mut steps: Vec<_> = statements.chain([(&mut **value, is_unit)]).collect();
                return self.sequence(&mut steps);
            }
            ExprKind::Match(subject, arms) => {
                self.expr(subject);
                let mut overwritten = Vec::new();
                for arm in arms.iter_mut() {
                    arm.guard
                        .iter_mut()
                        .for_each(|guard| drop(self.expr(guard)));
                    let is_unit = arm.body.ty.is_unit();
                    overwritten.push(self.sequence(&mut [(&mut arm.body, is_unit)]));
                }
                let setup = self.release_in_arms(subject, arms, &overwritten);
                *expr = expr.take().after(setup);
            }
            _ => expr.for_each_child_mut(&mut |child| {
                let is_unit = child.ty.is_unit();
                self.sequence(&mut [(child, is_unit)]);
            }),
        }
        Vec::new()
    }

    /// The same for expressions that run one after another. Each says whether its value is dropped.
    fn sequence(&mut self, steps: &mut [(&mut Expr, bool)]) -> Vec<Target> {
        let mut unseen = Vec::new();
        for index in 0..steps.len() {
            let (earlier, [(step, is_dropped), ..]) = steps.split_at_mut(index) else {
                break;
            };
            let mut targets = self.expr(step);
            if let Some((target, value)) = Target::of_store(self.catalog, step, *is_dropped)
                && self.search(&target, [value].into_iter())
            {
                targets.push(target);
            }
            targets.retain(|target| {
                self.search(target, earlier.iter_mut().rev().map(|(it, _)| &mut **it))
            });
            unseen.extend(targets);
        }
        unseen
    }

    /// Goes back through the steps `before` a store, and releases its target after the last read of it.
    /// Says whether it got through all of them without finding one.
    fn search<'e>(&mut self, target: &Target, before: impl Iterator<Item = &'e mut Expr>) -> bool {
        let mut budget = MAX_SEARCH;
        for step in before {
            match target.looks(self.catalog, &self.builder.locals, step, &mut budget) {
                Looks::Never => {}
                Looks::Once => {
                    self.release_after_read(target, step);
                    return false;
                }
                Looks::Otherwise => return false,
            }
        }
        true
    }

    fn release_after_read(&mut self, target: &Target, expr: &mut Expr) {
        if !target.is_read_by(self.catalog, expr) {
            return expr.for_each_child_mut(&mut |child| self.release_after_read(target, child));
        }
        let Split { mut setup, release } = self.split(expr);
        let copy = self.builder.keep(expr.take(), &mut setup);
        setup.push(Statement::Expr(release));
        *expr = copy.get().after(setup);
    }

    /// Releases what `subject` reads at the start of each arm that overwrites it. Gives what must
    /// then come before the `match`.
    fn release_in_arms(
        &mut self,
        subject: &mut Expr,
        arms: &mut [Arm],
        overwritten: &[Vec<Target>],
    ) -> Vec<Statement> {
        let catalog = self.catalog;
        let changes = |guard: &Expr| guard.holds(&|it| it.changed_places().next().is_some());
        let reads: Vec<_> = overwritten
            .iter()
            .map(|it| it.iter().find(|it| it.is_read_by(catalog, subject)))
            .collect();
        if reads.iter().all(Option::is_none) || arms.iter().flat_map(|arm| &arm.guard).any(changes)
        {
            return Vec::new();
        }
        let Split { setup, release } = self.split(subject);
        for (arm, _) in arms
            .iter_mut()
            .zip(&reads)
            .filter(|(_, read)| read.is_some())
        {
            arm.body = arm
                .body
                .take()
                .after(vec![Statement::Expr(release.clone())]);
        }
        setup
    }

    /// Rewrites a `read` of a map's value so that its slot is known, since a second search for the key
    /// would call the key's `hash` again.
    fn split(&mut self, read: &mut Expr) -> Split {
        let span = read.span;
        let release = |read: &Expr| {
            let place = read.as_place().expect("a target is a place");
            Expr::new(ExprKind::Release(place), Type::unit(), span)
        };
        let mut setup = Vec::new();
        match &mut read.kind {
            // `map[key]`, which is `{ let slot = map.slot(key); map.values[slot] }` by now.
            ExprKind::Block(statements, value) => {
                setup = std::mem::take(statements);
                *read = value.take();
            }
            ExprKind::Call(_, arguments) => {
                let arguments = std::mem::take(arguments);
                let Argument::Value(map) = arguments[0].clone() else {
                    unreachable!("`get` takes its map by value")
                };
                let position = self.catalog.lang_method(&map.ty, "position");
                let held = position.arguments[1].clone();
                let slot = self
                    .builder
                    .keep(Expr::call(position, arguments, Type::I64, span), &mut setup);
                let values = map.field(self.catalog.map_field("values"), Type::array(held.clone()));
                let value = values.index(slot.get(), held, span);
                let is_found = slot
                    .get()
                    .compare(BinaryOp::Ge, Expr::int(0, &Type::I64, span));
                let release =
                    is_found
                        .clone()
                        .choose(release(&value), Expr::unit(span), Type::unit());
                let [some, none] = [(Lang::SOME, vec![value]), (Lang::NONE, Vec::new())].map(
                    |(variant, fields)| Expr::construct(variant, fields, read.ty.clone(), span),
                );
                *read = is_found.choose(some, none, read.ty.clone());
                return Split { setup, release };
            }
            _ => {}
        }
        Split {
            setup,
            release: release(read),
        }
    }
}

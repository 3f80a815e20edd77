//! What a `for` goes over.

use trimaran_syntax::{Diagnostic, Span, ast};

use super::Checker;
use super::ranges::{Counting, moved};
use crate::build::Variable;
use crate::*;

/// `setup; loop { if more { let pattern = item; advance; body } else { break } }`
pub struct Iteration {
    pub setup: Vec<Statement>,
    pub more: Expr,
    pub item: Expr,
    pub advance: Vec<Statement>,
}

/// What comes before the body of a `for`.
pub struct Header {
    pub iteration: Iteration,
    /// These bind the pattern at the start of each turn.
    pub bindings: Vec<Statement>,
    /// The array, if a loop that may leave early has a better way to go over it.
    deferrable: Option<Expr>,
}

impl Checker<'_> {
    pub(super) fn header(&mut self, pattern: &ast::Pattern, source: &ast::Expr) -> Header {
        let (mut copied, mut deferrable) = (None, None);
        let mut iteration = if let Some(counting) = Counting::of(source) {
            self.counting(counting, source.span)
        } else if let Some(items) = enumerated_place(source) {
            return self.enumerate_in_place(pattern, items);
        } else {
            let subject = self.subject(source, None);
            if subject.is_in_place() {
                return self.in_place(pattern, None, subject.setup, subject.value, source.span);
            }
            copied = subject.value.as_place().map(|_| subject.value.clone());
            if self.is_deferrable(&subject.value) {
                deferrable = Some(subject.value.clone());
            }
            self.values(subject.value, source.span)
        };
        let item = iteration.item.take();
        let pattern = self.binding(pattern, &item.ty);
        if let Some(source) = copied {
            self.note_copies(&pattern, &source);
        }
        Header {
            iteration,
            bindings: vec![Statement::Let(pattern, item)],
            deferrable,
        }
    }

    /// Makes the loop with this label compute only the items that its `body` gets to, if it can.
    pub(super) fn defer_items(&mut self, header: &mut Header, body: &Expr, label: Label) {
        if let Some(array) = header.deferrable.take()
            && let Some(iteration) = self.iterate_deferred(array, body, label)
            && let [Statement::Let(_, item)] = &mut header.bindings[..]
        {
            header.iteration = iteration;
            *item = header.iteration.item.take();
        }
    }

    /// `for (index, item) in &items.enumerate()`
    fn enumerate_in_place(&mut self, pattern: &ast::Pattern, items: &ast::Expr) -> Header {
        let (place, mut setup) = (self.infer(items), Vec::new());
        let array = Type::array(self.inference.fresh(items.span));
        self.unify(&array, &place.ty, items.span);
        let place = self.pin(place, &mut setup);
        match self.pair_pattern(pattern, "for (i, item) in &items.enumerate()") {
            Some([index, item]) => self.in_place(item, Some(index), setup, place, items.span),
            None => self.in_place(pattern, None, setup, Expr::error(items.span), items.span),
        }
    }

    /// `for pattern in &place`. Each turn looks at the place, so changing it in the loop is an error.
    fn in_place(
        &mut self,
        pattern: &ast::Pattern,
        index: Option<&ast::Pattern>,
        mut setup: Vec<Statement>,
        value: Expr,
        span: Span,
    ) -> Header {
        let ty = self.known(&value.ty, span);
        let whole = self.alias(
            Expr {
                ty: ty.clone(),
                span,
                ..value
            },
            &mut setup,
        );
        let mut turn = Vec::new();
        let mut iteration =
            match (&ty, self.catalog.as_map(&ty)) {
                (Type::Array(element), _) => self.indices(whole.get().length(element), setup),
                (_, Some(_)) => self.slots(&whole, setup),
                _ => {
                    if ty != Type::ERROR {
                        let error = Diagnostic::new(
                            span,
                            format!("`for` cannot change `{}` in place", self.spell(&ty)),
                        );
                        self.report(error.help(
                            "it can change the elements of an array, or the values of a `Map`",
                        ));
                    }
                    self.indices(Expr::error(span), setup)
                }
            };
        let at = self.builder().keep(iteration.item.take(), &mut turn);
        if let Some(index) = index {
            turn.push(Statement::Let(self.binding(index, &Type::I64), at.get()));
        }
        let (pattern, part) = match (&ty, self.catalog.as_map(&ty)) {
            (Type::Array(element), _) => (
                pattern,
                whole.get().index(at.get(), (**element).clone(), span),
            ),
            (_, Some(_))
                if let Some([key, value]) =
                    self.pair_pattern(pattern, "for (key, value) in &map") =>
            {
                let [keys, values] = self.entry_at(&whole, &at.get());
                turn.push(Statement::Let(self.binding(key, &keys.ty), keys));
                (value, values)
            }
            _ => (pattern, Expr::error(span)),
        };
        let pattern = self.binding(pattern, &part.ty);
        self.make_aliases(&pattern, &mut None);
        turn.push(Statement::Let(pattern, part));
        Header {
            iteration,
            bindings: turn,
            deferrable: None,
        }
    }

    fn values(&mut self, value: Expr, span: Span) -> Iteration {
        let ty = self.known(&value.ty, span);
        match (&ty, self.catalog.as_map(&ty)) {
            (Type::Array(element), _)
                if self.is_chain(&value) || self.named_range(&value).is_some() =>
            {
                self.iterate_chain(value, element)
            }
            (Type::Array(element), _) => self.elements(value, element),
            (_, Some(_)) => self.entries(Expr { ty, ..value }),
            (Type::Adt(id, _), _) if *id == self.catalog.lang.set => {
                // A set's one field is a map from its members to `()`.
                let mut iteration = self.entries(value.field(0, self.field_type(&ty, 0, 0)));
                if let ExprKind::Construct { fields, .. } = &mut iteration.item.kind {
                    iteration.item = fields.swap_remove(0);
                }
                iteration
            }
            _ => self.elements(self.not_iterable(&ty, span), &Type::ERROR),
        }
    }

    fn elements(&mut self, array: Expr, element: &Type) -> Iteration {
        let (span, mut setup) = (array.span, Vec::new());
        let array = self.builder().keep(array, &mut setup);
        let length = self.builder().keep(array.get().length(element), &mut setup);
        let iteration = self.indices(length.get(), setup);
        let operands = [array.get(), iteration.item];
        Iteration {
            item: Expr::intrinsic(Intrinsic::ArrayAt, element, operands, element.clone(), span),
            ..iteration
        }
    }

    /// Goes over `0..length`, which it evaluates for each turn.
    fn indices(&mut self, length: Expr, mut setup: Vec<Statement>) -> Iteration {
        let index = self
            .builder()
            .keep_mutable(Expr::int(0, &Type::I64, length.span), &mut setup);
        Iteration {
            setup,
            more: index.get().compare(BinaryOp::Lt, length),
            item: index.get(),
            advance: vec![index.set(moved(&index, Intrinsic::WrappingAdd, None))],
        }
    }

    fn entries(&mut self, map: Expr) -> Iteration {
        let mut setup = Vec::new();
        let map = self.builder().keep(map, &mut setup);
        let iteration = self.slots(&map, setup);
        let entry = self.entry_at(&map, &iteration.item);
        let ty = Type::Tuple(map.ty.parts().cloned().collect());
        Iteration {
            item: Expr::construct(0, entry, ty, map.span),
            ..iteration
        }
    }

    /// Goes over the slots of a map, in the order of insertion.
    fn slots(&mut self, map: &Variable, mut setup: Vec<Statement>) -> Iteration {
        let (catalog, span) = (self.catalog, map.span);
        let first = Expr::call(
            catalog.lang_method(&map.ty, "first_slot"),
            [map.get().into()],
            Type::I64,
            span,
        );
        let slot = self.builder().keep_mutable(first, &mut setup);
        let arguments = [map.get().into(), slot.get().into()];
        let next = Expr::call(
            catalog.lang_method(&map.ty, "next_slot"),
            arguments,
            Type::I64,
            span,
        );
        Iteration {
            setup,
            more: slot
                .get()
                .compare(BinaryOp::Ge, Expr::int(0, &Type::I64, span)),
            item: slot.get(),
            advance: vec![slot.set(next)],
        }
    }

    /// The key and the value in one slot of a map.
    fn entry_at(&self, map: &Variable, slot: &Expr) -> [Expr; 2] {
        let mut types = map.ty.parts().cloned();
        ["keys", "values"].map(|column| {
            let ty = types.next().unwrap_or(Type::ERROR);
            let column = map
                .get()
                .field(self.catalog.map_field(column), Type::array(ty.clone()));
            column.index(slot.clone(), ty, map.span)
        })
    }

    fn not_iterable(&self, ty: &Type, span: Span) -> Expr {
        let help = match ty {
            Type::Unknown(_) => return Expr::error(span),
            Type::String => "go over its `chars()`, `bytes()` or `lines()`",
            _ => "`for` goes over a range such as `0..n`, an array, a `Map` or a `Set`",
        };
        self.fail(
            Diagnostic::new(span, format!("`for` cannot go over `{}`", self.spell(ty))).help(help),
        )
    }
}

/// The `items` of `&items.enumerate()`.
fn enumerated_place(source: &ast::Expr) -> Option<&ast::Expr> {
    let ast::ExprKind::Inout(inner) = &source.kind else {
        return None;
    };
    match &inner.kind {
        ast::ExprKind::Method(call)
            if call.method.name.is("enumerate") && call.arguments.is_empty() =>
        {
            Some(&call.receiver)
        }
        _ => None,
    }
}

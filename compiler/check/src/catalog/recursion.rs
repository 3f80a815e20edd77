//! Refuses structs and enums that no later phase could lay out.

use rustc_hash::{FxHashMap, FxHashSet};
use trimaran_syntax::Diagnostic;

use super::Catalog;
use crate::limits::{self, MAX_INSTANCES, MAX_VALUE_SIZE};
use crate::{AdtId, Type};

impl Catalog<'_> {
    pub(super) fn types_are_finite(&self) -> bool {
        let mut seen = FxHashSet::default();
        let mut sizes = FxHashMap::default();
        (0..).map(AdtId).zip(&self.adt_generics).all(|(id, generics)| {
            let ty = Type::Adt(id, generics.identity().collect());
            let name = self.names.adt(id).name;
            let (message, help) = if !self.reaches_finitely_many(&ty, &mut seen) {
                (
                    format!("`{name}` holds ever larger types"),
                    "where a generic type holds itself, it must pass its parameters on unchanged",
                )
            } else if self.inline_size(&ty, &mut sizes) > MAX_VALUE_SIZE {
                (
                    format!("a `{name}` holds more than {MAX_VALUE_SIZE} values directly"),
                    "keep some of them in an array",
                )
            } else {
                return true;
            };
            self.errors.report(Diagnostic::new(name.span, message).help(help));
            false
        })
    }

    /// Goes depth first, so that a type that grows meets the limit soon.
    fn reaches_finitely_many(&self, start: &Type, seen: &mut FxHashSet<Type>) -> bool {
        let budget = seen.len() + MAX_INSTANCES;
        let mut pending = vec![start.clone()];
        while let Some(ty) = pending.pop() {
            if limits::is_too_large(&ty) || seen.len() > budget {
                return false;
            }
            match ty {
                Type::Adt(..) if seen.insert(ty.clone()) => {
                    pending.extend(self.all_field_types(&ty))
                }
                Type::Adt(..) => {}
                _ => pending.extend(ty.parts().cloned()),
            }
        }
        true
    }

    /// A type inside itself counts as one, since it is held by a pointer.
    fn inline_size(&self, ty: &Type, sizes: &mut FxHashMap<Type, u64>) -> u64 {
        if !matches!(ty, Type::Adt(..) | Type::Tuple(_)) {
            return 1;
        }
        if let Some(&size) = sizes.get(ty) {
            return size;
        }
        sizes.insert(ty.clone(), 1);
        let variants = (0..self.variant_count(ty)).map(|variant| {
            let fields = self.field_types(ty, variant);
            let fields = fields.iter().map(|field| self.inline_size(field, sizes));
            fields.fold(0, u64::saturating_add)
        });
        let size = variants.fold(1, u64::max);
        sizes.insert(ty.clone(), size);
        size
    }
}

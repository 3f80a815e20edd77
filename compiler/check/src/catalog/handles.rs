//! The types that hold a *handle*: a task, or an end of a channel.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Catalog;
use crate::graph::reachable;
use crate::{AdtId, Type};

impl Catalog<'_> {
    /// Is this a `Task`, a `Sender` or a `Receiver`?
    pub fn is_handle(&self, ty: &Type) -> bool {
        matches!(ty, Type::Adt(id, _) if self.names.path(self.names.adt(*id).module) == "std::task")
    }

    /// Does this type, or a field of it at any depth, name a handle? A closure, a `dyn` and a type
    /// parameter can hold one without naming it.
    pub fn names_handle(&self, ty: &Type) -> bool {
        let holders = self
            .handle_holders
            .get_or_init(|| self.find_handle_holders());
        ty.mentions(&|it| matches!(it, Type::Adt(id, _) if holders.contains(id)))
    }

    fn find_handle_holders(&self) -> FxHashSet<AdtId> {
        let (mut handles, mut held_by) = (Vec::new(), FxHashMap::<_, Vec<_>>::default());
        for (holder, adt) in (0..).map(AdtId).zip(&self.adts) {
            if self.is_handle(&Type::Adt(holder, Default::default())) {
                handles.push(holder);
            }
            let fields = adt.variants.iter().flat_map(|variant| &variant.fields);
            let mut pending: Vec<&Type> = fields.map(|field| &field.ty).collect();
            while let Some(ty) = pending.pop() {
                if let Type::Adt(held, _) = ty {
                    held_by.entry(*held).or_default().push(holder);
                }
                pending.extend(ty.parts());
            }
        }
        reachable(handles, &held_by)
    }
}

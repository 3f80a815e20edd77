//! The small functions that the compiler writes, one for each type or size that needs it.
//!
//! They are part of each module, so an optimiser inlines those on hot paths, and a debug build
//! stays small.

use super::Flattener;
use super::function::plain;
use super::memory::Form;
use crate::TypeId;
use crate::flat::{Author, Exit, Function, Inlining, Scalar, Value, Visibility};

/// The release of a value that holds more counts than this is not inlined. Each count takes
/// several blocks, at every place where such a value dies.
const MAX_INLINED_COUNTS: usize = 2;

/// More than a helper's frame takes on any target.
const HELPER_FRAME_SIZE: u64 = 256;

/// A value is passed to a helper as to any function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Helper {
    Retain(TypeId),
    Release(TypeId),
    /// Releases a deep value that is part of one being destroyed.
    ReleasePart(TypeId),
    /// The runtime's `TriRecount` for an array of this type.
    Recount(TypeId),
    /// Destroys the block of a deep value, and then all that this put off.
    DestroyAll(TypeId),
    /// Releases what a block holds, and frees it.
    Destroy(TypeId),
    /// The same for a closure that captures this record.
    DestroyClosure(TypeId),
    /// Gives a block of this size.
    Allocate(u64),
    /// Takes back a block of this size.
    Free(u64),
}

impl Helper {
    /// The names of its parameters. The first is a pointer, and the others are `i64`s.
    fn parameters(self) -> &'static [&'static str] {
        match self {
            Self::Retain(_) | Self::Release(_) => &["value"],
            Self::ReleasePart(_) => &["value", "budget"],
            Self::Recount(_) => &["array", "from", "to", "change"],
            Self::DestroyAll(_) | Self::Free(_) => &["block"],
            Self::Destroy(_) | Self::DestroyClosure(_) => &["block", "budget"],
            Self::Allocate(_) => &[],
        }
    }
}

impl Flattener<'_> {
    /// Declares a helper, whose body is written once the program's own functions are.
    pub fn helper(&mut self, helper: Helper) -> Value {
        use Helper::*;
        if let Some(&index) = self.helpers.get(&helper) {
            return Value::Function(index);
        }
        let of = |verb: &str, ty: TypeId| format!("{verb}.{}", self.types.spelling(ty));
        let name = match helper {
            Retain(ty) => of("retain", ty),
            Release(ty) => of("release", ty),
            ReleasePart(ty) => of("release_part", ty),
            Recount(ty) => of("recount", ty),
            DestroyAll(ty) => of("destroy_all", ty),
            Destroy(ty) => of("destroy", ty),
            DestroyClosure(ty) => of("destroy_closure", ty),
            Allocate(size) => format!("allocate.{size}"),
            Free(size) => format!("free.{size}"),
        };
        let is_large = match helper {
            DestroyAll(_) | Destroy(_) => true,
            Release(ty) | ReleasePart(ty) => self.counts_in(ty) > MAX_INLINED_COUNTS,
            _ => false,
        };
        let types = [Scalar::Pointer, Scalar::I64, Scalar::I64, Scalar::I64];
        let index = self.add_function(Function {
            name,
            visibility: Visibility::Private,
            author: Author::Compiler,
            parameters: types.map(plain)[..helper.parameters().len()].to_vec(),
            output: matches!(helper, Allocate(_)).then_some(Scalar::Pointer),
            inlining: if is_large {
                Inlining::Never
            } else {
                Inlining::Wanted
            },
            body: None,
        });
        self.helpers.insert(helper, index);
        self.wanted_helpers.push(helper);
        Value::Function(index)
    }

    /// How many counted pointers a value has in all of its variants together, or any number above
    /// [`MAX_INLINED_COUNTS`] if there are more.
    fn counts_in(&self, ty: TypeId) -> usize {
        let (mut pending, mut counts) = (vec![ty], 0);
        while counts <= MAX_INLINED_COUNTS
            && let Some(ty) = pending.pop()
        {
            match self.form(ty) {
                _ if !self.types[ty].counted => {}
                Form::Aggregate => pending.extend(self.types[ty].shape.parts()),
                _ => counts += 1,
            }
        }
        counts
    }

    pub fn define_helper(&mut self, helper: Helper) {
        use Helper::*;
        let index = self.helpers[&helper];
        self.total_frame_size += HELPER_FRAME_SIZE;
        let received = self.begin_body(index);
        for (&value, name) in received.iter().zip(helper.parameters()) {
            self.name(value, name);
        }
        let mut result = None;
        match (helper, &received[..]) {
            (Retain(ty), &[value]) => self.write_retain(ty, value),
            (Release(ty), &[value]) => self.write_release(ty, value, None),
            (ReleasePart(ty), &[value, budget]) => self.write_release(ty, value, Some(budget)),
            (Recount(ty), &[array, from, to, change]) => {
                self.write_recount(ty, array, from, to, change)
            }
            (DestroyAll(ty), &[block]) => self.write_destroy_all(ty, block),
            (Destroy(ty), &[block, budget]) => self.write_destroy(ty, block, budget),
            (DestroyClosure(record), &[closure, budget]) => {
                self.write_destroy_closure(record, closure, budget)
            }
            (Allocate(size), []) => result = Some(self.write_allocate(size)),
            (Free(size), &[block]) => self.write_free(block, size),
            _ => unreachable!("{helper:?} was declared with other parameters"),
        }
        self.end_block(Exit::Return(result));
        self.end_body(index);
    }
}

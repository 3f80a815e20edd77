//! Taking cells and closures from the runtime's free lists, and putting them back.

use super::Flattener;
use super::helpers::Helper;
use crate::BinaryOp;
use crate::flat::{AliasClass, Likelihood, Scalar, Value};

/// The largest block that has a free list.
const MAX_SMALL_BLOCK: u64 = 1024;

impl Flattener<'_> {
    /// A block with a count of one.
    pub fn allocate(&mut self, size: u64) -> Value {
        let helper = self.helper(Helper::Allocate(size));
        self.call(helper, &[], Some(Scalar::Pointer))
            .expect("it has an output")
    }

    pub fn free(&mut self, block: Value, size: u64) {
        let helper = self.helper(Helper::Free(size));
        self.call(helper, &[block], None);
    }

    /// Takes the first block of a free list. The lists stay empty while memory is being checked.
    pub fn write_allocate(&mut self, size: u64) -> Value {
        let ask_runtime = |this: &mut Self| this.runtime_block("allocate", &[Value::i64(size)]);
        let block = match self.free_list(size) {
            None => ask_runtime(self),
            Some(list) => {
                let first = self.load(Scalar::Pointer, list, 0, AliasClass::FreeList);
                let is_empty = self.compare(first, BinaryOp::Eq, Value::NULL);
                let take_first = |this: &mut Self| {
                    let second = this.load(Scalar::Pointer, first, 0, AliasClass::Count);
                    this.store(list, 0, second, AliasClass::FreeList);
                    Some(first)
                };
                let refill = |this: &mut Self| Some(ask_runtime(this));
                self.choose(is_empty, Likelihood::Unlikely, refill, take_first)
                    .expect("both arms have a value")
            }
        };
        self.store(block, 0, Value::i64(1), AliasClass::Count);
        block
    }

    pub fn write_free(&mut self, block: Value, size: u64) {
        let ask_runtime = |this: &mut Self| {
            this.runtime("free", &[block, Value::i64(size)], None);
        };
        let Some(list) = self.free_list(size) else {
            return ask_runtime(self);
        };
        let setting = self.hidden_variable("tri_is_checking", 8, false);
        let setting = self.load(Scalar::I64, setting, 0, AliasClass::Setting);
        let is_checking = self.compare(setting, BinaryOp::Ne, Value::i64(0));
        self.either(is_checking, Likelihood::Unlikely, ask_runtime, |this| {
            let first = this.load(Scalar::Pointer, list, 0, AliasClass::FreeList);
            this.store(block, 0, first, AliasClass::Count);
            this.store(list, 0, block, AliasClass::FreeList);
        });
    }

    /// Sizes are multiples of 8 and so are the slots, so a size is also its list's offset.
    fn free_list(&mut self, size: u64) -> Option<Value> {
        if size > MAX_SMALL_BLOCK {
            return None;
        }
        let lists = self.per_thread_variable("free_lists", MAX_SMALL_BLOCK + 8);
        Some(self.offset(lists, size))
    }
}

//! The texts that a program holds, some of which come from its names.

use std::sync::Arc;

use crate::{ExprKind, Literal, Program};

impl Program {
    /// Every string in its code, sorted. Those that the compiler writes are among them: the names
    /// that a structural `Show` prints, and the messages of contracts.
    pub fn texts(&self) -> Vec<Arc<str>> {
        let mut texts = Vec::new();
        for function in self.functions.iter().flatten() {
            function.body.for_each(&mut |expr| {
                if let ExprKind::Literal(Literal::String(text)) = &expr.kind {
                    texts.push(text.clone());
                }
            });
        }
        texts.sort_unstable();
        texts
    }
}

//! The interface to the C runtime, which `runtime/c/tri.h` declares from the other side.

use super::Flattener;
use super::function::plain;
use crate::flat::*;
use crate::{BinaryOp, GlobalId, Root};

impl Flattener<'_> {
    /// Calls `tri_NAME`.
    pub fn runtime(
        &mut self,
        name: &str,
        arguments: &[Value],
        output: Option<Scalar>,
    ) -> Option<Value> {
        let effect = if name.starts_with("panic") {
            // A message and a backtrace are in the program's memory.
            let reads = name == "panic" || !self.module.is_optimised;
            Effect::Panics { reads }
        } else if name.starts_with("string_") {
            Effect::Reads
        } else if name.starts_with("array_") && output.is_some() {
            Effect::GivesArray
        } else {
            Effect::Unknown
        };
        let function = self.import(
            &format!("tri_{name}"),
            Author::Runtime(effect),
            arguments,
            output,
        );
        self.call(function, arguments, output)
    }

    /// Calls a `tri_NAME` that gives a pointer.
    pub fn runtime_block(&mut self, name: &str, arguments: &[Value]) -> Value {
        self.runtime(name, arguments, Some(Scalar::Pointer))
            .expect("it has an output")
    }

    /// Declares a function of C, from its first call.
    pub fn import(
        &mut self,
        symbol: &str,
        author: Author,
        arguments: &[Value],
        output: Option<Scalar>,
    ) -> Value {
        if let Some(&function) = self.imports.get(symbol) {
            return function;
        }
        let function = Value::Function(self.add_function(Function {
            name: symbol.to_owned(),
            visibility: Visibility::Public,
            author,
            parameters: arguments.iter().map(|it| plain(it.ty())).collect(),
            output,
            inlining: Inlining::Usual,
            body: None,
        }));
        self.imports.insert(symbol.to_owned(), function);
        function
    }

    /// The address of the variable `tri_NAME`, of which each task has its own.
    pub fn per_thread_variable(&mut self, name: &str, size: u64) -> Value {
        self.hidden_variable(&format!("tri_{name}"), size, self.piece.has_tasks)
    }

    pub fn hidden_variable(&mut self, symbol: &str, size: u64, is_per_thread: bool) -> Value {
        if let Some(&variable) = self.imports.get(symbol) {
            return variable;
        }
        let variable = self.add_data(Data {
            name: symbol.to_owned(),
            visibility: Visibility::Hidden,
            is_per_thread,
            contents: Contents::Elsewhere(size),
        });
        self.imports.insert(symbol.to_owned(), variable);
        variable
    }

    /// Calls `tri_panic_FAULT`.
    pub fn fail(&mut self, fault: &str, arguments: &[Value]) {
        self.runtime(&format!("panic_{fault}"), arguments, None);
        self.code.push(Instruction::Unreachable);
    }

    pub fn fail_if(&mut self, condition: Value, fault: &str, arguments: &[Value]) {
        if condition != Value::Bits(Scalar::Bool, 0) {
            // An optimiser treats a way that never returns as cold without being told.
            self.when(condition, Likelihood::Unknown, |this| {
                this.fail(fault, arguments)
            });
        }
    }

    /// Defines what the runtime expects of a program.
    pub fn export_root(&mut self, root: &Root) {
        let entry = &mut self.module.functions[root.entry.index()];
        (entry.name, entry.visibility) = ("tri_main".to_owned(), Visibility::Public);

        let names = root.file_names.iter();
        let names = names.flat_map(|name| name.bytes().chain([0])).collect();
        self.export("tri_file_names", Visibility::Public, Contents::Bytes(names));
        let anchors = Contents::Anchors(root.anchors.clone());
        self.export("tri_anchors", Visibility::Public, anchors);
        self.define_stack_reserve(&root.frames_symbols);
    }

    /// The reserve is twice the size of all frames, because inlining can repeat a function's slots
    /// in the frame of another.
    fn define_stack_reserve(&mut self, frames_symbols: &[String]) {
        let mut total = Value::i64(2 * self.total_frame_size);
        for symbol in frames_symbols {
            let size = self.hidden_variable(symbol, 8, false);
            let size = self.load(Scalar::I64, size, 0, AliasClass::Anything);
            let twice = self.apply(BinaryOp::Add, size, size);
            total = self.apply(BinaryOp::Add, total, twice);
        }
        self.export_function("tri_stack_reserve", Some(total));
    }

    pub fn define_release_constants(&mut self) {
        for (index, global) in self.piece.globals.iter().enumerate() {
            if self.types[global.item].counted {
                let (is_set, value) = self.global(GlobalId::new(index));
                let is_set = self.scalar(is_set);
                self.when(is_set, Likelihood::Unknown, |this| this.release(value));
            }
        }
        self.export_function("tri_release_constants", None);
    }

    /// Makes the code that was just written a function without parameters.
    fn export_function(&mut self, symbol: &str, result: Option<Value>) {
        self.end_block(Exit::Return(result));
        let index = self.add_function(Function {
            name: symbol.to_owned(),
            visibility: Visibility::Public,
            author: Author::Compiler,
            parameters: Vec::new(),
            output: result.map(Value::ty),
            inlining: Inlining::Usual,
            body: None,
        });
        self.end_body(index);
    }

    pub fn export_frame_size(&mut self) {
        let size = Contents::Numbers(Scalar::I64, vec![self.total_frame_size]);
        self.export(&self.piece.frames_symbol, Visibility::Hidden, size);
    }

    fn export(&mut self, symbol: &str, visibility: Visibility, contents: Contents) {
        self.add_data(Data {
            name: symbol.to_owned(),
            visibility,
            is_per_thread: false,
            contents,
        });
    }
}

//! DWARF for lines, functions and variables.

use trimaran_lower::flat::Source;
use trimaran_lower::{Position, Types};

use crate::debug_types::{Describer, Descriptions};
use crate::function::BodyPrinter;
use crate::metadata::{Metadata, Node};
use crate::syntax::quoted;

pub(crate) struct DebugInfo {
    /// The folder that the names of the sources are relative to, in quotes.
    root: String,
    unit: Node,
    types: Descriptions,
}

/// A function that is in a source.
pub(crate) struct Scope {
    pub subprogram: Node,
    /// Each variable of its [`Source`], with the location of its declaration.
    variables: Vec<(Node, Node)>,
}

impl DebugInfo {
    pub fn new(metadata: &mut Metadata, root: &str) -> Self {
        let root = quoted(root);
        let file = metadata.node(&format!("!DIFile(filename: \"tri\", directory: {root})"));
        let unit = metadata.node(&format!(
            "distinct !DICompileUnit(language: DW_LANG_C, file: {file}, producer: \"Trimaran\", \
             emissionKind: FullDebug, splitDebugInlining: false)"
        ));
        let types = Descriptions::default();
        Self { root, unit, types }
    }

    /// Prints the named metadata by which LLVM finds the rest.
    pub fn announce(&self, metadata: &mut Metadata, text: &mut String) {
        let format = metadata.node("!{i32 2, !\"Debug Info Version\", i32 3}");
        let dwarf = metadata.node("!{i32 2, !\"Dwarf Version\", i32 4}");
        put!(text, "\n!llvm.module.flags = !{{{format}, {dwarf}}}");
        put!(text, "!llvm.dbg.cu = !{{{}}}\n", self.unit);
    }

    pub fn begin_scope(
        &mut self,
        metadata: &mut Metadata,
        types: &Types,
        source: &Source,
    ) -> Scope {
        let (file, root) = (quoted(&source.file), &self.root);
        let file = metadata.node(&format!("!DIFile(filename: {file}, directory: {root})"));
        let ty = metadata.node("!DISubroutineType(types: !{null})");
        let (name, line, unit) = (quoted(&source.name), source.position.line, self.unit);
        let subprogram = metadata.reserve();
        let description = format!(
            "distinct !DISubprogram(name: {name}, scope: {file}, file: {file}, line: {line}, \
             type: {ty}, scopeLine: {line}, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition, \
             unit: {unit})"
        );
        metadata.fill(subprogram, description);

        let mut variables = Vec::new();
        for variable in &source.variables {
            let known = &mut self.types;
            let ty = (Describer {
                metadata,
                types,
                known,
            })
            .describe(variable.ty);
            let (name, line) = (quoted(&variable.name), variable.position.line);
            let number = variable.parameter.unwrap_or(0);
            let described = metadata.reserve();
            let description = format!(
                "distinct !DILocalVariable(name: {name}, arg: {number}, scope: {subprogram}, \
                 file: {file}, line: {line}, type: {ty})"
            );
            metadata.fill(described, description);
            variables.push((described, location(metadata, variable.position, subprogram)));
        }
        Scope {
            subprogram,
            variables,
        }
    }
}

impl BodyPrinter<'_, '_> {
    pub fn move_to(&mut self, position: Position) {
        if let Some(scope) = &self.scope {
            self.location = Some(location(
                &mut self.module.metadata,
                position,
                scope.subprogram,
            ));
        }
    }

    /// Says where the variables are that can always be read.
    pub fn declare_variables(&mut self) {
        let (Some(scope), Some(source)) = (&self.scope, &self.body.source) else {
            return;
        };
        for (variable, (node, location)) in source.variables.iter().zip(&scope.variables) {
            if !variable.comes_and_goes {
                let address = self.typed(variable.address);
                put!(
                    self.module.text,
                    "    #dbg_declare({address}, {node}, !DIExpression(), {location})"
                );
            }
        }
    }

    /// Says whether one of the other variables can be read from here on.
    pub fn track_variable(&mut self, index: usize, is_shown: bool) {
        let (Some(scope), Some(source)) = (&self.scope, &self.body.source) else {
            return;
        };
        let (node, location) = scope.variables[index];
        let address = if is_shown {
            self.typed(source.variables[index].address)
        } else {
            "ptr poison".to_owned()
        };
        put!(
            self.module.text,
            "    #dbg_value({address}, {node}, !DIExpression(DW_OP_deref), {location})"
        );
    }
}

fn location(metadata: &mut Metadata, position: Position, scope: Node) -> Node {
    // LLVM has 16 bits for a column, and takes 0 for one that is not known.
    let (line, column) = (position.line, u16::try_from(position.column).unwrap_or(0));
    metadata.node(&format!(
        "!DILocation(line: {line}, column: {column}, scope: {scope})"
    ))
}

//! Leaves out of a cell's module what an earlier cell has compiled.
//!
//! Each function and constant is named by a digest of its text and of all that it leads to. So an
//! equal name means equal behaviour, whichever cell it came from and whatever was replaced since.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use petgraph::algo::tarjan_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};

use crate::ir::{Global, Kind, Part, globals};

const ENTRY: &str = "@tri_main";

#[derive(Default)]
pub struct Linker {
    /// The symbols that the JIT has.
    compiled: HashSet<String>,
    /// How many variables there have been. No two cells share one.
    variables: usize,
}

/// A module of only what is new.
pub struct Linked {
    pub ir: String,
    /// The name of its `tri_main`.
    pub entry: String,
    defined: Vec<String>,
}

/// A cell's module, while it is renamed.
struct Module<'a> {
    globals: Vec<Global<'a>>,
    indices: HashMap<&'a str, usize>,
    /// The new symbol of each global. For a variable of each thread, the call that gives its address.
    names: Vec<String>,
}

impl Linker {
    /// Fails if the cell calls a function that this process does not have.
    pub fn link(&mut self, ir: &str, has_symbol: fn(&str) -> bool) -> Result<Linked, String> {
        let globals = globals(ir);
        let mut module = Module {
            indices: globals.iter().map(|it| it.symbol).zip(0..).collect(),
            names: vec![String::new(); globals.len()],
            globals,
        };
        let mut graph = DiGraph::<(), ()>::new();
        let nodes = Vec::from_iter(module.globals.iter().map(|_| graph.add_node(())));
        for (index, &node) in nodes.iter().enumerate() {
            graph.extend_with_edges(module.named_by(index).map(|named| (node, nodes[named])));
        }
        // Each group comes after all that it leads to.
        for group in tarjan_scc(&graph) {
            let mut group = Vec::from_iter(group.into_iter().map(NodeIndex::index));
            group.sort_unstable();
            self.name(&mut module, &group);
        }

        let entry = module.indices[ENTRY];
        let mut linked = Linked {
            ir: String::new(),
            entry: module.names[entry][1..].to_owned(),
            defined: Vec::new(),
        };
        graph.retain_edges(|graph, edge| {
            let from = graph
                .edge_endpoints(edge)
                .map(|(from, _)| &module.names[from.index()]);
            from.is_some_and(|name| !self.compiled.contains(name))
        });
        let mut written = HashSet::new();
        for index in Dfs::new(&graph, nodes[entry])
            .iter(&graph)
            .map(NodeIndex::index)
        {
            if written.insert(&module.names[index]) {
                self.write(&module, index, has_symbol, &mut linked)?;
            }
        }
        Ok(linked)
    }

    /// Notes that the JIT has taken a module.
    pub fn note(&mut self, linked: Linked) {
        self.compiled.extend(linked.defined);
    }

    /// Names globals that lead to each other, or a single one.
    fn name(&mut self, module: &mut Module, group: &[usize]) {
        let first = &module.globals[group[0]];
        module.names[group[0]] = match first.kind {
            Kind::Function | Kind::Constant => return module.name_by_digest(group),
            Kind::Declared {
                is_per_thread: true,
            } => format!("{}_address()", first.symbol),
            Kind::Declared { .. } => first.symbol.to_owned(),
            Kind::Variable {
                is_per_thread,
                size,
            } => {
                self.variables += 1;
                if is_per_thread {
                    format!("@tri_cell_local(i64 {}, i64 {size})", self.variables)
                } else {
                    format!("@tri.variable.{}", self.variables)
                }
            }
        };
    }

    fn write(
        &self,
        module: &Module,
        index: usize,
        has_symbol: fn(&str) -> bool,
        linked: &mut Linked,
    ) -> Result<(), String> {
        let (global, name) = (&module.globals[index], &module.names[index]);
        let is_known = self.compiled.contains(name);
        let text = match global.kind {
            Kind::Declared {
                is_per_thread: true,
            } => format!("declare ptr {name}\n"),
            Kind::Variable {
                is_per_thread: true,
                ..
            } => {
                let declaration = "declare ptr @tri_cell_local(i64, i64)\n";
                if linked.ir.contains(declaration) {
                    String::new()
                } else {
                    declaration.to_owned()
                }
            }
            Kind::Declared { .. } => {
                let symbol = name[1..].trim_matches('"');
                if !symbol.starts_with("llvm.") && !has_symbol(symbol) {
                    return Err(format!(
                        "there is no C function `{symbol}` in the C library"
                    ));
                }
                module.text_of(index, is_known)
            }
            Kind::Constant | Kind::Variable { .. } if is_known => {
                format!("{name} = external global i8, align 8\n")
            }
            Kind::Function if is_known => module.text_of(index, is_known),
            Kind::Function | Kind::Constant | Kind::Variable { .. } => {
                linked.defined.push(name.clone());
                module.text_of(index, is_known)
            }
        };
        linked.ir += &text;
        Ok(())
    }
}

impl Module<'_> {
    fn named_by(&self, index: usize) -> impl Iterator<Item = usize> {
        let symbols = self.globals[index].parts.iter().filter_map(Part::symbol);
        symbols.map(|symbol| self.indices[symbol])
    }

    fn name_by_digest(&mut self, group: &[usize]) {
        for (position, &index) in group.iter().enumerate() {
            self.names[index] = format!("@{position}");
        }
        let mut text = String::new();
        for part in group.iter().flat_map(|&index| &self.globals[index].parts) {
            text += match part {
                Part::Text(text) => text,
                Part::Symbol(symbol) => &self.names[self.indices[symbol]],
                Part::LineEnd => "\n",
            };
        }
        let digest = blake3::hash(text.as_bytes()).to_hex();
        for (position, &index) in group.iter().enumerate() {
            self.names[index] = format!("@tri.{}.{position}", &digest[..32]);
        }
    }

    /// The global under the new names, visible to later cells. Of a function that `is_known`, only
    /// its declaration.
    fn text_of(&self, index: usize, is_known: bool) -> String {
        let parts = &self.globals[index].parts;
        let first_line = parts.iter().position(|it| matches!(it, Part::LineEnd));
        let (heading, body) = parts.split_at(first_line.unwrap_or(parts.len()));
        let mut text = String::new();
        let mut per_thread = Vec::new();
        self.print(heading, &mut text, &mut per_thread);
        let start = text.find(['(', '[', '<']).unwrap_or(text.len());
        let words = text[..start]
            .replace(" internal ", " ")
            .replace(" private ", " ");
        text.replace_range(..start, &words.replace(" hidden ", " "));
        if is_known {
            return text
                .replacen("define", "declare", 1)
                .trim_end_matches('{')
                .to_owned()
                + "\n";
        }
        let mut code = String::new();
        self.print(body, &mut code, &mut per_thread);
        // The first line of a body is the label of its first block.
        let after_label = code.find(":\n").map_or(0, |at| at + 2);
        text += &code[..after_label];
        for (number, &variable) in per_thread.iter().enumerate() {
            let _ = writeln!(
                text,
                "  %thread.{number} = call ptr {}",
                self.names[variable]
            );
        }
        text + &code[after_label..]
    }

    /// A variable of each thread becomes a register, and is added to `per_thread`.
    fn print(&self, parts: &[Part], text: &mut String, per_thread: &mut Vec<usize>) {
        for part in parts {
            let index = match part {
                Part::Text(plain) => {
                    *text += plain;
                    continue;
                }
                Part::LineEnd => {
                    text.push('\n');
                    continue;
                }
                Part::Symbol(symbol) => self.indices[symbol],
            };
            if let Kind::Variable {
                is_per_thread: true,
                ..
            }
            | Kind::Declared {
                is_per_thread: true,
            } = self.globals[index].kind
            {
                if !per_thread.contains(&index) {
                    per_thread.push(index);
                }
                let number = per_thread.iter().position(|&it| it == index);
                let _ = write!(text, "%thread.{}", number.unwrap_or_default());
            } else {
                *text += &self.names[index];
            }
        }
    }
}

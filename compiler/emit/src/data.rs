//! Variables and constants.

use trimaran_lower::flat::{Contents, Scalar, Visibility};

use crate::Printer;
use crate::syntax::{constant, quoted, type_of};

/// Where a pointer has only 4 bytes, these fill the rest of an array's header.
const HEADER_PADDING: usize = 4;

impl Printer<'_> {
    pub fn data(&mut self, index: usize) {
        let (data, symbol) = (&self.module.data[index], &self.symbols.data[index]);
        let is_defined = !matches!(data.contents, Contents::Elsewhere(_));
        let is_variable = matches!(data.contents, Contents::Elsewhere(_) | Contents::Zeros(_));
        let linkage = match (data.visibility, is_defined) {
            (Visibility::Private, _) => "private ",
            (Visibility::Hidden, true) => "hidden ",
            (Visibility::Hidden, false) => "external hidden ",
            (Visibility::Public, true) => "",
            (Visibility::Public, false) => "external ",
        };
        let kind = if data.is_per_thread {
            "thread_local(localexec) global"
        } else if is_variable {
            "global"
        } else {
            "unnamed_addr constant"
        };
        let value = self.typed_contents(&data.contents, symbol);
        put!(self.text, "{symbol} = {linkage}{kind} {value}, align 8");
    }

    fn typed_contents(&self, contents: &Contents, own_symbol: &str) -> String {
        match contents {
            Contents::Elsewhere(size) => format!("[{size} x i8]"),
            Contents::Zeros(size) => format!("[{size} x i8] zeroinitializer"),
            Contents::Bytes(bytes) => format!("[{} x i8] c{}", bytes.len(), quoted(bytes)),
            Contents::Numbers(ty, numbers) => list(*ty, numbers),
            Contents::Anchors(anchors) => {
                let words = (anchors.iter())
                    .flat_map(|it| [it.id.into(), it.file.into(), it.line, it.column]);
                list(Scalar::I64, &words.map(|it| it as u64).collect::<Vec<_>>())
            }
            Contents::ByteArray(bytes) => {
                let mut padded = bytes.clone();
                padded.resize((bytes.len() + 1).max(HEADER_PADDING), 0);
                let header = "<{ i64, i64, i64, ptr }>";
                let after_header = format!("getelementptr ({header}, ptr {own_symbol}, i32 1)");
                array(bytes.len() as u64, &after_header, &padded)
            }
            Contents::Array { length, elements } => array(
                *length,
                self.symbols.of_address(*elements),
                &[0; HEADER_PADDING],
            ),
            Contents::Closure(code) => {
                let code = self.symbols.of_address(*code);
                format!("<{{ i64, ptr }}> <{{ i64 0, ptr {code} }}>")
            }
        }
    }
}

fn list(ty: Scalar, numbers: &[u64]) -> String {
    let name = type_of(ty);
    let typed = |&bits: &u64| format!("{name} {}", constant(ty, bits));
    let numbers: Vec<String> = numbers.iter().map(typed).collect();
    format!("[{} x {name}] [{}]", numbers.len(), numbers.join(", "))
}

/// The header of an array, and the bytes that follow it.
fn array(length: u64, elements: &str, rest: &[u8]) -> String {
    let (rest_type, rest) = (format!("[{} x i8]", rest.len()), quoted(rest));
    format!(
        "<{{ i64, i64, i64, ptr, {rest_type} }}> \
         <{{ i64 0, i64 {length}, i64 {length}, ptr {elements}, {rest_type} c{rest} }}>"
    )
}

//! The server's tests, in one binary. One through Neovim is among the end-to-end tests.

mod client;
mod completion;
mod diagnostics;
mod grammars;
mod navigation;
mod properties;
mod rename;

/// A workspace of two packages. The library has CRLF, and the program has characters whose
/// lengths in UTF-8 and UTF-16 differ.
const WORKSPACE: [(&str, &str); 5] = [
    ("tri.toml", "[workspace]\nmembers = [\"app\", \"shapes\"]\n"),
    ("shapes/tri.toml", "[package]\nname = \"shapes\"\n"),
    (
        "shapes/lib.tri",
        "/// A square.\r\n/// It has four sides.\r\n#[derive(Eq)]\r\npub struct Square { pub side: i64, tag: u8 }\r\n\
         pub fn square(side: i64) -> Square { Square { side, tag: 0 } }\r\n\
         impl Square { pub fn area(self) -> i64 { self.side * self.side } }\r\n",
    ),
    (
        "app/tri.toml",
        "[package]\nname = \"app\"\n[dependencies]\nshapes = { path = \"../shapes\" }\n",
    ),
    (
        "app/main.tri",
        "use shapes::{Square, square};\nfn main() {\n    let é: Square = square(2);\n    println(\"😀 {é.side} {é.area()}\");\n}\n",
    ),
];

//! The script with which gdb shows Tri's values.

/// C that puts the script into the section where gdb looks for one. Stripping removes it.
///
/// It is not in the IR, since that has no way to name a section for ELF alone.
pub fn gdb_script_as_c() -> String {
    let mut c = String::from("#ifdef __ELF__\n__asm__(\n");
    let mut directive = |text: &str| put!(c, "    \"{}\\n\"", escaped(text));
    directive(".pushsection .debug_gdb_scripts, \"MS\", %progbits, 1");
    // The kind of the entry is Python's own text, whose first line is a name.
    directive(".byte 4");
    for line in ["tri-printers"]
        .into_iter()
        .chain(include_str!("printers.py").lines())
    {
        directive(&format!(".ascii \"{}\\n\"", escaped(line)));
    }
    directive(".byte 0");
    directive(".popsection");
    c + ");\n#endif\n"
}

/// For a string of C or of the assembler.
fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"")
}

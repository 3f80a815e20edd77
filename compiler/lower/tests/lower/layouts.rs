use trimaran_lower::Shape;

use crate::lowered;

/// The size of the type `T`, and those of its cells.
fn sizes(declarations: &str) -> (u64, Vec<u64>) {
    let program = lowered(&format!(
        "{declarations} fn main() {{ let all: [T] = []; }}"
    ));
    let main = crate::function(&program, "main");
    let ty = &program.types[program.types.element(main.locals[0].ty)];
    let cells = match &ty.shape {
        Shape::Enum(shape) => shape
            .variants
            .iter()
            .filter_map(|it| it.cell_size)
            .collect(),
        _ => Vec::new(),
    };
    (ty.size, cells)
}

#[test]
fn fields_are_packed() {
    assert_eq!(
        sizes("struct T { a: bool, b: f64, c: i32, d: u8 }"),
        (16, vec![])
    );
    assert_eq!(sizes("enum T { A, B }"), (1, vec![]));
    assert_eq!(sizes("enum T { A(i32), B(String, u8) }"), (16, vec![]));
}

#[test]
fn only_an_enum_that_holds_itself_in_place_is_boxed() {
    assert_eq!(sizes("enum T { Leaf, Node(T, T) }"), (8, vec![24]));
    assert_eq!(sizes("enum T { Digit(u8), Sum(T, T) }"), (8, vec![16, 32]));
    assert_eq!(sizes("enum T { Null, List([T]) }"), (16, vec![]));
    assert_eq!(
        sizes("struct T { value: i64, next: Option<T> }"),
        (16, vec![])
    );
}

//! What a module offers and needs.

use super::*;

#[test]
fn each_needed_symbol_comes_with_its_users() {
    let text = "
        @offered = global i32 0
        @outside = external global [2 x i32]
        @table = internal constant [2 x ptr] [ptr @listed, ptr @table]
        declare void @called()
        declare void @listed()
        declare void @unused()
        define internal ptr @helper() {
          call void @called()
          call void @llvm.donothing()
          ret ptr getelementptr (i32, ptr @outside, i64 1)
        }
        define ptr @main() {
          call void @called()
          call void @called()
          ret ptr @table
        }";
    let symbols = Llvm::new().symbols(ir(text)).unwrap();
    assert_eq!(symbols.defined, ["main", "offered"]);
    let needed = symbols.needed.iter();
    let needed = needed.map(|(name, users)| format!("{name}: {}", users.join(" ")));
    assert_eq!(
        needed.collect::<Vec<_>>(),
        ["called: helper main", "listed: main", "outside: helper"]
    );
}

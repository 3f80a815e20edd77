//! Contracts of generic functions.

use crate::check;

#[test]
fn an_integer_parameter_is_proved_for_each_integer_type() {
    check(
        "trait Number: Integer {}
        impl Number for i64 {}
        fn middle<T: Integer>(a: T, b: T) -> T requires 0 <= a && a <= b // => proved
            ensures a <= result && result <= b { a + (b - a) / 2 }
        fn negative<T>(n: T) -> T where T: Integer requires n < 0 ensures result <= 0 { n + 1 } // => proved
        fn never<T: Integer>(n: T) requires n < n {} // => unsatisfiable
        fn narrow<T: Integer>(n: T) -> T requires n == 100 { n + n } // => let n: i8 = 100; narrow(n);
        fn width<T: Integer>(n: T) ensures T::BITS != 16 || n == 0 {} // => let n: i16 = 1; width(n);
        fn pair<A: Integer, B: Integer>(a: A, b: B) requires a == 0 && b == 0 // => let a: i64 = 0; let b: u8 = 0; pair(a, b);
            ensures B::BITS != 8 || B::MIN < 0 {}
        fn some<T: Number>(n: T) -> T ensures result == n { n } // => tested",
    );
}

#[test]
fn another_parameter_is_proved_for_any_type() {
    check(
        "struct Ring<T> { items: [T], head: u8, size: u8 }
        impl<T> Ring<T> {
            fn after(self, at: u8) -> u8 { (at + 1) % self.size }
            fn turn(inout self) requires self.head < self.size ensures self.head < self.size { // => proved
                self.head = self.after(self.head);
            }
        }
        fn either<T>(a: Option<T>, b: T) -> Option<T> ensures result.is_some() { a.or(Some(b)) } // => proved
        fn lose<T>(a: Option<T>) -> Option<T> ensures result.is_some() { a } // => let a: Option<i64> = None; lose(a);",
    );
}

/// Each of these holds for `i64`, which stands in for `T`, and not for every type.
#[test]
fn nothing_is_proved_from_the_type_that_stands_in() {
    check(
        "trait Size { fn size(self) -> i64 { 1 } const BYTES: i64; }
        impl Size for i64 { const BYTES: i64 = 8; }
        fn size_of<T: Size>(value: T) -> i64 { value.size() }
        fn same<T: Eq>(a: T) -> bool ensures result { a == a } // => tested
        fn inside<T: Eq>(a: Option<T>) -> bool ensures result { a == a } // => tested
        fn by_default<T: Size>(a: T) -> i64 ensures result == 1 { size_of(a) } // => tested
        fn constant<T: Size>(_a: T) -> i64 ensures result == 8 { T::BYTES } // => tested
        fn erased<T: Show>(a: T) ensures true { let _: dyn Show = a; } // => tested",
    );
}

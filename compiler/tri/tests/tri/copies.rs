//! The changes that have to copy can be pointed at, and the others are not.

use crate::run::check;

/// The text at each place where `body` copies.
#[track_caller]
fn copies(body: &str) -> Vec<String> {
    let source = format!(
        "struct Node {{ items: [i64], n: i64 }}
        fn longer(mut items: [i64]) -> [i64] {{ items.push(0); items }}
        fn f(inout nodes: [Node], inout map: Map<i64, [i64]>, mut items: [i64]) {{ {body} }}"
    );
    let checked = check(&source).unwrap();
    let program = checked.program();
    let copies = program.copies().into_iter();
    copies
        .map(|it| program.sources.text(it.span).to_owned())
        .collect()
}

#[test]
fn a_change_copies_while_another_variable_needs_the_old_value() {
    for (body, place) in [
        (
            "let node = nodes[0]; nodes[0].items.push(1); nodes[0].n = node.n;",
            "nodes[0].items",
        ),
        (
            "let mut copy = items; copy[0] = 1; print(copy); print(items);",
            "copy[0]",
        ),
        (
            "for _ in 0..9 { let mut copy = items; copy.push(1); print(copy); }",
            "copy",
        ),
        ("for n in items { items.push(n); } print(items);", "items"),
        (
            "let mut found = map.get(1).unwrap(); found.push(1); print(found);",
            "found",
        ),
        (
            "let more = longer(items); print(more); print(items);",
            "items",
        ),
    ] {
        assert_eq!(copies(body), [place], "{body}");
    }
}

#[test]
fn a_map_whose_items_may_go_unused_is_pointed_at() {
    for body in [
        "items.map(|n| n * n).rev().first();",
        "items.map(|n| n * n)[0];",
        "(0..9).map(|n| n * n).filter(|n| n > 9).take(2);",
        "for n in items.map(|n| n * n).enumerate() { if n.1 > 9 { break; } }",
    ] {
        assert_eq!(copies(body), ["map(|n| n * n)"], "{body}");
    }
    // A closure that waited would hold the map, and so make the `insert` copy it.
    let body = "for n in items.filter(|n| !map.contains_key(n)) { map.insert(n, []); return; }";
    assert_eq!(copies(body), ["filter(|n| !map.contains_key(n))"]);

    for body in [
        "items.map(|n| n * n).sum();",
        "for n in items.map(|n| n * n) { for _ in 0..n { break; } }",
        "for n in items.filter(|n| n > 9) { map.insert(n, []); return; }",
    ] {
        assert_eq!(copies(body), [""; 0], "{body}");
    }
}

#[test]
fn a_change_of_what_nothing_shares_is_not_blamed() {
    for body in [
        "let n = nodes[0].n; nodes[0].items.push(1); nodes[0].n = n;",
        "let node = nodes[0]; print(node); nodes[0].items.push(1);",
        "let node = nodes[0]; nodes[0].n = 1; print(node);",
        "let mut node = nodes[0]; node.items.push(1); nodes[0] = node;",
        "let mut found = map.get(1).unwrap_or([]); found.push(1); map.insert(1, found);",
        "for _ in 0..9 { items = longer(items); } print(items);",
        "nodes[0].items = longer(nodes[0].items);",
        "for node in &nodes { node.items.push(1); }",
    ] {
        assert_eq!(copies(body), [""; 0], "{body}");
    }
}

struct Node(Tree, Tree);

type Tree = Option<Box<Node>>;

fn build(depth: i64) -> Tree {
    Some(Box::new(if depth == 0 {
        Node(None, None)
    } else {
        Node(build(depth - 1), build(depth - 1))
    }))
}

fn size(tree: &Tree) -> i64 {
    tree.as_ref()
        .map_or(0, |node| 1 + size(&node.0) + size(&node.1))
}

fn main() {
    let most = std::env::args().nth(1).unwrap().parse().unwrap();
    let lasting = build(most);
    for depth in (4..=most).step_by(4) {
        let trees = 1_i64 << (most - depth + 4);
        let nodes: i64 = (0..trees).map(|_| size(&build(depth))).sum();
        println!("{trees} trees of depth {depth}: {nodes}");
    }
    println!("{}", size(&lasting));
}

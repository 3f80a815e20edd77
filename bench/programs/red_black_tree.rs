struct Node {
    is_red: bool,
    key: i64,
    left: Tree,
    right: Tree,
}

type Tree = Option<Box<Node>>;

fn red(tree: &Tree) -> Option<&Node> {
    tree.as_deref().filter(|node| node.is_red)
}

fn rotate_right(mut node: Box<Node>) -> Box<Node> {
    let mut top = node.left.take().unwrap();
    node.left = top.right.take();
    top.right = Some(node);
    top
}

fn rotate_left(mut node: Box<Node>) -> Box<Node> {
    let mut top = node.right.take().unwrap();
    node.right = top.left.take();
    top.left = Some(node);
    top
}

fn balance(mut node: Box<Node>) -> Box<Node> {
    if node.is_red {
        return node;
    }
    let (left, right) = (red(&node.left), red(&node.right));
    if left.and_then(|it| red(&it.left)).is_some() {
        node = rotate_right(node);
    } else if left.and_then(|it| red(&it.right)).is_some() {
        node.left = node.left.take().map(rotate_left);
        node = rotate_right(node);
    } else if right.and_then(|it| red(&it.left)).is_some() {
        node.right = node.right.take().map(rotate_right);
        node = rotate_left(node);
    } else if right.and_then(|it| red(&it.right)).is_some() {
        node = rotate_left(node);
    } else {
        return node;
    }
    node.is_red = true;
    node.left.as_mut().unwrap().is_red = false;
    node.right.as_mut().unwrap().is_red = false;
    node
}

fn insert_below(tree: Tree, key: i64) -> Box<Node> {
    let Some(mut node) = tree else {
        return Box::new(Node {
            is_red: true,
            key,
            left: None,
            right: None,
        });
    };
    if key < node.key {
        node.left = Some(insert_below(node.left.take(), key));
    } else if key > node.key {
        node.right = Some(insert_below(node.right.take(), key));
    }
    balance(node)
}

fn total_depth(tree: &Tree, depth: i64) -> i64 {
    let Some(node) = tree else { return 0 };
    depth + total_depth(&node.left, depth + 1) + total_depth(&node.right, depth + 1)
}

fn main() {
    let count: u64 = std::env::args().nth(1).unwrap().parse().unwrap();
    let mut random = 1;
    for _ in 0..20 {
        let mut tree = None;
        for _ in 0..count {
            random = random * 48271 % 2147483647;
            let mut root = insert_below(tree, random);
            root.is_red = false;
            tree = Some(root);
        }
        println!("{}", total_depth(&tree, 1));
    }
}

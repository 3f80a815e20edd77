//! Sorting and the other methods of arrays, and the queues built on them.

use std::collections::VecDeque;

use proptest::collection::vec;

use crate::harness::{agree, samples};

#[test]
fn sorting_is_stable() {
    let body = r#"
        let mut pairs = ints(word[0]).enumerate();
        pairs.sort_by_key(|pair| pair.1);
        "{pairs} {ints(word[0]).sorted().is_sorted()}"
    "#;
    agree(body, &samples(60, vec(-9..9i64, 0..150)), |items| {
        let mut pairs: Vec<_> = items.iter().enumerate().collect();
        pairs.sort_by_key(|pair| pair.1);
        shown![pairs, true]
    });
}

#[test]
fn an_inconsistent_order_loses_nothing() {
    let body = r#"
        let mut items = ints(word[0]);
        items.sort_by(|a, b| ((a * 7 + b) % 3).cmp(1));
        "{items.sorted()}"
    "#;
    agree(body, &samples(20, vec(0..99i64, 0..80)), |items| {
        let mut sorted = items.clone();
        sorted.sort();
        shown![sorted]
    });
}

#[test]
fn methods_agree() {
    let body = r#"
        let (v, n) = (ints(word[0]), int(word[1]));
        let (mut unique, mut odd, mut resized) = (v, v, v);
        unique.dedup();
        odd.retain(|x| x % 2 == 1);
        resized.resize(n, 9);
        "{[unique, odd, resized, v.rev(), v.take(n), v.skip(n), v.step_by(n)]} \
         {v.chunks(n)} {v.windows(n)} {v.index_of(n)} {v.ends_with([n])} {v.cmp(unique)} \
         {[v.min(), v.max(), v.min_by_key(|x| x / 2), v.max_by_key(|x| x / 2)]} {v.sum()} \
         {unique.sorted().binary_search(n).unwrap_or_else(|at| -at - 1)}"
    "#;
    let inputs = samples(200, (vec(0..5i64, 0..9), 1..5i64));
    agree(body, &inputs, |(v, n)| {
        let count = *n as usize;
        let (mut unique, mut odd, mut resized) = (v.clone(), v.clone(), v.clone());
        unique.dedup();
        odd.retain(|x| x % 2 == 1);
        resized.resize(count, 9);
        let items = || v.iter().copied();
        let half = |x: &i64| x / 2;
        let smaller = unique.iter().filter(|&x| x < n).count() as i64;
        shown![
            [
                unique.clone(),
                odd,
                resized,
                items().rev().collect(),
                items().take(count).collect(),
                items().skip(count).collect(),
                items().step_by(count).collect(),
            ],
            v.chunks(count).collect::<Vec<_>>(),
            v.windows(count).collect::<Vec<_>>(),
            items().position(|x| x == *n),
            v.ends_with(&[*n]),
            v.cmp(&unique),
            [
                items().min(),
                items().max(),
                items().min_by_key(half),
                items().max_by_key(half)
            ],
            items().sum::<i64>(),
            if v.contains(n) { smaller } else { -smaller - 1 },
        ]
    });
}

#[test]
fn a_deque_agrees() {
    let body = r#"
        let mut queue = collections::Deque::new();
        let mut seen = [];
        for n in ints(word[0]) {
            match n % 5 {
                0 => queue.push_front(n),
                1 | 2 => queue.push_back(n),
                3 => seen.push(queue.pop_front()),
                _ => seen.push(queue.pop_back()),
            }
            seen.push(queue.get(n % 7));
        }
        "{queue} {seen}"
    "#;
    agree(body, &samples(40, vec(0..999i64, 0..80)), |steps| {
        let mut queue = VecDeque::new();
        let mut seen = Vec::new();
        for &n in steps {
            match n % 5 {
                0 => queue.push_front(n),
                1 | 2 => queue.push_back(n),
                3 => seen.push(queue.pop_front()),
                _ => seen.push(queue.pop_back()),
            }
            seen.push(queue.get(n as usize % 7).copied());
        }
        shown![queue, seen]
    });
}

#[test]
fn a_heap_gives_the_smallest_first() {
    let body = r#"
        let mut heap = collections::MinHeap::new();
        let mut popped = [];
        for n in ints(word[0]) {
            if n < 0 { popped.push(heap.pop()); } else { heap.push(n); }
        }
        "{popped} {heap.peek()}"
    "#;
    agree(body, &samples(40, vec(-30..60i64, 0..80)), |steps| {
        let mut descending = Vec::new();
        let mut popped = Vec::new();
        for &n in steps {
            if n < 0 {
                popped.push(descending.pop());
            } else {
                descending.push(n);
                descending.sort_by(|a, b| b.cmp(a));
            }
        }
        shown![popped, descending.last()]
    });
}

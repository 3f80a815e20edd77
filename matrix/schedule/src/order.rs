//! Decides which of a project's tests may start: after those that they wait for, and never beside
//! one that has the same lock.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};

use trimaran_config::Error;
use trimaran_engine::{Engine, PlannedCell};
use trimaran_model::wording::list;

/// What a case asks of the others, in any of its cells.
#[derive(Default)]
struct Node {
    /// The lowest starts first.
    rank: (Reverse<i64>, usize),
    locks: BTreeSet<(String, String)>,
    is_serial: bool,
    /// How many cases it still waits for.
    waits_for: usize,
    followers: Vec<usize>,
}

/// The cases that are yet to start or to finish. Each is known by its place in the list.
pub(crate) struct Order {
    nodes: Vec<Node>,
    ready: BTreeSet<((Reverse<i64>, usize), usize)>,
    running: HashSet<usize>,
}

impl Order {
    /// It is an error if tests wait for each other.
    pub fn new(engine: &Engine, cases: &[&[PlannedCell]]) -> Result<Order, Error> {
        let mut places: HashMap<(&str, &str), Vec<usize>> = HashMap::new();
        for (place, cells) in cases.iter().enumerate() {
            places.entry(cells[0].case.id()).or_default().push(place);
        }
        let mut nodes: Vec<Node> = cases.iter().map(|_| Node::default()).collect();
        for (place, cells) in cases.iter().enumerate() {
            let mut before = BTreeSet::new();
            let (node, suite) = (&mut nodes[place], &cells[0].case.suite);
            node.is_serial = cells.iter().any(|cell| cell.setup.serial);
            for listed in cells.iter().filter_map(|cell| engine.project_test(cell)) {
                let test = listed.test();
                node.rank = (Reverse(test.order.priority), listed.place);
                node.locks.extend(
                    test.order
                        .locks
                        .iter()
                        .map(|it| (suite.clone(), it.clone())),
                );
                for other in listed.project.tests.before(test) {
                    before.extend(
                        places
                            .get(&(suite, &other.name))
                            .into_iter()
                            .flatten()
                            .copied(),
                    );
                }
            }
            node.waits_for = before.len();
            for other in before {
                nodes[other].followers.push(place);
            }
        }
        let stuck = stuck(&nodes);
        if !stuck.is_empty() {
            let names = list(stuck.iter().map(|&place| &cases[place][0].case.name), 6);
            return Err(Error::new(format!(
                "the project's tests wait for each other, so these can never start: {names}"
            )));
        }
        let free = nodes.iter().enumerate().filter(|(_, it)| it.waits_for == 0);
        Ok(Order {
            ready: free.map(|(place, node)| (node.rank, place)).collect(),
            running: HashSet::new(),
            nodes,
        })
    }

    /// Whether a case waits for another, or another for it.
    pub fn is_tied(&self, place: usize) -> bool {
        let node = &self.nodes[place];
        node.waits_for > 0 || !node.followers.is_empty()
    }

    /// Takes a case that may start now.
    pub fn start(&mut self) -> Option<usize> {
        let fits = |node: &Node| {
            let mut running = self.running.iter().map(|&place| &self.nodes[place]);
            running.all(|it| !it.is_serial && !node.is_serial && it.locks.is_disjoint(&node.locks))
        };
        // Nothing overtakes a serial test, so it waits only for those that have started.
        let is_next = |node: &Node| node.is_serial || fits(node);
        let next = *self
            .ready
            .iter()
            .find(|(_, place)| is_next(&self.nodes[*place]))?;
        if !fits(&self.nodes[next.1]) {
            return None;
        }
        self.ready.remove(&next);
        self.running.insert(next.1);
        Some(next.1)
    }

    /// Notes that a case is over.
    pub fn finish(&mut self, place: usize) {
        self.running.remove(&place);
        for follower in std::mem::take(&mut self.nodes[place].followers) {
            let node = &mut self.nodes[follower];
            node.waits_for -= 1;
            if node.waits_for == 0 {
                self.ready.insert((node.rank, follower));
            }
        }
    }

    /// Whether all cases have finished.
    pub fn is_over(&self) -> bool {
        self.ready.is_empty() && self.running.is_empty()
    }
}

/// The cases in a cycle, or behind one.
fn stuck(nodes: &[Node]) -> Vec<usize> {
    let mut waits: Vec<usize> = nodes.iter().map(|node| node.waits_for).collect();
    let mut free: Vec<usize> = (0..nodes.len())
        .filter(|&place| waits[place] == 0)
        .collect();
    while let Some(place) = free.pop() {
        for &follower in &nodes[place].followers {
            waits[follower] -= 1;
            if waits[follower] == 0 {
                free.push(follower);
            }
        }
    }
    (0..nodes.len()).filter(|&place| waits[place] > 0).collect()
}

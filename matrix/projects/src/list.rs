//! The tests of one build, and how they depend on each other.

use std::collections::HashMap;

use trimaran_model::BUILD_CASE;

use crate::Test;

/// A build's tests, each under a name of its own.
#[derive(Debug, Default)]
pub struct TestList {
    tests: Vec<Test>,
    places: HashMap<String, usize>,
    fixtures: HashMap<String, Fixture>,
}

/// The places of the tests that have to do with one fixture.
#[derive(Debug, Default)]
struct Fixture {
    setups: Vec<usize>,
    users: Vec<usize>,
    cleanups: Vec<usize>,
}

impl TestList {
    /// A test whose name is taken gets a number after it, as in `parse #2`.
    pub fn new(mut tests: Vec<Test>) -> TestList {
        let mut places = HashMap::new();
        let mut twins: HashMap<String, Vec<String>> = HashMap::new();
        let mut fixtures: HashMap<String, Fixture> = HashMap::new();
        for (place, test) in tests.iter_mut().enumerate() {
            while places.contains_key(&test.name) || test.name == BUILD_CASE {
                let earlier = twins.entry(test.name.clone()).or_default();
                test.name = format!("{} #{}", test.name, earlier.len() + 2);
                earlier.push(test.name.clone());
            }
            places.insert(test.name.clone(), place);
            for name in &test.order.sets_up {
                fixtures.entry(name.clone()).or_default().setups.push(place);
            }
            for name in &test.order.fixtures {
                fixtures.entry(name.clone()).or_default().users.push(place);
            }
            for name in &test.order.cleans_up {
                fixtures
                    .entry(name.clone())
                    .or_default()
                    .cleanups
                    .push(place);
            }
        }
        for test in &mut tests {
            let renamed = test.order.after.iter().filter_map(|name| twins.get(name));
            let renamed: Vec<String> = renamed.flatten().cloned().collect();
            test.order.after.extend(renamed);
        }
        TestList {
            tests,
            places,
            fixtures,
        }
    }

    /// All of them, in the project's order.
    pub fn all(&self) -> &[Test] {
        &self.tests
    }

    /// Where the test of this name stands in that order.
    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.places.get(name).copied()
    }

    /// The tests that must run if `test` does: those that it depends on, and all that set up or
    /// clean up its fixtures.
    pub fn needed_by<'a>(&'a self, test: &'a Test) -> impl Iterator<Item = &'a Test> {
        let order = &test.order;
        let names = [&order.fixtures, &order.sets_up, &order.cleans_up];
        let fixtures = names.into_iter().flatten().map(|name| &self.fixtures[name]);
        let places = fixtures.flat_map(|fixture| fixture.setups.iter().chain(&fixture.cleanups));
        self.with_dependencies(test, places)
    }

    /// The tests that must be over before `test` starts, if they run at all.
    pub fn before<'a>(&'a self, test: &'a Test) -> impl Iterator<Item = &'a Test> {
        let used = test.order.fixtures.iter().map(|name| &self.fixtures[name]);
        let cleaned = test.order.cleans_up.iter().map(|name| &self.fixtures[name]);
        let places = used
            .flat_map(|fixture| &fixture.setups)
            .chain(cleaned.flat_map(|fixture| fixture.setups.iter().chain(&fixture.users)));
        self.with_dependencies(test, places)
    }

    /// A dependency on a test that does not exist means nothing, as in CTest.
    fn with_dependencies<'a>(
        &'a self,
        test: &'a Test,
        places: impl Iterator<Item = &'a usize>,
    ) -> impl Iterator<Item = &'a Test> {
        let named = test.order.after.iter();
        let places = named.filter_map(|name| self.places.get(name)).chain(places);
        places
            .map(|&place| &self.tests[place])
            .filter(|other| other.name != test.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Order;

    fn test(name: &str, edit: impl FnOnce(&mut Order)) -> Test {
        let mut test = Test {
            name: name.into(),
            ..Test::default()
        };
        edit(&mut test.order);
        test
    }

    fn names<'a>(tests: impl Iterator<Item = &'a Test>) -> Vec<&'a str> {
        tests.map(|test| test.name.as_str()).collect()
    }

    #[test]
    fn a_cleanup_waits_for_the_users_of_its_fixture_but_does_not_need_them() {
        let list = TestList::new(vec![
            test("stop", |order| order.cleans_up.push("db".into())),
            test("query", |order| order.fixtures.push("db".into())),
            test("start", |order| order.sets_up.push("db".into())),
        ]);
        let [stop, query, _] = list.all() else {
            panic!("there are three tests")
        };
        assert_eq!(names(list.before(stop)), ["start", "query"]);
        assert_eq!(names(list.needed_by(stop)), ["start"]);
        assert_eq!(names(list.before(query)), ["start"]);
        assert_eq!(names(list.needed_by(query)), ["start", "stop"]);
    }

    #[test]
    fn tests_of_one_name_are_all_kept_and_all_depended_on() {
        let list = TestList::new(vec![
            test("a", |_| {}),
            test("a", |_| {}),
            test("a", |_| {}),
            test("b", |order| order.after = vec!["a".into(), "gone".into()]),
        ]);
        assert_eq!(names(list.before(&list.all()[3])), ["a", "a #2", "a #3"]);
    }
}

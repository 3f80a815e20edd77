//! Meson.

use super::{FOREIGN, TOOL_C, contents};
use crate::project::Project;

const BUILD: &str = r#"project('demo', 'c')
tool = executable('tool', '../../tool.c', build_by_default: false)
path = environment()
path.prepend('PATH', meson.current_build_dir())
test('little', tool, args: 'little')
test('should fail', tool, args: ['exit', '1'], should_fail: true)
test('does not fail', tool, args: ['exit', '0'], should_fail: true, priority: 5)
test('hard error', tool, args: ['exit', '99'], should_fail: true)
test('skips', tool, args: ['exit', '77'])
test('env', tool, args: ['env', 'A', get_option('word')], env: {'A': 'given'})
test('folder', tool, args: ['read', 'meson.build'], workdir: meson.current_source_dir())
test('tap', tool, args: ['say', '1..2\nok 1 one\nnot ok 2 two', '0'], protocol: 'tap')
test('todo', tool, args: ['say', '1..1\nok 1 # TODO', '0'], protocol: 'tap')
test('short', tool, args: ['say', '1..2\nnot ok 1', '0'], protocol: 'tap', should_fail: true)
test('(build)', tool, args: ['exit', '1'])
test('script', find_program('sh'), args: ['-c', 'tool exit 0 && ls'], env: path, depends: tool)
test('twin', tool, args: ['exit', '0'], suite: 'quick')
test('twin', tool, args: 'abort', suite: 'slow')
test('hangs', tool, args: 'sleep', timeout: 1)
add_test_setup('usual', is_default: true, exclude_suites: 'slow', timeout_multiplier: 2)
"#;

const CONFIG: &str = r#"[[suite]]
project = "meson"
dir = "build/meson"
project-args = ["-Dword=given"]

[target.aarch64]
timeout-factor = 1

[target.s390x]
timeout-factor = 1

[[suite.override]]
cases = ["little"]
targets = ["s390x"]
xfail = "it is big-endian"
"#;

#[test]
fn each_test_means_what_it_does_to_meson() {
    let project = Project::new(&[
        ("trimaran.toml", CONFIG),
        ("build/meson/meson.build", BUILD),
        (
            "build/meson/meson_options.txt",
            "option('word', type: 'string')\n",
        ),
        ("tool.c", TOOL_C),
    ]);
    let project = project.env("SOME_TOKEN", "not-for-the-cache");
    let before = contents(&project);
    let ran = project
        .matrix(FOREIGN)
        .exits(1)
        .judges("little", &["passed", "xfailed:signal"])
        .judges("should fail", &["xfailed:exit"])
        .judges("does not fail", &["failed:unexpected-pass"])
        .judges("hard error", &["failed:exit"])
        .judges("skips", &["skipped"])
        .judges("env", &["passed"])
        .judges("folder", &["passed"])
        .judges("script", &["passed"])
        .judges("demo:quick / twin", &["passed"])
        .judges("demo:slow / twin", &["skipped"])
        .judges("todo", &["failed:output"])
        .judges("short", &["failed:output"])
        .judges("(build) #2", &["failed:exit"])
        .judges("hangs", &["failed:timeout"])
        .says("the limit is 2 s")
        .judges("tap", &["failed:output"]);
    assert_eq!(ran.cells_of("tap")[0]["tests"].as_array().unwrap().len(), 2);
    assert_eq!(contents(&project), before);
    project
        .shell("grep -r not-for-the-cache ../cache .trimaran")
        .exits(1);
}

//! Projects that CMake, Meson or the user's own commands build.

mod cmake;
mod cmake_builds;
mod commands;
mod libraries;
mod meson;
mod selection;

use crate::project::{Project, Ran};

/// One of these is big-endian, and the other is not.
const FOREIGN: &str = "--target aarch64,s390x";

/// Does what its first argument says.
const TOOL_C: &str = r#"#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define IS(word) (strcmp(argv[1], word) == 0)
int main(int argc, char **argv) {
    int one = 1;
    if (IS("exit")) return atoi(argv[2]);
    if (IS("say")) return puts(argv[2]), atoi(argv[3]);
    if (IS("little")) assert(*(char *)&one == 1);
    if (IS("abort")) abort();
    if (IS("sleep")) sleep(600);
    if (IS("env")) return !getenv(argv[2]) || strcmp(getenv(argv[2]), argv[3]);
    if (IS("create")) return !fopen(argv[2], "wx");
    if (IS("read")) return !fopen(argv[2], "r");
    if (IS("remove")) return remove(argv[2]) != 0;
    if (IS("hold")) return !fopen(argv[2], "wx") || usleep(100000) || remove(argv[2]);
    return 0;
}
"#;

/// A CMake project with the program `tool`, and these lines after it.
fn cmake_project(lines: &str) -> Project {
    let start = "cmake_minimum_required(VERSION 3.22)\nproject(demo C)\nenable_testing()\n\
                 add_executable(tool tool.c)\n";
    Project::new(&[
        ("CMakeLists.txt", &format!("{start}{lines}")),
        ("tool.c", TOOL_C),
    ])
}

/// Each of the project's files with its checksum, but for Trimaran's own.
fn contents(project: &Project) -> String {
    let list = "find . -name .trimaran -prune -o -type f -exec cksum {} + | sort";
    project.shell(list).exits(0).stdout
}

fn case_names(ran: &Ran) -> Vec<&str> {
    let mut names: Vec<&str> = ran
        .cells()
        .iter()
        .flat_map(|it| it["case"].as_str())
        .collect();
    names.dedup();
    names
}

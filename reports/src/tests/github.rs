use std::path::Path;

use super::*;
use crate::github::{annotations, summary};

#[test]
fn an_annotation_names_the_file_from_the_workspace() {
    let workspace = tempfile::tempdir().unwrap();
    let file = workspace.path().join("a,b: 5%.c");
    std::fs::write(&file, "").unwrap();
    let results = run(1, &THREE, &["release"], |_, cell| {
        misprint(cell, b"1\n", b"2\n");
        cell.detail.file = file.to_str().unwrap().into();
    });
    let inside = annotations(&results, workspace.path());
    assert!(
        inside.starts_with(
            "::error file=a%2Cb%3A 5%25.c,title=t/00000.c [everywhere (only musl ran)]::compare: "
        ),
        "{inside}"
    );
    assert_eq!(inside.lines().count(), 1);
    let outside = annotations(&results, tempfile::tempdir().unwrap().path());
    assert!(outside.starts_with("::error title="), "{outside}");
}

#[test]
fn the_summary_keeps_to_its_room_and_says_what_is_left_out() {
    let results = run(300, &THREE, &["release"], |number, cell| {
        misprint(cell, number.to_string().as_bytes(), b"?")
    });
    let page = summary(&results, 20_000);
    assert!(
        page.len() <= 20_000
            && page.starts_with("## ❌ Trimaran: failed")
            && page.ends_with("did not fit here.\n")
    );
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn an_annotation_fits_whole_with_its_command(bytes in awkward_bytes(), times in 0..400usize) {
        let text = excerpt(&bytes.repeat(times), usize::MAX);
        let mut results = run(1, &[X86], &["release"], |_, cell| {
            misprint(cell, b"wanted", text.as_bytes());
            (cell.detail.stderr, cell.detail.notes) = (text.clone(), vec![text.clone(); 3]);
        });
        results.error = Some(text);
        let commands = annotations(&results, Path::new("."));
        prop_assert!(commands.split('\n').all(|command| command.len() <= 4096));
        prop_assert!(commands.ends_with("%0Atrimaran matrix t/00000.c --target x86_64-linux-musl\n"));
    }

    #[test]
    fn users_text_adds_no_command(bytes in awkward_bytes()) {
        let commands = annotations(&run_full_of(&bytes), Path::new("."));
        let levels: Vec<&str> = commands.split_terminator(['\n', '\r']).map(|line| line.split(' ').next().unwrap()).collect();
        prop_assert_eq!(levels, ["::error", "::error", "::error", "::warning"]);
        prop_assert!(!commands.contains("##["));
    }

    #[test]
    fn users_text_stays_inside_code_blocks(bytes in awkward_bytes()) {
        let page = summary(&run_full_of(&[b"\n```\nUSER", &bytes[..], b"USER"].concat()), 1 << 20);
        let mut fence = None;
        for line in page.lines() {
            match fence {
                None => {
                    prop_assert!(!line.contains("USER"));
                    fence = line.strip_suffix("diff").filter(|fence| fence.starts_with("```"));
                }
                Some(open) if line.trim_start().starts_with(open) => fence = None,
                Some(_) => {}
            }
        }
        prop_assert_eq!(fence, None);
    }
}

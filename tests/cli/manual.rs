//! The manual's commands run, and its links lead somewhere.
//!
//! Each line of a block marked `sh` that calls `synquake` is run, in one folder for each page. A block whose fence also gives
//! a file's name is written there first. Blocks marked `console` open windows or take long, and are not run.

use crate::sandbox::{Sandbox, messages};
use std::path::{Path, PathBuf};

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let folders = ["", "docs"].map(|folder| Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let files = folders
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(folder).unwrap())
        .map(|entry| entry.unwrap().path());
    files
        .filter(|path| path.extension().is_some_and(|end| end == "md"))
        .map(|path| (path.clone(), std::fs::read_to_string(path).unwrap()))
}

#[test]
fn every_command_runs() {
    let (mut count, mut failures) = (0, Vec::new());
    for (path, text) in pages() {
        let sandbox = Sandbox::new();
        for (fence, block) in
            text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'))
        {
            if let Some((_, name)) = fence.split_once(' ') {
                sandbox.write(name, format!("{block}\n"));
            }
            for line in
                block.lines().filter_map(|line| line.strip_prefix("synquake ")).filter(|_| fence == "sh")
            {
                let output = sandbox.call(line);
                count += 1;
                failures.extend(
                    (!output.status.success())
                        .then(|| format!("{}: {line}: {}", path.display(), messages(&output))),
                );
            }
        }
    }
    assert!(count > 20 && failures.is_empty(), "{failures:#?}");
}

fn anchor(heading: &str) -> String {
    heading
        .trim()
        .to_lowercase()
        .replace(' ', "-")
        .replace(|letter: char| !letter.is_alphanumeric() && letter != '-', "")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading_and_the_index_has_every_page() {
    let (index, mut broken) = (include_str!("../../docs/README.md"), Vec::new());
    for (path, text) in pages() {
        let prose = String::from_iter(text.split("```").step_by(2));
        for link in prose
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split(')').next())
            .filter(|link| !link.contains("://"))
        {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = |text: String| {
                text.lines()
                    .any(|line| line.starts_with('#') && anchor(line.trim_start_matches('#')) == heading)
            };
            if !target.exists()
                || !heading.is_empty() && !std::fs::read_to_string(target).is_ok_and(has_heading)
            {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
        let name = path.file_name().unwrap().to_str().unwrap();
        broken.extend(
            (path.parent().unwrap().ends_with("docs") && name != "README.md" && !index.contains(name))
                .then(|| name.into()),
        );
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

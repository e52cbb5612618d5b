//! The names of inputs: lists of them in files, and whether two are one file.

use crate::output::name_of;
use anyhow::{Context, Result, bail, ensure};
use file_id::{FileId, get_file_id};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

pub fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// Puts the lines of `FILE` in place of each `@FILE`, unless a file has that very name.
pub fn expand(arguments: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for argument in arguments {
        let list = argument.to_str().and_then(|text| text.strip_prefix('@'));
        let Some(list) = list.filter(|_| !argument.exists()).map(Path::new) else {
            paths.push(argument.clone());
            continue;
        };
        let text =
            if is_dash(list) { io::read_to_string(io::stdin()) } else { fs::read_to_string(list) };
        let (text, before) = (text.with_context(|| name_of(argument))?, paths.len());
        ensure!(!text.contains('\0'), "{}: not a list of names in UTF-8", name_of(argument));
        let lines = text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim);
        paths.extend(lines.filter(|line| !line.is_empty()).map(PathBuf::from));
        ensure!(paths.len() > before, "{}: the list is empty", name_of(argument));
    }
    Ok(paths)
}

/// What all the paths to an input have in common, if it can be found.
pub fn identity(path: &Path) -> Option<FileId> {
    get_file_id(if is_dash(path) { Path::new("/dev/stdin") } else { path }).ok()
}

/// Refuses a list that has one file twice, since it would count double.
pub fn check_distinct(paths: &[PathBuf]) -> Result<()> {
    let mut seen = HashMap::new();
    for path in paths {
        match seen.insert(identity(path).ok_or(path), path) {
            Some(other) if other == path => bail!("{} is named twice", name_of(path)),
            Some(other) => bail!("{} and {} are the same file", name_of(other), name_of(path)),
            None => {}
        }
    }
    Ok(())
}

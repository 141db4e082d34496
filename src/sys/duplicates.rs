//! Storing equal files once, as hard links, and taking them apart again.

use std::collections::HashMap;
use std::fs::{self, File, Metadata, Permissions};
use std::io::{self, BufRead, BufReader};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use super::Stop;

const OWNER_WRITES: u32 = 0o200;

pub type ContentDigest = [u8; 32];

pub struct RegularFile {
    pub path: PathBuf,
    pub metadata: Metadata,
}

/// Files with the same content. Their modes may differ in whether the owner can write.
pub struct EqualFiles {
    pub digest: ContentDigest,
    pub files: Vec<RegularFile>,
}

/// The files whose path from `top` is wanted, or those found until `stop`. No symbolic link is followed.
pub fn files_below(top: &Path, is_wanted: impl Fn(&Path) -> bool, stop: &Stop) -> Vec<RegularFile> {
    let entries = WalkDir::new(top).follow_root_links(false).into_iter().flatten();
    let files = entries.take_while(|_| stop.check().is_ok()).filter(|entry| {
        entry.file_type().is_file() && entry.path().strip_prefix(top).is_ok_and(&is_wanted)
    });
    let paths = Vec::from_iter(files.map(walkdir::DirEntry::into_path));
    (paths.into_par_iter().take_any_while(|_| stop.check().is_ok()))
        .filter_map(|path| Some(RegularFile { metadata: path.symlink_metadata().ok()?, path }))
        .collect()
}

/// A set keeps the order given. One whose names already lead to one file is left out, and so are
/// the files that were not read before `stop`.
pub fn equal_sets(files: Vec<RegularFile>, stop: &Stop) -> Vec<EqualFiles> {
    let are_several = |set: &Vec<RegularFile>| !set.iter().map(RegularFile::inode).all_equal();
    let by_size = (files.into_iter().filter(|file| file.metadata.len() > 0))
        .into_group_map_by(|file| (file.metadata.len(), file.metadata.mode() | OWNER_WRITES));
    let by_content = |same_size: Vec<RegularFile>| {
        let mut digests: HashMap<(u64, u64), Option<ContentDigest>> = HashMap::new();
        let keyed = same_size.into_iter().take_while(|_| stop.check().is_ok()).filter_map(|file| {
            let digest = digests.entry(file.inode()).or_insert_with(|| digest_of(&file.path).ok());
            Some(((*digest)?, file))
        });
        let sets = keyed.into_group_map().into_iter().filter(|(_, files)| are_several(files));
        sets.map(|(digest, files)| EqualFiles { digest, files })
    };
    let candidates = Vec::from_iter(by_size.into_values().filter(are_several));
    candidates.into_par_iter().flat_map_iter(by_content).collect()
}

pub fn digest_of(path: &Path) -> io::Result<ContentDigest> {
    let (mut reader, mut hasher) = (BufReader::new(File::open(path)?), Sha256::new());
    while let chunk @ [_, ..] = reader.fill_buf()? {
        hasher.update(chunk);
        let length = chunk.len();
        reader.consume(length);
    }
    Ok(hasher.finalize().into())
}

impl RegularFile {
    pub fn is_writable(&self) -> bool {
        self.metadata.mode() & OWNER_WRITES != 0
    }

    pub fn has_other_names(&self) -> bool {
        self.metadata.nlink() > 1
    }

    /// Whether it can be replaced. Go leaves the folders of its downloads read-only.
    pub fn is_in_writable_folder(&self) -> bool {
        self.folder().metadata().is_ok_and(|folder| folder.mode() & OWNER_WRITES != 0)
    }

    /// Makes this path another name of `original`. The path is never missing meanwhile.
    pub fn link_to(&self, original: &Self) -> io::Result<()> {
        if self.inode() == original.inode() {
            return Ok(());
        }
        let link = tempfile::Builder::new()
            .make_in(self.folder(), |link| fs::hard_link(&original.path, link))?;
        Ok(link.persist(&self.path)?)
    }

    pub fn make_read_only(&self) -> io::Result<()> {
        fs::set_permissions(
            &self.path,
            Permissions::from_mode(self.metadata.mode() & !OWNER_WRITES),
        )
    }

    /// Makes it a writable file that has no other name.
    pub fn make_private(&self) -> io::Result<()> {
        let writable = Permissions::from_mode(self.metadata.mode() | OWNER_WRITES);
        if !self.has_other_names() {
            return fs::set_permissions(&self.path, writable);
        }
        let mut copy = tempfile::NamedTempFile::new_in(self.folder())?;
        io::copy(&mut File::open(&self.path)?, copy.as_file_mut())?;
        copy.as_file().set_permissions(writable)?;
        copy.as_file().set_modified(self.metadata.modified()?)?;
        Ok(copy.into_temp_path().persist(&self.path)?)
    }

    fn inode(&self) -> (u64, u64) {
        (self.metadata.dev(), self.metadata.ino())
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linking_and_unlinking_keep_every_file_as_it_reads() {
        let mut random = fastrand::Rng::with_seed(18);
        for _ in 0..20 {
            let dir = tempfile::tempdir().unwrap();
            let written = Vec::from_iter((0..12).map(|number| {
                let (path, text) =
                    (dir.path().join(number.to_string()), ["a", "b", "ab"][random.usize(..3)]);
                let mode = [0o644, 0o755][random.usize(..2)];
                fs::write(&path, text).unwrap();
                fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
                (path, text, mode)
            }));
            let all = || files_below(dir.path(), |_| true, &Stop::default());
            let sets = || equal_sets(all(), &Stop::default());
            let inodes = || all().iter().map(RegularFile::inode).unique().count();

            for EqualFiles { files: set, .. } in sets() {
                set[0].make_read_only().unwrap();
                set.iter().for_each(|file| file.link_to(&set[0]).unwrap());
            }
            let kinds = written.iter().map(|(_, text, mode)| (text, mode)).unique().count();
            assert_eq!((inodes(), sets().len()), (kinds, 0));

            all().iter().for_each(|file| file.make_private().unwrap());
            assert_eq!((inodes(), all().len()), (12, 12));
            for (path, text, mode) in written {
                assert_eq!(fs::read_to_string(&path).unwrap(), text);
                assert_eq!(path.metadata().unwrap().mode() & 0o777, mode);
            }
        }
    }
}

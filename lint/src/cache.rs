//! Remembers answers by the hash of everything that they depend on.
//!
//! On disk, a key picks one of a fixed number of files, to which records are appended:
//!
//! ```text
//! key (32 bytes) | length (4) | answer | checksum of key and answer (32)
//! ```
//!
//! A reader searches the file for the key and trusts only the checksum. So a torn write, a
//! concurrent run or a cut in the middle of a record costs at most a miss, and nothing is locked.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde::{Serialize, de::DeserializeOwned};

const GENERATION_BYTES: usize = 2 << 20;
/// What the map spends on an entry beside its answer.
const ENTRY_OVERHEAD: usize = 128;
const SHARDS: u16 = 512;
/// A file that outgrows this keeps its newer half.
const SHARD_BYTES: usize = 128 << 10;
/// A longer answer is stored in parts.
const PART_BYTES: usize = SHARD_BYTES / 8;
const MAX_PARTS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key(blake3::Hash);

impl Key {
    pub fn of(question: &impl Serialize) -> Self {
        Self(blake3::hash(&postcard::to_stdvec(question).expect("keys are plain data")))
    }
}

/// Bounded in memory, and on disk too if `persistent`.
pub struct Cache {
    memory: Mutex<Memory>,
    disk: Option<Disk>,
}

impl Cache {
    pub fn new(persistent: bool) -> Self {
        let disk = || Some(Disk { folder: folder()?, program: program_identity()? });
        Self { memory: Mutex::default(), disk: persistent.then(disk).flatten() }
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let in_memory = self.memory.lock().unwrap().get(key);
        let answer = in_memory.or_else(|| {
            let answer = self.disk.as_ref()?.get(key)?;
            self.memory.lock().unwrap().put(key, answer.clone());
            Some(answer)
        })?;
        postcard::from_bytes(&answer).ok()
    }

    pub fn put<T: Serialize>(&self, key: Key, answer: &T) {
        let Ok(answer) = postcard::to_stdvec(answer) else { return };
        if let Some(disk) = &self.disk {
            // A cache that cannot be written only makes the next run slower.
            let _ = disk.put(key, &answer);
        }
        self.memory.lock().unwrap().put(key, answer.into());
    }
}

fn folder() -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if let Some(folder) = variable("SHIFTLINT_CACHE_DIR") {
        return Some(folder.into());
    }
    let xdg = variable("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(xdg.or_else(dirs::cache_dir)?.join("shiftlint"))
}

/// Another build of shiftlint may answer, or lay out its answers, differently.
fn program_identity() -> Option<Key> {
    let program = std::env::current_exe().ok()?.metadata().ok()?;
    Some(Key::of(&(env!("CARGO_PKG_VERSION"), program.len(), program.modified().ok()?)))
}

/// When `young` is full it replaces `old`, so what is in use survives and the rest goes.
#[derive(Default)]
struct Memory {
    young: HashMap<Key, Arc<[u8]>>,
    young_bytes: usize,
    old: HashMap<Key, Arc<[u8]>>,
}

impl Memory {
    fn get(&mut self, key: Key) -> Option<Arc<[u8]>> {
        if let Some(answer) = self.young.get(&key) {
            return Some(answer.clone());
        }
        let answer = self.old.remove(&key)?;
        self.put(key, answer.clone());
        Some(answer)
    }

    fn put(&mut self, key: Key, answer: Arc<[u8]>) {
        if self.young_bytes > GENERATION_BYTES {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += answer.len() + ENTRY_OVERHEAD;
        self.young.insert(key, answer);
    }
}

struct Disk {
    folder: PathBuf,
    program: Key,
}

impl Disk {
    /// The key as this program stores it, and its file.
    fn locate(&self, key: Key) -> ([u8; 32], PathBuf) {
        let key = *blake3::keyed_hash(self.program.0.as_bytes(), key.0.as_bytes()).as_bytes();
        let shard = u16::from_le_bytes([key[0], key[1]]) % SHARDS;
        (key, self.folder.join(format!("{shard:03x}.answers")))
    }

    /// The first record ends with the hashes of the other parts, and with their number.
    fn get(&self, key: Key) -> Option<Arc<[u8]>> {
        let record = self.get_record(key)?;
        let (&count, rest) = record.split_last()?;
        let (first, hashes) = rest.split_at(rest.len().checked_sub(usize::from(count) * 32)?);
        let mut answer = first.to_vec();
        for hash in hashes.as_chunks().0 {
            answer.extend(self.get_record(Key(blake3::Hash::from_bytes(*hash)))?);
        }
        Some(answer.into())
    }

    fn put(&self, key: Key, answer: &[u8]) -> io::Result<()> {
        if answer.len() > MAX_PARTS * PART_BYTES {
            return Ok(());
        }
        let (first, rest) = answer.split_at(answer.len().min(PART_BYTES));
        let mut record = first.to_vec();
        for part in rest.chunks(PART_BYTES) {
            let hash = blake3::hash(part);
            self.put_record(Key(hash), part)?;
            record.extend(hash.as_bytes());
        }
        record.push(rest.len().div_ceil(PART_BYTES) as u8);
        self.put_record(key, &record)
    }

    fn get_record(&self, key: Key) -> Option<Vec<u8>> {
        let (key, path) = self.locate(key);
        let records = read_shard(&path).ok()?;
        let starts: Vec<_> = memchr::memmem::find_iter(&records, &key).collect();
        starts.into_iter().rev().find_map(|start| {
            let (length, rest) = records[start + key.len()..].split_first_chunk()?;
            let (answer, rest) = rest.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            rest.starts_with(blake3::keyed_hash(&key, answer).as_bytes()).then(|| answer.into())
        })
    }

    fn put_record(&self, key: Key, answer: &[u8]) -> io::Result<()> {
        let (key, path) = self.locate(key);
        let open = || File::options().append(true).create(true).open(&path);
        let mut file =
            open().or_else(|_| fs::create_dir_all(&self.folder).and_then(|()| open()))?;
        let length = (answer.len() as u32).to_le_bytes();
        let checksum = blake3::keyed_hash(&key, answer);
        file.write_all(&[&key[..], &length, answer, checksum.as_bytes()].concat())?;
        if file.stream_position()? > SHARD_BYTES as u64 {
            let records = read_shard(&path)?;
            fs::write(&path, &records[records.len().saturating_sub(SHARD_BYTES / 2)..])?;
        }
        Ok(())
    }
}

/// Reads no more than a sound file can hold.
fn read_shard(path: &Path) -> io::Result<Vec<u8>> {
    let mut records = Vec::with_capacity(SHARD_BYTES);
    File::open(path)?.take(2 * SHARD_BYTES as u64).read_to_end(&mut records)?;
    Ok(records)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache_in(folder: &Path, program: &str) -> Cache {
        let disk = Disk { folder: folder.into(), program: Key::of(&program) };
        Cache { memory: Mutex::default(), disk: Some(disk) }
    }

    #[test]
    fn the_next_run_of_the_same_program_gets_the_latest_answer() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("not/yet/there");
        cache_in(&folder, "a").put(Key::of(&1), &"first");
        cache_in(&folder, "a").put(Key::of(&1), &"second");
        assert_eq!(cache_in(&folder, "a").get(Key::of(&1)), Some(String::from("second")));
        assert_eq!(cache_in(&folder, "a").get::<String>(Key::of(&2)), None);
        assert_eq!(cache_in(&folder, "b").get::<String>(Key::of(&1)), None);
    }

    #[test]
    fn an_answer_longer_than_a_file_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let answer: Vec<usize> = (0..SHARD_BYTES).collect();
        cache_in(folder.path(), "a").put(Key::of(&1), &answer);
        assert_eq!(cache_in(folder.path(), "a").get(Key::of(&1)), Some(answer));
    }

    #[test]
    fn any_damage_is_a_miss_and_heals() {
        let folder = tempfile::tempdir().unwrap();
        let (key, fresh) = (Key::of(&1), || cache_in(folder.path(), "a"));
        fresh().put(key, &7u8);
        let (_, path) = fresh().disk.unwrap().locate(key);
        let sound = fs::read(&path).unwrap();
        for at in 0..sound.len() {
            let mut flipped = sound.clone();
            flipped[at] ^= 1;
            for damaged in [&flipped, &sound[..at]] {
                fs::write(&path, damaged).unwrap();
                assert_eq!(fresh().get::<u8>(key), None);
                fresh().put(key, &7u8);
                assert_eq!(fresh().get(key), Some(7u8));
            }
        }
    }

    #[test]
    fn concurrent_runs_keep_all_their_answers() {
        let folder = tempfile::tempdir().unwrap();
        std::thread::scope(|scope| {
            for run in 0..4 {
                let cache = cache_in(folder.path(), "a");
                scope.spawn(move || {
                    (run..10_000).step_by(4).for_each(|n| cache.put(Key::of(&n), &n))
                });
            }
        });
        let cache = cache_in(folder.path(), "a");
        assert!((0..10_000).all(|n| cache.get(Key::of(&n)) == Some(n)));
    }

    #[test]
    fn files_stay_bounded() {
        let folder = tempfile::tempdir().unwrap();
        let cache = cache_in(folder.path(), "a");
        let disk = cache.disk.as_ref().unwrap();
        for n in 0..100 {
            disk.put(Key::of(&1), &[n; 10_000]).unwrap();
            assert!(disk.locate(Key::of(&1)).1.metadata().unwrap().len() <= SHARD_BYTES as u64);
            assert_eq!(disk.get(Key::of(&1)).unwrap()[0], n);
        }
    }

    #[test]
    fn memory_stays_bounded_and_keeps_what_is_in_use() {
        let cache = Cache::new(false);
        let answer = "x".repeat(1000);
        cache.put(Key::of(&"in use"), &1u8);
        for n in 0..10_000 {
            cache.put(Key::of(&n), &answer);
            assert_eq!(cache.get(Key::of(&"in use")), Some(1u8));
        }
        let memory = cache.memory.lock().unwrap();
        assert!((memory.young.len() + memory.old.len()) * answer.len() < 2 * GENERATION_BYTES);
    }

    #[test]
    fn an_unwritable_folder_leaves_the_memory() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let cache = cache_in(&file.path().join("below-a-file"), "a");
        cache.put(Key::of(&1), &2u8);
        assert_eq!(cache.get(Key::of(&1)), Some(2u8));
    }
}

//! Splitting a command's output into lines of plain text, in bounded memory.

use std::io::BufRead;

const MAX_LINE_BYTES: usize = 16 << 10;

#[derive(Default)]
pub struct LineSplitter {
    unfinished: Vec<u8>,
}

impl LineSplitter {
    /// The lines that this chunk completes, without their colours.
    pub fn split(&mut self, mut bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        while !bytes.is_empty() {
            let rest = bytes;
            let piece = &rest[..bytes.skip_until(b'\n').unwrap_or(rest.len())];
            let room = MAX_LINE_BYTES - self.unfinished.len();
            self.unfinished.extend_from_slice(&piece[..piece.len().min(room)]);
            if piece.ends_with(b"\n") {
                lines.push(plain(&std::mem::take(&mut self.unfinished)));
            }
        }
        lines
    }

    /// The last line, if the output did not end it.
    pub fn finish(self) -> Option<String> {
        (!self.unfinished.is_empty()).then(|| plain(&self.unfinished))
    }
}

fn plain(line: &[u8]) -> String {
    // Some programs end a colour with a shift-in, which is no escape sequence.
    console::strip_ansi_codes(String::from_utf8_lossy(line).trim_end()).replace('\x0f', "")
}

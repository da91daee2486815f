//! A dump's text as the parser takes it: a character at a time.

use super::kubectl::MessageFilter;

/// An iterator over the characters of a dump, which holds one block of them.
pub(super) struct Text {
    blocks: MessageFilter,
    block: String,
    /// How many bytes of the block have been handed out.
    position: usize,
    line: usize,
    has_ended: bool,
}

impl Text {
    pub(super) fn new(blocks: MessageFilter) -> Self {
        Self { blocks, block: String::new(), position: 0, line: 1, has_ended: false }
    }

    /// The line, from 1, of the next character.
    pub(super) fn line(&self) -> usize {
        self.line
    }

    /// Whether a character has been asked for after the last.
    pub(super) fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Up to a block of the text that comes next, or none if only white space is left. Blank blocks are passed over.
    pub(super) fn look_ahead(&mut self) -> anyhow::Result<Option<&str>> {
        while self.unread().trim_ascii_start().is_empty() {
            self.line += self.unread().matches('\n').count();
            self.load_block()?;
            if self.has_ended {
                return Ok(None);
            }
        }
        Ok(Some(self.unread()))
    }

    fn unread(&self) -> &str {
        self.block.get(self.position..).unwrap_or_default()
    }

    fn load_block(&mut self) -> anyhow::Result<()> {
        let block = self.blocks.next_block()?;
        self.has_ended = block.is_none();
        self.block = block.unwrap_or_default();
        self.position = 0;
        Ok(())
    }
}

impl Iterator for Text {
    type Item = anyhow::Result<char>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.position == self.block.len() && !self.has_ended {
            if let Err(error) = self.load_block() {
                return Some(Err(error));
            }
        }
        let c = self.unread().chars().next()?;
        self.position += c.len_utf8();
        if c == '\n' {
            self.line += 1;
        }
        Some(Ok(c))
    }
}

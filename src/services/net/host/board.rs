//! The radio and the news. A client gets at most one post of each in a pass, so that a long history
//! cannot flood its buffer.

use crate::limits;
use crate::services::net::protocol::Post;
use std::collections::VecDeque;
use std::ops::Range;

/// The latest posts, numbered in their order.
#[derive(Clone, Default)]
pub struct MessageBoard {
    posts: VecDeque<Post>,
    first: u64,
}

impl MessageBoard {
    pub fn add(&mut self, post: Post) {
        if self.posts.len() == limits::POSTS {
            self.posts.pop_front();
            self.first += 1;
        }
        self.posts.push_back(post);
    }

    pub fn posts(&self) -> impl Iterator<Item = &Post> {
        self.posts.iter()
    }

    /// What someone who comes now has read.
    pub fn nothing_read(&self) -> Range<u64> {
        let end = self.first + self.posts.len() as u64;
        end..end
    }

    /// The next post, and whether it is live. Live ones go first, and then the history, backwards.
    pub fn next(&self, read: &mut Range<u64>) -> Option<(&Post, bool)> {
        read.end = read.end.max(self.first);
        if let Some(post) = self.posts.get((read.end - self.first) as usize) {
            read.end += 1;
            return Some((post, true));
        }
        let post = self.posts.get(read.start.checked_sub(self.first + 1)? as usize)?;
        read.start -= 1;
        Some((post, false))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::services::net::host::status::news;

    /// Tries `POSTS`.
    #[test]
    fn live_posts_come_before_the_history_and_a_reader_who_falls_behind_skips() {
        let mut board = MessageBoard::default();
        let post = |board: &mut MessageBoard, numbers: Range<usize>| {
            numbers.for_each(|it| board.add(news(&it.to_string())))
        };
        post(&mut board, 0..3);
        let mut read = board.nothing_read();
        let mut next = |board: &MessageBoard| {
            board.next(&mut read).map(|(post, is_live)| (post.text.parse().unwrap(), is_live))
        };
        assert_eq!(next(&board), Some((2, false)));
        post(&mut board, 3..5);
        let all: Vec<_> = std::iter::from_fn(|| next(&board)).collect();
        assert_eq!(all, [(3, true), (4, true), (1, false), (0, false)]);
        post(&mut board, 5..1000);
        let all: Vec<_> = std::iter::from_fn(|| next(&board)).collect();
        assert_eq!((all.len(), all[0]), (limits::POSTS, (1000 - limits::POSTS, true)));
    }
}

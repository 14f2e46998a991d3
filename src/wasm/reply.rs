//! Answers from JavaScript, now or later.
//!
//! An answer is one number: a slot and a [`Tag`]. One that is not ready names a slot that stands
//! for the wait. Dropping the wait frees that slot, which is how a promise that settles late learns
//! that nobody is listening. No closure is involved, so none can be called after it is freed.

use super::{handle::Handle, table::Table};
use std::{
    mem::take,
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};
use wasm_bindgen::prelude::*;

const TAG_BITS: u32 = 3;
const TAG_MASK: u32 = (1 << TAG_BITS) - 1;

/// What kind of answer it is. The low three bits of an answer.
#[wasm_bindgen]
#[derive(Clone, Copy, PartialEq)]
pub enum Tag {
    /// Not ready.
    Later,
    /// The usual outcome.
    Ok,
    /// The value was thrown.
    Threw,
    /// No, or no more: a denial, a failed check, a turn that was cut off.
    No,
    /// The value is to be used in place of an output.
    Replace,
    /// The value is to be used in place of the arguments.
    Edit,
    /// Not the last word: a deferral, an early report, one call of a turn, an edit to recheck.
    More,
    /// The value was thrown, and trying again may help.
    Retry,
}

pub struct Answer(pub Tag, pub Handle);

impl Answer {
    pub fn unpack(packed: u32) -> Self {
        use Tag::{Edit, Later, More, No, Ok, Replace, Retry, Threw};
        let tags = [Later, Ok, Threw, No, Replace, Edit, More, Retry];
        Self(
            tags.get((packed & TAG_MASK) as usize).copied().unwrap_or(Later),
            Handle(packed >> TAG_BITS),
        )
    }

    /// Reads the answer, unless it is a throw.
    pub fn or_thrown<T>(self, read: impl FnOnce(Self) -> T) -> Result<T, Handle> {
        if self.0 == Tag::Threw { Err(self.1) } else { Ok(read(self)) }
    }
}

enum State {
    Waiting(Waker),
    Answered(u32),
}

/// The waits of one conversation.
#[derive(Default)]
pub struct Replies(Table<State>);

impl Replies {
    pub fn expect<F>(self: &Rc<Self>, packed: u32, read: F) -> Reply<F> {
        Reply { raw: RawReply::new(self, packed), read }
    }

    pub fn answer(&self, wait: u32, packed: u32) {
        if let Some(State::Waiting(waker)) = self.0.insert(wait, State::Answered(packed)) {
            waker.wake();
        }
    }
}

/// An answer to come, and how to read it.
pub struct Reply<F> {
    raw: RawReply,
    read: F,
}

impl<T, F: Fn(Answer) -> T + Unpin> Future for Reply<F> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        self.raw
            .poll(cx.waker())
            .map_or(Poll::Pending, |packed| Poll::Ready((self.read)(Answer::unpack(packed))))
    }
}

/// The part of a reply that is the same whatever it will be read as.
struct RawReply {
    /// The answer, or the slot that stands for the wait. Zero once it has been taken.
    packed: u32,
    /// Only an answer that is not ready needs these.
    replies: Option<Rc<Replies>>,
}

impl RawReply {
    fn new(replies: &Rc<Replies>, packed: u32) -> Self {
        Self { packed, replies: (packed & TAG_MASK == Tag::Later as u32).then(|| replies.clone()) }
    }

    fn poll(&mut self, waker: &Waker) -> Option<u32> {
        let Some(replies) = &self.replies else { return Some(take(&mut self.packed)) };
        let wait = self.packed >> TAG_BITS;
        if let Some(State::Answered(packed)) = replies.0.remove(wait) {
            (self.packed, self.replies) = (0, None);
            drop(Handle(wait));
            return Some(packed);
        }
        replies.0.insert(wait, State::Waiting(waker.clone()));
        None
    }
}

impl Drop for RawReply {
    fn drop(&mut self) {
        let Answer(_, slot) = Answer::unpack(self.packed);
        if let Some(replies) = &self.replies
            && let Some(State::Answered(unread)) = replies.0.remove(slot.0)
        {
            drop(Answer::unpack(unread));
        }
    }
}

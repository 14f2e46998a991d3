//! Answers from JavaScript, now or later.
//!
//! An answer is one number: a slot and a [`Tag`]. One that is not ready names a slot that stands
//! for the wait. Dropping the wait frees that slot, which is how a promise that settles late learns
//! that nobody is listening. No closure is involved, so none can be called after it is freed.

use super::{handle::Handle, table::Table};
use std::{
    pin::Pin,
    rc::Rc,
    task::{Context, Poll, Waker},
};
use wasm_bindgen::prelude::*;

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
    /// Not the last word: a deferral, an early report, one call of a turn.
    More,
    /// The value was thrown, and trying again may help.
    Retry,
}

pub struct Answer(pub Tag, pub Handle);

impl Answer {
    pub fn unpack(packed: u32) -> Self {
        use Tag::{Edit, Later, More, No, Ok, Replace, Retry, Threw};
        let tags = [Later, Ok, Threw, No, Replace, Edit, More, Retry];
        Self(tags.get(packed as usize & 7).copied().unwrap_or(Later), Handle(packed >> 3))
    }

    /// Reads the answer, unless it is a throw.
    pub fn or_thrown<T>(self, read: impl FnOnce(Self) -> T) -> Result<T, Handle> {
        if self.0 == Tag::Threw { Err(self.1) } else { Ok(read(self)) }
    }
}

enum State {
    Waiting(Waker),
    Answered(Answer),
}

/// The waits of one conversation.
#[derive(Default)]
pub struct Replies(Table<State>);

impl Replies {
    pub fn expect<T>(self: &Rc<Self>, packed: u32, read: fn(Answer) -> T) -> Reply<T> {
        Reply { replies: self.clone(), first: Some(Answer::unpack(packed)), read }
    }

    pub fn answer(&self, wait: u32, packed: u32) {
        let answer = State::Answered(Answer::unpack(packed));
        if let Some(State::Waiting(waker)) = self.0.insert(wait, answer) {
            waker.wake();
        }
    }
}

pub struct Reply<T> {
    replies: Rc<Replies>,
    /// What the call into JavaScript returned.
    first: Option<Answer>,
    read: fn(Answer) -> T,
}

impl<T> Future for Reply<T> {
    type Output = T;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<T> {
        if let Some(Answer(Tag::Later, wait)) = &self.first {
            match self.replies.0.insert(wait.0, State::Waiting(cx.waker().clone())) {
                Some(State::Answered(answer)) => {
                    self.replies.0.remove(wait.0);
                    self.first = Some(answer);
                }
                _ => return Poll::Pending,
            }
        }
        self.first.take().map(self.read).map_or(Poll::Pending, Poll::Ready)
    }
}

impl<T> Drop for Reply<T> {
    fn drop(&mut self) {
        if let Some(Answer(Tag::Later, wait)) = &self.first {
            self.replies.0.remove(wait.0);
        }
    }
}

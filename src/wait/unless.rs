//! Giving up on a wait.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

/// Waits for `work`, unless `interruption` comes first. On a tie the work wins.
pub fn unless<I: Future, W: Future>(interruption: I, work: W) -> Unless<I, W> {
    Unless { interruption, work }
}

pin_project_lite::pin_project! {
    /// An `async fn` would keep two copies of each future, and these nest three deep in every call.
    pub struct Unless<I, W> {
        #[pin]
        interruption: I,
        #[pin]
        work: W,
    }
}

impl<I: Future, W: Future> Future for Unless<I, W> {
    type Output = Option<W::Output>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        match this.work.poll(cx) {
            Poll::Ready(value) => Poll::Ready(Some(value)),
            Poll::Pending => this.interruption.poll(cx).map(|_| None),
        }
    }
}

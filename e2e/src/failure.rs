//! Why a thread panicked, kept so that it can be said again.
//!
//! A failing test prints its reason first, and then the logs of what it had started. Whoever sees only the end of that
//! output needs the reason there.

use std::{
    cell::RefCell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

thread_local! {
    static LAST_PANIC: RefCell<String> = RefCell::default();
}

/// Keeps the place and the message of every panic from now on. They are still printed as usual.
pub(crate) fn keep_reasons() {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            LAST_PANIC.set(panic.to_string());
            print(panic);
        }));
    });
}

/// The place and the message of this thread's last panic.
pub(crate) fn reason() -> String {
    LAST_PANIC.with_borrow(String::clone)
}

/// Runs `work`, and gives the place and the message of its panic, if it panics.
pub fn failure_of(work: impl FnOnce()) -> Option<String> {
    keep_reasons();
    match panic::catch_unwind(AssertUnwindSafe(work)) {
        Ok(()) => None,
        Err(_) => Some(reason()),
    }
}

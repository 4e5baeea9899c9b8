//! The system's allocator, counting what each thread holds. An engine stays on its test's thread.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// A runaway is refused this much, which ends the process before it harms the machine.
const CEILING: isize = 1 << 30;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// False if the change is refused.
fn count(change: isize) -> bool {
    let held = HELD.get().saturating_add(change);
    if held <= CEILING {
        HELD.set(held);
        PEAK.set(PEAK.get().max(held));
    }
    held <= CEILING
}

// SAFETY: every block comes from `System` and goes back to it, with the caller's layout.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match count(layout.size() as isize) {
            true => unsafe { System.alloc(layout) },
            false => std::ptr::null_mut(),
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match count(size as isize - layout.size() as isize) {
            true => unsafe { System.realloc(block, layout, size) },
            false => std::ptr::null_mut(),
        }
    }
}

/// The bytes that this thread has allocated and not freed.
pub fn held() -> isize {
    HELD.get()
}

/// The most that `held` has been since this was last called.
pub fn take_peak() -> isize {
    PEAK.replace(HELD.get())
}

//! Advice to the system on how memory will be used.
#![allow(unsafe_code)]

/// Asks for large pages under a buffer that is large and will be filled from its start. Each small
/// page would cost a fault when it is first written, which can take longer than filling it.
pub fn prefer_large_pages<T>(buffer: &mut Vec<T>) {
    const LEAST_BYTES: usize = 4 << 20;
    let bytes = buffer.capacity() * size_of::<T>();
    if bytes >= LEAST_BYTES {
        advise(buffer.as_mut_ptr().cast(), bytes);
    }
}

#[cfg(target_os = "linux")]
fn advise(start: *mut u8, bytes: usize) {
    // Whole pages, so that the allocator's mapping stays in one piece and can still be moved.
    let before = start.addr() % rustix::param::page_size();
    let advice = rustix::mm::Advice::LinuxHugepage;
    // SAFETY: the advice changes no contents. If it is refused, nothing is lost but time.
    _ = unsafe { rustix::mm::madvise(start.wrapping_sub(before).cast(), before + bytes, advice) };
}

#[cfg(not(target_os = "linux"))]
fn advise(_: *mut u8, _: usize) {}

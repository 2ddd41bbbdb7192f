//! The two things that miniquad does not let us ask of X11.

use std::ffi::{CStr, c_int, c_void};

type Pending = unsafe extern "C" fn(*mut c_void) -> c_int;
type ErrorHandler = extern "C" fn(*mut c_void, *mut c_void) -> c_int;

/// The address of a function in a system library, which stays loaded for good.
#[cfg(target_os = "linux")]
fn function(library: &CStr, name: &CStr) -> Option<*mut c_void> {
    // SAFETY: both strings end in a zero, and these are libraries that miniquad loads too.
    let address = unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY);
        if library.is_null() {
            return None;
        }
        libc::dlsym(library, name.as_ptr())
    };
    (!address.is_null()).then_some(address)
}

#[cfg(not(target_os = "linux"))]
fn function(_library: &CStr, _name: &CStr) -> Option<*mut c_void> {
    None
}

/// Xlib ends the process when a request fails, as asking an old driver for OpenGL 2.1 does. With
/// this handler the failure reaches miniquad instead, and from there the user as a message.
pub fn survive_errors() {
    extern "C" fn carry_on(_display: *mut c_void, _error: *mut c_void) -> c_int {
        0
    }
    if let Some(address) = function(c"libX11.so.6", c"XSetErrorHandler") {
        // SAFETY: this is the function's signature in Xlib.h, and it needs no open display.
        unsafe {
            std::mem::transmute::<*mut c_void, unsafe extern "C" fn(ErrorHandler) -> *mut c_void>(address)(
                carry_on,
            )
        };
    }
}

/// The window's queue of events. To look at it is what lets an idle window sleep without drawing:
/// miniquad's own blocking loop cannot be woken by the server or by Ctrl-C.
pub struct EventQueue {
    display: *mut c_void,
    pending: Pending,
}

impl EventQueue {
    /// `None` unless this thread is drawing through GLX. It must not outlive the window.
    pub fn of_this_window() -> Option<Self> {
        let current = function(c"libGL.so.1", c"glXGetCurrentDisplay")?;
        let pending = function(c"libX11.so.6", c"XPending")?;
        // SAFETY: these are the functions' signatures in glx.h and Xlib.h.
        let (display, pending) = unsafe {
            let current = std::mem::transmute::<*mut c_void, unsafe extern "C" fn() -> *mut c_void>(current);
            (current(), std::mem::transmute::<*mut c_void, Pending>(pending))
        };
        (!display.is_null()).then_some(Self { display, pending })
    }

    pub fn has_events(&self) -> bool {
        // SAFETY: the display is open while the window is, and the raw pointer keeps us on its thread.
        unsafe { (self.pending)(self.display) > 0 }
    }
}

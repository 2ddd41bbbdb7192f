//! The two things that miniquad does not let us ask of X11.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};

type Handle = *mut c_void;
type ErrorHandler = Option<extern "C" fn(Handle, Handle) -> c_int>;
type OnDisplay = unsafe extern "C" fn(Handle) -> c_int;

const XLIB: &CStr = c"libX11.so.6";
const GLX: &CStr = c"libGL.so.1";

/// A function of a system library, which stays loaded for good.
///
/// # Safety
/// `F` must be a pointer to a function with the signature that the library's header gives.
#[cfg(target_os = "linux")]
unsafe fn function<F>(library: &CStr, name: &CStr) -> Option<F> {
    // SAFETY: both strings end in a zero, miniquad loads these libraries too, and the caller vouches for `F`.
    unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY);
        let address = if library.is_null() { library } else { libc::dlsym(library, name.as_ptr()) };
        (!address.is_null()).then(|| std::mem::transmute_copy(&address))
    }
}

#[cfg(not(target_os = "linux"))]
unsafe fn function<F>(_library: &CStr, _name: &CStr) -> Option<F> {
    None
}

/// Whether the driver refuses OpenGL 2.1, or `None` if it cannot be asked. When it refuses
/// miniquad, Xlib ends the process, so we ask first, on a connection that survives the answer.
pub fn driver_is_too_old() -> Option<bool> {
    /// `GLX_CONTEXT_MAJOR_VERSION_ARB` 2 and `GLX_CONTEXT_MINOR_VERSION_ARB` 1.
    const VERSION: [c_int; 5] = [0x2091, 2, 0x2092, 1, 0];
    type Choose = unsafe extern "C" fn(Handle, c_int, *const c_int, *mut c_int) -> *mut Handle;
    type Create = unsafe extern "C" fn(Handle, Handle, Handle, c_int, *const c_int) -> Handle;
    extern "C" fn carry_on(_display: Handle, _error: Handle) -> c_int {
        0
    }
    // SAFETY: the signatures are those of Xlib.h, glx.h and glxext.h. Every pointer is checked
    // before it is used, and none is used after the display is closed.
    unsafe {
        let open: unsafe extern "C" fn(*const c_char) -> Handle = function(XLIB, c"XOpenDisplay")?;
        let on_error: unsafe extern "C" fn(ErrorHandler) -> ErrorHandler =
            function(XLIB, c"XSetErrorHandler")?;
        let init_threads: unsafe extern "C" fn() -> c_int = function(XLIB, c"XInitThreads")?;
        let [screen, close, free] =
            [c"XDefaultScreen", c"XCloseDisplay", c"XFree"].map(|name| function::<OnDisplay>(XLIB, name));
        let (screen, close, free) = (screen?, close?, free?);
        let choose: Choose = function(GLX, c"glXChooseFBConfig")?;
        let create: Create = function(GLX, c"glXCreateContextAttribsARB")?;
        let destroy: unsafe extern "C" fn(Handle, Handle) = function(GLX, c"glXDestroyContext")?;
        init_threads();
        let display = open(null());
        if display.is_null() {
            return None;
        }
        // An X server resets when its last client leaves, and turns newcomers away meanwhile. This
        // second connection stays open, so that the window's own does not arrive just then.
        open(null());
        let (usual_handler, mut count) = (on_error(Some(carry_on)), 0);
        let configs = choose(display, screen(display), null(), &mut count);
        let context = (count > 0 && !configs.is_null())
            .then(|| create(display, *configs, null_mut(), 1, VERSION.as_ptr()));
        if let Some(context) = context {
            if !context.is_null() {
                destroy(display, context);
            }
            free(configs.cast());
        }
        close(display);
        on_error(usual_handler);
        context.map(|context| context.is_null())
    }
}

/// The window's queue of events. To look at it is what lets an idle window sleep without drawing:
/// miniquad's own blocking loop cannot be woken by the server or by Ctrl-C.
pub struct EventQueue {
    display: Handle,
    pending: OnDisplay,
}

impl EventQueue {
    /// `None` unless this thread is drawing through GLX. It must not outlive the window.
    pub fn of_this_window() -> Option<Self> {
        // SAFETY: the signatures are those of glx.h and Xlib.h.
        let (display, pending) = unsafe {
            let current: unsafe extern "C" fn() -> Handle = function(GLX, c"glXGetCurrentDisplay")?;
            (current(), function(XLIB, c"XPending")?)
        };
        (!display.is_null()).then_some(Self { display, pending })
    }

    pub fn has_events(&self) -> bool {
        // SAFETY: the display is open while the window is, and the raw pointer keeps us on its thread.
        unsafe { (self.pending)(self.display) > 0 }
    }
}

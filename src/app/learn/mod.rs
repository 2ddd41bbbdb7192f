//! Teaching: lessons, and the stepper that runs two actions one step at a time.

pub mod lesson;
pub mod stepper;

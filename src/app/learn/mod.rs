//! Teaching: lessons and their marking, the stepper that runs actions one step at a time, and the explorer that searches its schedules.

pub mod explorer;
pub mod lesson;
pub mod marking;
pub mod stepper;

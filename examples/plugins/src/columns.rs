use synquake::plugin::{Balancer, Info, Job, Parameter, Setup};

pub struct Columns {
    width: usize,
    threads: usize,
}

impl Balancer for Columns {
    const INFO: Info = Info::new("columns", "The threads take columns of the map in turn.")
        .parameters(&[Parameter::new("width", "Of a column, in world units", 1..=4096, 128)]);

    fn new(setup: &Setup) -> Self {
        Self { width: setup.parameter("width") as usize, threads: setup.threads }
    }

    fn assign(&mut self, jobs: &mut [Job]) {
        for job in jobs {
            job.thread = job.x as usize / self.width % self.threads;
        }
    }
}

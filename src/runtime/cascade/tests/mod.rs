mod behaviour;
mod random;
mod refusals;

use rayon::{ThreadPool, ThreadPoolBuilder};

fn pools() -> [ThreadPool; 4] {
    [1, 2, 3, 8].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build().unwrap())
}

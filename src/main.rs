#[cfg(feature = "game")]
#[global_allocator]
static ALLOCATOR: synquake::MeteredAllocator = synquake::MeteredAllocator;

fn main() -> std::process::ExitCode {
    synquake::run_command_line()
}

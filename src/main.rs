fn main() -> std::process::ExitCode {
    synquake::run_command_line()
}

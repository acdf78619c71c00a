fn main() -> std::process::ExitCode {
    mcpassay::cli::main()
}

fn main() -> std::process::ExitCode {
    suitelab::main()
}

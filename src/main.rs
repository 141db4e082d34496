fn main() -> std::process::ExitCode {
    selfdex::cli::main()
}

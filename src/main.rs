// It also serves tree-sitter's C, which spends much of a parse allocating.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    suitelab::main()
}

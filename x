#!/usr/bin/env bash
# Builds, runs and checks Tessir. On Debian, each command first installs the packages that it lacks.
set -euo pipefail

usage() {
    cat <<'END'
usage: ./x COMMAND [ARGUMENTS]

  run FILE [FLAGS]   build tessir-run, then compile and run an MLIR program
  test               lint, then run all tests and the loom models
  lint               check formatting, clippy's lints, the build without LLVM, and the API docs
  loom               run the loom models of the engine's concurrent code
  bless [FILTER]     rewrite the expected output of the file tests
  bench [FLAGS]      time tessir-opt beside mlir-opt (--help lists the flags)
  fuzz TARGET [SECONDS]  fuzz one of the targets in fuzz/fuzz_targets [default: 600 seconds]
  setup              only install the packages that the commands above need
END
}

root=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build_packages=(build-essential llvm-22-dev libzstd-dev zlib1g-dev)
# MLIR's tools are the oracle of the tests and the baseline of the benchmarks. GNU time measures peak memory.
# glslang compiles the test shaders, and SPIRV-Tools judges binaries. bsdutils has `script`, which fakes a terminal.
# LLD links AMD code objects, and Mesa has a Vulkan device that runs on the CPU, whose calls a layer checks.
check_packages=("${build_packages[@]}" bsdutils glslang-tools libvulkan1 lld-22 mesa-vulkan-drivers mlir-22-tools
    spirv-tools time vulkan-validationlayers)

fail() {
    echo "error: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        fail "sudo is missing; run this as root, then try again: $*"
    fi
}

# Messages go to standard error, so that standard output holds only what a program prints.
install_packages() {
    if ! command -v cargo >/dev/null; then
        PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
        command -v cargo >/dev/null || fail "cargo is missing; install Rust with rustup"
    fi
    # Without apt, or with an LLVM of the user's own, the build says what is missing.
    command -v apt-get >/dev/null && [[ -z ${LLVM_SYS_221_PREFIX:-} ]] || return 0

    local package missing=()
    for package in "$@"; do
        [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
    # A source that is out of reach fails the update, but the packages may come from another.
    as_root "${apt[@]}" update || true
    as_root "${apt[@]}" install -y --no-install-recommends "${missing[@]}" ||
        fail "cannot install ${missing[*]}; on Debian 12, LLVM 22 is in the bookworm-security suite, which must be enabled"
} >&2 </dev/null

lint() {
    cargo fmt --version >/dev/null 2>&1 || rustup component add rustfmt
    cargo clippy --version >/dev/null 2>&1 || rustup component add clippy
    cargo fmt --all --check
    # rustfmt leaves comments, strings and the inside of macros as they are.
    if LC_ALL=C.UTF-8 grep -rnE '^.{121}' --include='*.rs' --exclude-dir=target .; then
        fail "these lines are longer than 120 columns"
    fi
    cargo clippy --locked --workspace --all-targets -- -D warnings
    # Alone, the facade has its `llvm` feature off. Each family must also build without the others.
    cargo check --locked -p tessir
    for family in "" llvm-dialects spirv-dialects tensor-dialects transform-dialects; do
        cargo check --locked -p tessir --no-default-features --features "$family"
    done
    RUSTDOCFLAGS="${RUSTDOCFLAGS:-} -D warnings" cargo doc --locked --workspace --no-deps --lib
}

loom() {
    # Each further preemption takes several times as long.
    LOOM_MAX_PREEMPTIONS=${LOOM_MAX_PREEMPTIONS:-5} RUSTFLAGS="--cfg tessir_loom" \
        cargo test --locked -p tessir-engine -p tessir-gpu-systems --lib --test loom --target-dir target/loom loom_
}

command=${1:-}
(($#)) && shift
# `run` stays in the caller's folder, to which its arguments are relative.
[[ $command == run ]] || cd "$root"

case $command in
run)
    (($#)) || fail "name a file to run, as in: ./x run examples/matmul.mlir"
    install_packages "${build_packages[@]}"
    # Programs call the run-time crate while they run, so it alone is optimised.
    exec cargo run --profile quick --config profile.quick.package.tessir-runtime.opt-level=2 \
        --manifest-path "$root/Cargo.toml" -p tessir-cli --bin tessir-run -- "$@"
    ;;
test)
    install_packages "${check_packages[@]}"
    lint
    cargo test --locked --workspace --no-fail-fast
    loom
    ;;
lint | loom)
    install_packages "${build_packages[@]}"
    "$command"
    ;;
bless)
    install_packages "${build_packages[@]}"
    TESSIR_BLESS=1 cargo test --workspace --test files -- "$@"
    ;;
bench)
    install_packages "${check_packages[@]}"
    cargo build --release -p tessir-cli --bin tessir-opt --bin tessir-translate
    exec cargo run --release -p tessir-tests --bin bench -- "$@"
    ;;
fuzz)
    (($#)) || fail "name a target: $(basename -s .rs fuzz/fuzz_targets/*.rs | xargs)"
    install_packages "${check_packages[@]}"
    command -v cargo-fuzz >/dev/null || cargo install --locked cargo-fuzz
    [[ -d fuzz/corpus ]] || cargo run -p tessir-fuzz --example seed
    # Sanitizers need a nightly compiler. Overflow checks and debug assertions are on.
    CARGO_PROFILE_RELEASE_LTO=off CARGO_PROFILE_RELEASE_OPT_LEVEL=1 exec cargo fuzz run --sanitizer none --codegen-units 256 "$1" -- \
        -max_total_time="${2:-600}" -timeout=25 -len_control=0
    ;;
setup)
    install_packages "${check_packages[@]}"
    ;;
help | -h | --help)
    usage
    ;;
*)
    usage >&2
    exit 1
    ;;
esac

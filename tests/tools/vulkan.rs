//! Programs and shaders that run on a Vulkan device, such as that of Debian's `mesa-vulkan-drivers`.

use std::path::{Path, PathBuf};
use std::process::Command;

use tessir::vulkan::{Device, Error};
use tessir_tests::generate::layers;
use tessir_tests::gpu::{self, Program, vulkan_runner as on_vulkan};
use tessir_tests::tool;

fn project_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(path)
}

/// Checks that a program prints the numbers which the CPU has computed.
fn check<T: Into<f64>>(file: &str, expected: impl IntoIterator<Item = T>) {
    let printed = tool::output(on_vulkan().arg(project_file(file)), "").unwrap();
    let words =
        printed.lines().filter(|line| !line.contains("base@")).flat_map(|line| line.split(['[', ']', ',', ' ']));
    let numbers: Vec<f64> = words.filter(|word| !word.is_empty()).map(|word| word.parse().unwrap()).collect();
    assert_eq!(numbers, expected.into_iter().map(Into::into).collect::<Vec<_>>());
}

#[test]
fn each_program_prints_what_it_says() {
    let mut programs = Program::all_in("");
    programs.extend(if gpu::is_cuda() { Program::all_in("cuda") } else { Vec::new() });
    assert!(!programs.is_empty());
    for program in programs {
        program.check(&tool::output(gpu::runner().arg(&program.path), "").unwrap());
    }
}

#[test]
fn the_validation_layer_watches_these_tests() {
    let outcome = tool::run(on_vulkan().env("VK_LOADER_DEBUG", "layer"), &launch(1, "", "")).unwrap();
    let is_loaded = |line: &str| line.contains("Insert instance layer") && line.contains("VK_LAYER_KHRONOS_validation");
    assert!(outcome.stderr.lines().any(is_loaded), "`./x setup` installs it: {}", outcome.stderr);
}

#[test]
fn floats_are_added_as_written() {
    check("tests/vulkan/kahan.mlir", [1000]);
}

#[test]
fn an_index_has_64_bits() {
    check("tests/vulkan/wide_index.mlir", [1e10]);
}

#[test]
fn asynchronous_ops_add_vectors() {
    check("tests/vulkan/vector_add.mlir", (0..16).map(|i| i + 100));
}

#[test]
fn rows_of_a_dynamic_shape_are_summed() {
    check("tests/vulkan/row_sums.mlir", (0..4).map(|row| (0..32).map(|column| row * column).sum::<i32>()));
}

#[test]
fn the_example_multiplies_matrices() {
    let dot = |row: i32, column: i32| (0..20).map(|k| (row - k) * (k - column)).sum::<i32>();
    check("examples/gpu_matmul.mlir", (0..30).map(|position| dot(position / 6, position % 6)));
}

#[test]
fn scalars_of_each_type_arrive() {
    let thread = |x: f64| [f64::from(x != 1.0), x - 100.0, x - 30000.0, x - 5e9, x - 7.0, x - 1.5, 0.25 * x - 1000.5];
    check("tests/vulkan/scalars.mlir", [0.0, 1.0, 2.0].into_iter().flat_map(thread));
}

#[test]
fn views_may_be_strided_and_overlap() {
    let mut table: Vec<i32> = (0..24).collect();
    for (i, j) in (0..6).map(|position| (position / 3, position % 3)) {
        table[7 + 12 * i + 2 * j] += [100, 1000][i] * table[20 - 6 * j + 2 * i];
        table[0] -= 1;
    }
    check("tests/vulkan/views.mlir", table.repeat(2));
}

#[test]
fn blocks_of_any_size_share_memory() {
    let mut list = [1; 24];
    for size in [2, 4, 6, 8] {
        list.chunks_mut(size).for_each(<[i32]>::reverse);
        list.iter_mut().zip(0..).for_each(|(value, place)| *value = 2 * *value + place);
    }
    check("tests/vulkan/blocks.mlir", list);
}

#[test]
fn no_atomic_update_is_lost() {
    let sum = (0..256).sum::<i32>();
    let mixed = (0..256).fold(0, |bits, id| bits ^ (id * id));
    let integers = [sum, -255, mixed, 3 * 256, 3 * sum].map(f64::from);
    check("tests/vulkan/atomics.mlir", integers.into_iter().chain([f64::from(sum) + 0.5, 255.0, f64::from(sum) + 2.5]));
}

#[test]
fn a_kernel_may_be_outlined_and_reduce_over_its_block() {
    let sum = |size: i32| (0..size).map(|x| 10 * x + [5, 7][x as usize % 2]).sum::<i32>();
    check("tests/vulkan/outlined.mlir", [sum(3), sum(3), sum(20), sum(20)]);
}

/// A program that prints 7 and then launches `body` with `%size` threads, a number that only the running program knows.
fn launch(size: i64, memory: &str, body: &str) -> String {
    format!(
        "func.func @run(%size: index, %list: memref<4xi32>) {{
           %c1 = arith.constant 1 : index
           %big = arith.shli %size, %size : index
           %seven = arith.constant 7 : i32
           vector.print %seven : i32
           gpu.launch blocks(%a, %b, %c) in (%d = %c1, %e = %c1, %f = %c1) threads(%x, %y, %z) in (%g = %size, \
           %h = %c1, %i = %c1) {memory} {{
             {body}
             gpu.terminator
           }}
           return
         }}
         func.func @main() {{
           %size = arith.constant {size} : index
           %list = memref.alloc() : memref<4xi32>
           call @run(%size, %list) : (index, memref<4xi32>) -> ()
           return
         }}"
    )
}

#[test]
fn what_a_device_cannot_run_is_a_located_error() {
    let store = "memref.store %seven, %list[%big] : memref<4xi32>";
    let shuffle = |width: &str| {
        format!(
            "%wide = arith.constant 256 : i32 %varying = arith.index_cast %big : index to i32
             %read, %is_valid = gpu.shuffle down %seven, %seven, {width} : i32
             memref.store %read, %list[%c1] : memref<4xi32>"
        )
    };
    let cases = [
        (launch(1 << 20, "", ""), "7\n", ":6:", "needs 1048576 threads in a block"),
        (launch(1, "private(%p: memref<1000000xi32, 5>)", ""), "", ":6:", "4000000 bytes of private memory"),
        (launch(-1, "", ""), "7\n", ":6:", "the negative size -1"),
        (launch(1, "", &shuffle("%wide")), "", ":8:", "lanes of the target's 'subgroup_size'"),
        (launch(16, "", &shuffle("%varying")), "7\n", ":6:", "wider than this device's subgroups"),
        (include_str!("../vulkan/large_workgroup.mlir").into(), "", ":5:", "4294967296 bytes of workgroup memory"),
        (launch(1, "workgroup(%w: memref<1000000xi32, 3>)", ""), "", ":6:", "4000000 bytes of workgroup memory"),
        (
            launch(
                1,
                "",
                "%m = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>> %v = arith.constant 1 : \
                 i8 memref.store %v, %m[%x] : memref<?xi8, #gpu.address_space<workgroup>>",
            ),
            "",
            ":7:",
            "static size",
        ),
        (
            launch(
                1,
                "",
                "%m = memref.alloca() : memref<4xi32> memref.copy %m, %list : memref<4xi32> to memref<4xi32>",
            ),
            "",
            ":7:",
            "cannot have a memref",
        ),
        (launch(1, "", "gpu.printf \"hello\""), "", ":7:", "for the Vulkan device"),
        (
            "func.func @main() { %m = memref.alloc() : memref<4xi32> gpu.dealloc %m : memref<4xi32> return }".into(),
            "",
            ":1:",
            "does not come from 'gpu.alloc'",
        ),
        (
            "func.func @main() { %m = gpu.alloc() : memref<1000000000000000xi32> return }".into(),
            "",
            ":1:",
            "bytes of memory",
        ),
    ];
    for (program, printed, line, reason) in cases {
        let outcome = tool::run(&mut on_vulkan(), &program).unwrap();
        assert_eq!((outcome.status.code(), &*outcome.stdout), (Some(1), printed), "{reason}: {}", outcome.stderr);
        assert!(outcome.stderr.contains(line) && outcome.stderr.contains(reason), "{reason}: {}", outcome.stderr);
    }
    assert_eq!(tool::output(&mut on_vulkan(), &launch(0, "", store)).unwrap(), "7\n");
}

#[test]
fn a_long_loop_is_right_or_an_error() {
    let outcome = tool::run(on_vulkan().arg(project_file("tests/vulkan/long_loop.mlir")), "").unwrap();
    match outcome.status.code() {
        Some(0) => assert_eq!(outcome.stdout, "60000\n100000\n"),
        code => assert_eq!((code, &*outcome.stdout, outcome.stderr.contains("65,535")), (Some(1), "60000\n", true)),
    }
}

#[test]
fn kernels_of_tensors_give_what_plain_loops_give() {
    for seed in 0..10 {
        let program = layers(seed, 12);
        let expected = tool::output(tool::tessir("tessir-run").arg("-O0"), &program).unwrap();
        assert_eq!(tool::output(&mut gpu::runner(), &program).unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn an_assertion_in_a_tensor_op_stops_the_kernels_after_it() {
    let outcome = tool::run(gpu::runner().arg(project_file("tests/vulkan/bad_token.mlir")), "").unwrap();
    assert_eq!((outcome.status.code(), &*outcome.stdout), (Some(1), "60\ntoo large\n"), "{}", outcome.stderr);
    assert!(outcome.stderr.contains("failed assertion"), "{}", outcome.stderr);
}

#[test]
fn a_kernel_may_read_more_tensors_than_a_device_can_bind() {
    const TYPE: &str = "tensor<2xi32>";
    let mut program = format!("func.func @main() -> i32 {{\n%sum0 = arith.constant dense<0> : {TYPE}\n");
    for term in 1..=60 {
        let before = term - 1;
        program += &format!("%term{term} = arith.constant dense<[0, {term}]> : {TYPE}\n");
        program += &format!("%sum{term} = arith.addi %sum{before}, %term{term} : {TYPE}\n");
    }
    program +=
        &format!("%1 = arith.constant 1 : index\n%sum = tensor.extract %sum60[%1] : {TYPE}\nreturn %sum : i32 }}");
    assert_eq!(tool::output(&mut gpu::runner(), &program).unwrap(), "1830\n");
}

#[test]
fn without_a_driver_it_says_what_to_install() {
    let folder = tempfile::tempdir().unwrap();
    let missing = folder.path().join("driver.json");
    let mut command = on_vulkan();
    let outcome =
        tool::run(command.env("VK_DRIVER_FILES", &missing).env("VK_ICD_FILENAMES", &missing), &launch(1, "", ""))
            .unwrap();
    assert_eq!((outcome.status.code(), &*outcome.stdout), (Some(1), ""));
    assert!(outcome.stderr.contains("mesa-vulkan-drivers"), "{}", outcome.stderr);
}

#[test]
fn a_shader_computes_the_same_after_a_round_trip() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("loops.comp");
    let binary = folder.path().join("loops.spv");
    // The threads of this shader write to each other's elements, so only one runs.
    let text = std::fs::read_to_string(project_file("backends/spirv/tests/binaries/shaders/loops.comp")).unwrap();
    std::fs::write(&source, text.replace("local_size_x = 8", "local_size_x = 1")).unwrap();
    tool::output(Command::new("glslangValidator").arg("-V").arg(&source).arg("-o").arg(&binary), "").unwrap();
    let bytes = std::fs::read(binary).unwrap();
    let original: Vec<u32> = bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes).collect();
    let module = tessir::spirv::deserialize(&tessir::Context::new(&tessir::all_dialects()), &bytes).unwrap();
    let again = tessir::spirv::serialize(&module, &Default::default()).unwrap();

    let device = Device::open().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    let run = |binary: &[u32], name: &str, input: &[u8]| {
        let mut data = input.to_vec();
        // SAFETY: The shader's one resource is this buffer, and the data keep its indices inside it.
        #[allow(unsafe_code)]
        unsafe { device.dispatch(binary, name, [1; 3], &mut [&mut data]) }.map(|()| data)
    };
    for _ in 0..12 {
        let input: Vec<u8> = (0..32).flat_map(|_| random.i32(-1..30).to_ne_bytes()).collect();
        let output = run(&original, "main", &input).unwrap();
        assert_ne!(output, input);
        assert_eq!(run(&again, "main", &input).unwrap(), output);
    }
    assert!(matches!(run(&original, "other", &[]), Err(Error::NoEntryPoint(_))));
}

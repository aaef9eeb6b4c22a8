//! The C function for a function of the module. It turns its parameters into words, and words into its results.

use tessir_engine::{Context, DYNAMIC, Type};

use super::c_types::{Passed, SIZES};
use crate::jit::entries::Function;

pub(super) struct Export {
    pub(super) name: String,
    inputs: Vec<Passed>,
    results: Vec<Passed>,
}

/// Each of `list` with its position and its first word.
fn placed(list: &[Passed]) -> impl Iterator<Item = (usize, usize, &Passed)> {
    list.iter()
        .enumerate()
        .scan(0, |next, (position, passed)| Some((position, std::mem::replace(next, *next + passed.words()), passed)))
}

impl Export {
    pub(super) fn new(cx: &Context, name: String, function: &Function) -> Result<Self, String> {
        let input = |&ty: &Type| {
            let advice = "take numbers, and ranked tensors or plain memrefs of numbers of at most 64 bits";
            Passed::of(cx, ty).ok_or_else(|| format!("C cannot pass a {}; {advice}", ty.display(cx)))
        };
        let result = |&ty: &Type| {
            let advice = "return numbers, and ranked tensors of numbers of at most 64 bits";
            let passed = Passed::of(cx, ty).filter(|passed| !passed.is_memref);
            passed.ok_or_else(|| format!("C cannot receive a {}; {advice}", ty.display(cx)))
        };
        Ok(Self {
            name,
            inputs: function.inputs.iter().map(input).collect::<Result<_, _>>()?,
            results: function.results.iter().map(result).collect::<Result<_, _>>()?,
        })
    }

    /// How many words the compiled function takes and returns.
    pub(super) fn words(&self) -> (usize, usize) {
        (self.inputs.iter().map(Passed::words).sum(), self.results.iter().map(Passed::words).sum())
    }

    fn signature(&self) -> String {
        let mut parameters = Vec::new();
        for (position, input) in self.inputs.iter().enumerate() {
            let c_type = &input.c_type;
            parameters.push(match input.shape {
                None => format!("{c_type} input{position}"),
                Some(_) if input.is_memref => format!("{c_type} *input{position}"),
                Some(_) => format!("const {c_type} *input{position}"),
            });
            parameters.extend(input.dynamic_dims().map(|dim| format!("int64_t input{position}_size{dim}")));
        }
        for (position, result) in self.results.iter().enumerate() {
            let stars = if result.is_dynamic() { "**" } else { "*" };
            parameters.push(format!("{} {stars}result{position}", result.c_type));
            parameters.extend(result.dynamic_dims().map(|dim| format!("int64_t *result{position}_size{dim}")));
        }
        format!("int {}({})", self.name, if parameters.is_empty() { "void".into() } else { parameters.join(", ") })
    }

    pub(super) fn declaration(&self) -> String {
        let mut text = String::from("\n/*\n");
        for (position, input) in self.inputs.iter().enumerate() {
            text += &format!(" * input{position}: {}\n", input.description);
        }
        for (position, result) in self.results.iter().enumerate() {
            let owner = if result.is_dynamic() { "; the caller frees it" } else { "" };
            text += &format!(" * result{position}: {}{owner}\n", result.description);
        }
        format!("{text} */\n{};\n", self.signature())
    }

    /// The function, which calls the compiled one at `index`.
    pub(super) fn definition(&self, index: usize) -> String {
        let (inputs, results) = self.words();
        let mut lines = vec![
            format!("{} {{", self.signature()),
            format!("uint64_t in[{inputs} + 1] = {{0}};"),
            format!("uint64_t out[{results} + 1] = {{0}};"),
        ];
        self.pack(&mut lines);
        lines.push(format!("int status = tessirCall({index}, in, out);"));
        lines.push("if (status != tessirOk) return status;".into());
        self.unpack(&mut lines);
        lines.push("return status;\n}\n".into());
        lines.join("\n")
    }

    fn pack(&self, lines: &mut Vec<String>) {
        for (position, word, input) in placed(&self.inputs) {
            let name = format!("input{position}");
            let Some(shape) = &input.shape else {
                lines.push(format!("__builtin_memcpy(in + {word}, &{name}, sizeof {name});"));
                continue;
            };
            for (dim, &size) in shape.iter().enumerate() {
                let size = if size == DYNAMIC { format!("{name}_size{dim}") } else { size.to_string() };
                lines.push(format!("in[{}] = {size};", word + SIZES + dim));
            }
            let describe = format!("tessirDescribe(in + {word}, {}, {name}, {})", shape.len(), input.size);
            lines.push(format!("if (!{describe}) return tessirBadSize;"));
        }
    }

    /// All memory is found before any result is written.
    fn unpack(&self, lines: &mut Vec<String>) {
        let buffer = |word: usize, result: &Passed| {
            format!("out + {word}, {}, {}", result.shape.as_ref().map_or(0, Vec::len), result.size)
        };
        let dynamic = || placed(&self.results).filter(|(.., result)| result.is_dynamic());
        for (position, word, result) in dynamic() {
            lines.push(format!("void *room{position} = tessirRoom({});", buffer(word, result)));
            lines.push(format!("if (!room{position}) status = tessirNoMemory;"));
        }
        lines.push("if (status != tessirOk) {".into());
        lines.extend(dynamic().map(|(position, ..)| format!("__builtin_free(room{position});")));
        lines.push("} else {".into());
        for (position, word, result) in placed(&self.results) {
            let name = format!("result{position}");
            let deliver =
                |target: &str| format!("tessirDeliver({target}, {}, {});", buffer(word, result), result.is_boolean);
            if result.is_dynamic() {
                lines.push(deliver(&format!("*{name} = room{position}")));
                lines.extend(
                    result.dynamic_dims().map(|dim| format!("*{name}_size{dim} = out[{}];", word + SIZES + dim)),
                );
            } else if result.shape.is_some() {
                lines.push(deliver(&name));
            } else if result.is_boolean {
                lines.push(format!("*{name} = out[{word}] & 1;"));
            } else {
                lines.push(format!("__builtin_memcpy({name}, out + {word}, sizeof *{name});"));
            }
        }
        lines.push("}".into());
        let tensors = placed(&self.results).filter(|(.., result)| result.shape.is_some());
        let allocations: Vec<String> = tensors.map(|(_, word, _)| format!("out[{word}]")).collect();
        if !allocations.is_empty() {
            lines.push(format!("tessirFreeAll((uint64_t[]){{{}}}, {});", allocations.join(", "), allocations.len()));
        }
    }
}

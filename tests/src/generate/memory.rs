//! Statements of `memref`.

use super::writer::{Type, Value, Writer};

const TABLE_TYPE: &str = "memref<8xi32>";

/// A memref of rank two whose sizes are powers of two, and whose elements are all set.
#[derive(Clone)]
pub(super) struct Buffer {
    name: String,
    ty: String,
    element: Type,
    sizes: [u32; 2],
}

impl Writer {
    pub(super) fn table_definition(&mut self) {
        let numbers = [(); 8].map(|()| self.random.i32(..));
        self.line(format_args!("memref.global \"private\" constant @table : {TABLE_TYPE} = dense<{numbers:?}>"));
    }

    pub(super) fn table_lookup(&mut self) -> Value {
        let id = self.unique();
        let index = self.masked(Type::Index, 7);
        self.line(format_args!("%m{id} = memref.get_global @table : {TABLE_TYPE}"));
        self.op(Type::I32, format_args!("memref.load %m{id}[{index}] : {TABLE_TYPE}"))
    }

    /// Stores into a live buffer half of the time, and then loads from one.
    pub(super) fn access_buffer(&mut self) -> Value {
        let Buffer { name, ty, element, sizes } = self.buffers[self.random.usize(..self.buffers.len())].clone();
        if self.random.bool() {
            let value = self.pick(element);
            let [row, column] = sizes.map(|size| self.masked(Type::Index, size - 1));
            self.line(format_args!("memref.store {value}, {name}[{row}, {column}] : {ty}"));
        }
        let [row, column] = sizes.map(|size| self.masked(Type::Index, size - 1));
        self.op(element, format_args!("memref.load {name}[{row}, {column}] : {ty}"))
    }

    /// Allocates a buffer, lets `nested` statements use it and views of it, and digests what they leave in it.
    pub(super) fn with_buffer(&mut self, nested: usize) {
        let outer = self.buffers.len();
        let on_stack = self.random.u8(..3) == 0;
        let buffer = self.allocate(if on_stack { "alloca" } else { "alloc" });
        self.fill(&buffer);
        let top = self.half(&buffer, 0);
        let bottom = self.half(&buffer, 1);
        self.buffers.extend([buffer.clone(), bottom.clone()]);
        self.statements(nested);
        self.buffers.truncate(outer);
        if self.random.u8(..3) == 0 {
            self.line(format_args!("memref.copy {}, {} : {} to {}", bottom.name, top.name, bottom.ty, top.ty));
        }
        let contents = self.digest_buffer(&buffer);
        self.offer(contents);
        if !on_stack {
            self.line(format_args!("memref.dealloc {} : {}", buffer.name, buffer.ty));
        }
    }

    fn allocate(&mut self, operation: &str) -> Buffer {
        let name = format!("%m{}", self.unique());
        let element = self.any_type();
        let sizes @ [rows, columns] = [self.choose(&[2, 4]), self.choose(&[2, 4, 8])];
        let (shape, operand) = match self.random.u8(..3) {
            0 => ("?".to_owned(), self.literal(Type::Index, rows).to_string()),
            _ => (rows.to_string(), String::new()),
        };
        let ty = format!("memref<{shape}x{columns}x{element}>");
        self.line(format_args!("{name} = memref.{operation}({operand}) : {ty}"));
        Buffer { name, ty, element, sizes }
    }

    fn fill(&mut self, Buffer { name, ty, element, sizes: [rows, columns] }: &Buffer) {
        let row = self.fresh(Type::Index);
        let column = self.fresh(Type::Index);
        let base = self.pick(Type::Index);
        self.region(format_args!("affine.for {row} = 0 to {rows}"), &[], |writer| {
            writer.region(format_args!("affine.for {column} = 0 to {columns}"), &[], |writer| {
                let map = format!("affine_map<(d0, d1) -> (d0 * {columns} + d1)>");
                let position = writer.op(Type::Index, format_args!("affine.apply {map}({row}, {column})"));
                let number = writer.binary("arith.xori", base, position);
                let value = writer.convert(number, *element);
                writer.line(format_args!("affine.store {value}, {name}[{row}, {column}] : {ty}"));
            });
        });
    }

    /// Views every second column of the top (0) or bottom (1) half of the rows.
    fn half(&mut self, whole: &Buffer, which: u32) -> Buffer {
        let name = format!("%m{}", self.unique());
        let element = whole.element;
        let stride = whole.sizes[1];
        let sizes @ [rows, columns] = whole.sizes.map(|size| size / 2);
        let row = which * rows;
        let offset = which * rows * stride + 1;
        let ty = format!("memref<{rows}x{columns}x{element}, strided<[{stride}, 2], offset: {offset}>>");
        let window = format!("[{row}, 1] [{rows}, {columns}] [1, 2]");
        self.line(format_args!("{name} = memref.subview {}{window} : {} to {ty}", whole.name, whole.ty));
        Buffer { name, ty, element, sizes }
    }

    fn digest_buffer(&mut self, Buffer { name, ty, element, sizes: [rows, columns] }: &Buffer) -> Value {
        let zero = self.literal(Type::Index, 0);
        let size = self.op(Type::Index, format_args!("memref.dim {name}, {zero} : {ty}"));
        let initial = self.convert(size, Type::I64);
        let [result, carried, at] = [Type::I64, Type::I64, Type::Index].map(|ty| self.fresh(ty));
        let range = format!("{at} = 0 to {}", rows * columns);
        let header = format_args!("{result} = affine.for {range} iter_args({carried} = {initial}) -> (i64)");
        self.region(header, &[carried], |writer| {
            let subscripts = format!("{at} floordiv {columns}, {at} mod {columns}");
            let value = writer.op(*element, format_args!("affine.load {name}[{subscripts}] : {ty}"));
            writer.offer(value);
            let digest = writer.digest();
            writer.line(format_args!("affine.yield {digest} : i64"));
        });
        result
    }
}

// What translation needs of LLVM and its C interface lacks. Each function is one call; `raw.rs` declares them.

#include <deque>

#include <llvm/Analysis/TargetFolder.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/TargetParser/Host.h>

using namespace llvm;

namespace {

// A builder that folds constants under a data layout of its own. The C interface uses only a builder's base class, which
// calls the folder through a reference, so it works on this one too.
struct Builder : IRBuilder<TargetFolder> {
  Builder(Module &m, std::unique_ptr<DataLayout> own) : IRBuilder(m.getContext(), TargetFolder(*own)), layout(std::move(own)) {}
  std::unique_ptr<DataLayout> layout;
  // Resolving a cycle may merge nodes, so they are kept through references that follow that.
  std::deque<TrackingMDRef> nodes;
};

struct Stream : raw_ostream {
  using Write = void (*)(void *, const char *, size_t);
  Stream(Write write, void *sink) : write(write), sink(sink) { SetBufferSize(1 << 16); }
  ~Stream() override { flush(); }
  void write_impl(const char *text, size_t len) override { write(sink, text, len), written += len; }
  uint64_t current_pos() const override { return written; }
  Write write;
  void *sink;
  uint64_t written = 0;
};

// The layout of the module's triple, or else of this machine, with what the module's own layout says on top.
DataLayout completed_layout(Module &m) {
  Triple triple = m.getTargetTriple().empty() ? Triple(sys::getDefaultTargetTriple()) : m.getTargetTriple();
  std::string machine = triple.computeDataLayout(), own = m.getDataLayoutStr();
  std::string both = machine + (machine.empty() || own.empty() ? "" : "-") + own;
  return expectedToOptional(DataLayout::parse(both)).value_or(m.getDataLayout());
}

template <class Node, class... Args> Metadata *make(bool distinct, Args &&...args) {
  return distinct ? Node::getDistinct(args...) : Node::get(args...);
}

} // namespace

extern "C" {

Builder *tessir_new_builder(Module *m, bool has_whole_layout) {
  return new Builder(*m, std::make_unique<DataLayout>(has_whole_layout ? m->getDataLayout() : completed_layout(*m)));
}
void tessir_free_builder(Builder *b) { delete b; }
size_t tessir_track(Builder *b, Metadata *node) { return b->nodes.emplace_back(node), b->nodes.size() - 1; }
Metadata *tessir_tracked(Builder *b, size_t index) { return b->nodes[index].get(); }

Value *tessir_extract(Builder *b, Value *whole, const unsigned *path, size_t len) {
  return b->CreateExtractValue(whole, {path, len});
}
Value *tessir_insert(Builder *b, Value *whole, Value *part, const unsigned *path, size_t len) {
  return b->CreateInsertValue(whole, part, {path, len});
}
Value *tessir_shuffle(Builder *b, Value *first, Value *second, const int *mask, size_t len) {
  return b->CreateShuffleVector(first, second, ArrayRef(mask, len));
}
Value *tessir_alloca(Builder *b, Type *element, unsigned space, Value *count, bool inalloca) {
  AllocaInst *slot = b->CreateAlloca(element, space, count);
  slot->setAlignment(std::max(slot->getAlign(), b->layout->getABITypeAlign(element)));
  return slot->setUsedWithInAlloca(inalloca), slot;
}
void tessir_move_to_start(Instruction *instruction, BasicBlock *block) { instruction->moveBefore(*block, block->begin()); }
Value *tessir_splat(VectorType *type, Constant *element) { return ConstantVector::getSplat(type->getElementCount(), element); }
Value *tessir_local_equivalent(GlobalValue *function) { return DSOLocalEquivalent::get(function); }

void tessir_set_dso_local(GlobalValue *global) { global->setDSOLocal(true); }
void tessir_set_thread_local(GlobalValue *global) { global->setThreadLocal(true); }
void tessir_add_global_attribute(GlobalVariable *global, LLVMAttributeRef attribute) {
  LLVMContext &c = global->getContext();
  global->setAttributes(global->getAttributes().addAttributes(c, AttributeSet::get(c, unwrap(attribute))));
}
bool tessir_computes_bf16(Module *m) {
  auto is_bf16 = [](Instruction &instruction) { return instruction.getType()->getScalarType()->isBFloatTy(); };
  return any_of(*m, [&](Function &function) { return any_of(instructions(function), is_bf16); });
}
bool tessir_is_flag(Attribute::AttrKind kind) { return Attribute::isEnumAttrKind(kind); }
bool tessir_takes_number(Attribute::AttrKind kind) { return Attribute::isIntAttrKind(kind); }

// These answer false or null where LLVM's C interface would end the process.
bool tessir_set_layout(Module *m, const char *text, size_t len) {
  auto layout = expectedToOptional(DataLayout::parse({text, len}));
  return layout && (m->setDataLayout(*layout), true);
}
bool tessir_fits_constraints(FunctionType *type, const char *text, size_t len) {
  return !errorToBool(InlineAsm::verify(type, {text, len}));
}
Type *tessir_target_type(LLVMContext *c, const char *name, size_t len, Type **types, size_t type_count, const unsigned *ints,
                         size_t int_count) {
  return expectedToOptional(TargetExtType::getOrError(*c, {name, len}, {types, type_count}, {ints, int_count})).value_or(nullptr);
}
Value *tessir_intrinsic(Module *m, Intrinsic::ID id, FunctionType *type) {
  SmallVector<Type *> overloads;
  return Intrinsic::getIntrinsicSignature(id, type, overloads) ? Intrinsic::getOrInsertDeclaration(m, id, overloads) : nullptr;
}
bool tessir_has_cpu(const Target *target, const char *triple, const char *cpu) {
  std::unique_ptr<MCSubtargetInfo> info(target->createMCSubtargetInfo(Triple(triple), "", ""));
  return info && info->isCPUStringValid(cpu);
}
bool tessir_has_feature(const Target *target, const char *triple, const char *feature) {
  std::unique_ptr<MCSubtargetInfo> info(target->createMCSubtargetInfo(Triple(triple), "", ""));
  return info && any_of(info->getAllProcessorFeatures(), [&](auto &known) { return StringRef(known.Key) == feature; });
}

bool tessir_enables_feature(const Target *target, const char *triple, const char *cpu, const char *features,
                            const char *feature) {
  std::unique_ptr<MCSubtargetInfo> info(target->createMCSubtargetInfo(Triple(triple), cpu, features));
  return info && any_of(info->getAllProcessorFeatures(),
                        [&](auto &known) { return StringRef(known.Key) == feature && info->hasFeature(known.Value); });
}

void tessir_print(Module *m, Stream::Write write, void *sink) {
  Stream stream(write, sink);
  m->print(stream, nullptr);
}

Metadata *tessir_distinct(LLVMContext *c, Metadata **items, size_t len, bool starts_with_itself) {
  MDNode *node = MDTuple::getDistinct(*c, {items, len});
  if (starts_with_itself)
    node->replaceOperandWith(0, node);
  return node;
}
Metadata *tessir_merge_locations(DILocation *first, DILocation *second) { return DILocation::getMergedLocation(first, second); }

// The order is that of `raw::Node`.
enum class Node : unsigned {
  File, CompileUnit, BasicType, CompositeType, DerivedType, StringType, SubroutineType, Subprogram, LexicalBlock, LexicalBlockFile,
  Module, Namespace, CommonBlock, LocalVariable, GlobalVariable, GlobalExpression, Label, ImportedEntity, Subrange, GenericSubrange,
  Location
};

// Makes a debug info node from the nodes `m` and numbers `n` that the attribute of the same name has, each in its order.
Metadata *tessir_debug_node(LLVMContext *context, Node kind, bool distinct, Metadata **m, const uint64_t *n) {
  LLVMContext &c = *context;
  auto s = [&](int i) { return cast_or_null<MDString>(m[i]); };
  auto u = [&](int i) { return unsigned(n[i]); };
  auto bits = [&](uint64_t count) -> Metadata * { return ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(c), count)); };
  Metadata *none = nullptr;
  MDString *blank = nullptr;
  auto plain = DINode::FlagZero;
  switch (kind) {
  case Node::File:
    return DIFile::get(c, s(0), s(1));
  case Node::CompileUnit:
    return DICompileUnit::getDistinct(c, DISourceLanguageName(uint16_t(n[0])), m[0], s(1), n[1], blank, 0, s(2), u(2), none, none, none,
                                      none, none, 0, true, false, u(3), false, blank, blank);
  case Node::BasicType:
    return DIBasicType::get(c, u(0), s(0), bits(n[1]), 0, u(2), 0, 0, plain);
  case Node::CompositeType:
    return make<DICompositeType>(distinct, c, u(0), s(0), m[1], u(1), m[2], m[3], bits(n[3]), u(4), bits(0), DINode::DIFlags(n[2]), m[8], 0u,
                                 std::nullopt, none, none, blank, none, m[4], m[7], m[6], m[5]);
  case Node::DerivedType:
    return DIDerivedType::get(c, u(0), s(0), none, 0, none, m[1], bits(n[1]), u(2), bits(n[3]),
                              n[4] >> 32 ? std::nullopt : std::optional(u(4)), std::nullopt, plain, m[2]);
  case Node::StringType:
    return DIStringType::get(c, u(0), s(0), m[1], m[2], m[3], bits(n[1]), u(2), u(3));
  case Node::SubroutineType:
    return DISubroutineType::get(c, plain, uint8_t(n[0]), m[0]);
  case Node::Subprogram:
    return make<DISubprogram>(distinct, c, m[1], s(2), s(3), m[4], u(0), m[5], u(1), none, 0u, 0, plain, DISubprogram::DISPFlags(n[2]), m[0],
                              none, none, m[6], none, m[7]);
  case Node::LexicalBlock:
    return DILexicalBlock::getDistinct(c, m[0], m[1], u(0), u(1));
  case Node::LexicalBlockFile:
    return DILexicalBlockFile::getDistinct(c, m[0], m[1], u(0));
  case Node::Module:
    return DIModule::get(c, m[0], m[1], s(2), s(3), s(4), s(5), u(0), n[1]);
  case Node::Namespace:
    return DINamespace::get(c, m[1], s(0), n[0]);
  case Node::CommonBlock:
    return DICommonBlock::get(c, m[0], m[1], s(2), m[3], u(0));
  case Node::LocalVariable:
    return DILocalVariable::get(c, m[0], s(1), m[2], u(0), m[3], u(1), DINode::DIFlags(n[3]), u(2), none);
  case Node::GlobalVariable:
    return DIGlobalVariable::getDistinct(c, m[0], s(1), s(2), m[3], u(0), m[4], n[1], n[2], none, none, u(3), none);
  case Node::GlobalExpression:
    return DIGlobalVariableExpression::get(c, m[0], m[1]);
  case Node::Label:
    return DILabel::get(c, m[0], s(1), m[2], u(0), 0, false, std::nullopt);
  case Node::ImportedEntity:
    return DIImportedEntity::get(c, u(0), m[0], m[1], m[2], u(1), s(3), m[4]);
  case Node::Subrange:
    return DISubrange::get(c, m[0], m[1], m[2], m[3]);
  case Node::GenericSubrange:
    return DIGenericSubrange::get(c, m[0], m[1], m[2], m[3]);
  case Node::Location:
    return DILocation::get(c, u(0), u(1), m[0], m[1]);
  }
  return nullptr;
}
}

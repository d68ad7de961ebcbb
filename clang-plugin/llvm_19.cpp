// What core/support/llvm_versions.h declares for LLVM 19.
#include "support/llvm_versions.h"

#include <llvm-c/IRReader.h>
#include <llvm/CodeGen/UnreachableBlockElim.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

using namespace llvm;

namespace {

bool add_newer_pass(StringRef name, FunctionPassManager &manager,
                    ArrayRef<PassBuilder::PipelineElement> /*inner*/) {
    if (name == "unreachableblockelim") {
        manager.addPass(UnreachableBlockElimPass());
    } else if (name == "scalarizer<load-store>") {
        ScalarizerPass scalarizer;
        scalarizer.setScalarizeLoadStore(true);
        manager.addPass(std::move(scalarizer));
    } else {
        return false;
    }
    return true;
}

template <class Code>
LLVMErrorRef run_passes(Code &code, const char *passes, LLVMTargetMachineRef machine) {
    PassBuilder builder(reinterpret_cast<TargetMachine *>(machine));
    LoopAnalysisManager loops;
    FunctionAnalysisManager functions;
    CGSCCAnalysisManager cycles;
    ModuleAnalysisManager modules;
    builder.registerLoopAnalyses(loops);
    builder.registerFunctionAnalyses(functions);
    builder.registerCGSCCAnalyses(cycles);
    builder.registerModuleAnalyses(modules);
    builder.crossRegisterProxies(loops, functions, cycles, modules);

    builder.registerPipelineParsingCallback(add_newer_pass);
    PassManager<Code> manager;
    if (Error error = builder.parsePassPipeline(manager, passes)) return wrap(std::move(error));
    manager.run(code, std::get<AnalysisManager<Code> &>(std::tie(functions, modules)));
    return nullptr;
}

} // namespace

LLVMErrorRef run_passes_on_module(LLVMModuleRef module, const char *passes,
                                  LLVMTargetMachineRef machine,
                                  LLVMPassBuilderOptionsRef /*options*/) {
    return run_passes(*unwrap(module), passes, machine);
}

LLVMErrorRef LLVMRunPassesOnFunction(LLVMValueRef function, const char *passes,
                                     LLVMTargetMachineRef machine,
                                     LLVMPassBuilderOptionsRef /*options*/) {
    return run_passes(*unwrap<Function>(function), passes, machine);
}

LLVMValueRef LLVMGetSwitchCaseValue(LLVMValueRef choice, unsigned successor) {
    return LLVMGetOperand(choice, 2 * successor);
}

// The older function frees its buffer.
LLVMBool LLVMParseIRInContext2(LLVMContextRef context, LLVMMemoryBufferRef buffer,
                               LLVMModuleRef *module, char **message) {
    LLVMMemoryBufferRef copy = LLVMCreateMemoryBufferWithMemoryRangeCopy(
        LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer), "");
    return LLVMParseIRInContext(context, copy, module, message);
}

LLVMBool LLVMIsAtomic(LLVMValueRef inst) { return unwrap<Instruction>(inst)->isAtomic(); }

unsigned LLVMGetSyncScopeID(LLVMContextRef context, const char *name, size_t length) {
    return unwrap(context)->getOrInsertSyncScopeID({name, length});
}

// The NVPTX back end has no fence instruction yet, and only GPU code comes here.
LLVMValueRef LLVMBuildFenceSyncScope(LLVMBuilderRef builder, LLVMAtomicOrdering /*ordering*/,
                                     unsigned /*scope*/, const char * /*name*/) {
    return wrap(unwrap(builder)->CreateIntrinsic(Intrinsic::nvvm_membar_gl, {}, {}));
}

// Nor does it have scopes, or ordered loads and stores: it takes relaxed ones between fences.
LLVMValueRef limit_to_scope(LLVMValueRef inst, unsigned scope) {
    Instruction *atomic = unwrap<Instruction>(inst);
    auto *exchange = dyn_cast<AtomicCmpXchgInst>(atomic);
    bool is_ordered = exchange ? isStrongerThanMonotonic(exchange->getMergedOrdering())
                               : LLVMGetOrdering(inst) > LLVMAtomicOrderingMonotonic;
    if (!is_ordered || isa<AtomicRMWInst>(atomic)) return inst;
    auto fence_before = [&](Instruction *position) {
        IRBuilder<> builder(position);
        return LLVMBuildFenceSyncScope(wrap(&builder), LLVMAtomicOrderingAcquireRelease, scope, "");
    };
    LLVMValueRef first = fence_before(atomic);
    if (isa<FenceInst>(atomic)) {
        atomic->eraseFromParent();
        return first;
    }
    fence_before(atomic->getNextNode());
    if (!exchange) LLVMSetOrdering(inst, LLVMAtomicOrderingMonotonic);
    return inst;
}

// The masked ones take an alignment, of which the least is always true.
LLVMValueRef build_changed_intrinsic(LLVMBuilderRef builder, const char *name,
                                     LLVMValueRef *arguments) {
    IRBuilder<> &build = *unwrap(builder);
    auto at = [&](unsigned i) { return unwrap(arguments[i]); };
    StringRef wanted = name;
    if (wanted == "llvm.lifetime.start") return wrap(build.CreateLifetimeStart(at(0)));
    if (wanted == "llvm.masked.load")
        return wrap(build.CreateMaskedLoad(at(2)->getType(), at(0), Align(1), at(1), at(2)));
    if (wanted == "llvm.masked.store")
        return wrap(build.CreateMaskedStore(at(0), at(1), Align(1), at(2)));
    if (wanted == "llvm.masked.scatter")
        return wrap(build.CreateMaskedScatter(at(0), at(1), Align(1), at(2)));
    if (wanted == "llvm.nvvm.barrier.cta.sync.all")
        return wrap(build.CreateIntrinsic(Intrinsic::nvvm_barrier_sync, {}, {at(0)}));
    if (wanted == "llvm.nvvm.div.full")
        return wrap(build.CreateIntrinsic(Intrinsic::nvvm_div_rn_f, {}, {at(0), at(1)}));
    return nullptr;
}

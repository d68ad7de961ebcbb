// Hands Clang's module to the core before Clang optimises it, and takes the code back afterwards.
#include "host/host.h"
#include "plugin.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

namespace lockstep {
namespace {

// Clang gives a plugin no way to its back end, but an explicit instantiation may name a private
// member.
llvm::TargetMachine *machine_of(llvm::PassBuilder &builder);
template <llvm::TargetMachine *llvm::PassBuilder::*member> struct MachineAccess {
    friend llvm::TargetMachine *machine_of(llvm::PassBuilder &builder) { return builder.*member; }
};
template struct MachineAccess<&llvm::PassBuilder::TM>;

LLVMValueRef copy_function(LLVMValueRef function) {
    llvm::ValueToValueMapTy copies;
    llvm::Function *copy = llvm::CloneFunction(llvm::unwrap<llvm::Function>(function), copies);
    for (llvm::Instruction &inst : llvm::instructions(copy)) {
        inst.dropDbgRecords();
        inst.setMetadata(llvm::LLVMContext::MD_DIAssignID, nullptr);
    }
    return llvm::wrap(copy);
}

void remove_line_tables(llvm::Module &module) {
    for (llvm::Function &function : module)
        if (function.getSubprogram()) llvm::stripDebugInfo(function);
    if (llvm::NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu")) units->eraseFromParent();
    llvm::NamedMDNode *flags = module.getModuleFlagsMetadata();
    if (!flags) return;
    llvm::SmallVector<llvm::MDNode *> all(flags->operands());
    flags->clearOperands();
    for (llvm::MDNode *flag : all)
        if (!flag->getOperand(1).equalsStr("Debug Info Version")) flags->addOperand(flag);
}

// The core's units would bring settings of their own, such as an index that hides Clang's unit from
// gdb. Clang's unit comes first.
void merge_compile_units(llvm::Module &module) {
    llvm::NamedMDNode *units = module.getNamedMetadata("llvm.dbg.cu");
    if (!units || units->getNumOperands() < 2) return;
    auto *clangs = llvm::cast<llvm::DICompileUnit>(units->getOperand(0));
    llvm::DebugInfoFinder finder;
    finder.processModule(module);
    for (llvm::DISubprogram *function : finder.subprograms())
        if (function->getUnit()) function->replaceUnit(clangs);
    units->clearOperands();
    units->addOperand(clangs);
}

// Each step acts once, though with -ffat-lto-objects the module comes by twice. They return
// whether they changed the code.
struct Handover {
    std::shared_ptr<Compilation> compilation;
    llvm::TargetMachine *machine;
    finished_code *code = nullptr;

    bool compile(llvm::Module &module) {
        bool uses_lockstep = std::exchange(compilation->uses_lockstep, false);
        if (uses_lockstep)
            code = compile_host_module(&compilation->host, llvm::wrap(&module), copy_function);
        if (std::exchange(compilation->added_line_tables, false)) remove_line_tables(module);
        return uses_lockstep;
    }

    bool link(llvm::Module &module) {
        if (!code) return false;
        link_finished_code(std::exchange(code, nullptr), llvm::wrap(&module));
        if (compilation->host.lines) merge_compile_units(module);
        // At -O0 the file's own functions are marked optnone, which the back end respects.
        if (machine && machine->getOptLevel() == llvm::CodeGenOptLevel::None)
            machine->setOptLevel(llvm::CodeGenOptLevel::Default);
        return true;
    }
};

struct LockstepPass : llvm::PassInfoMixin<LockstepPass> {
    std::shared_ptr<Handover> handover;
    bool (Handover::*step)(llvm::Module &);

    llvm::PreservedAnalyses run(llvm::Module &module,
                                llvm::ModuleAnalysisManager & /*analyses*/) const {
        return (*handover.*step)(module) ? llvm::PreservedAnalyses::none()
                                         : llvm::PreservedAnalyses::all();
    }
    static bool isRequired() { return true; }
};

} // namespace

void add_passes(llvm::PassBuilder &builder, const std::shared_ptr<Compilation> &compilation) {
    auto handover = std::make_shared<Handover>(Handover{compilation, machine_of(builder)});
    builder.registerPipelineStartEPCallback([handover](llvm::ModulePassManager &passes, auto) {
        passes.addPass(LockstepPass{{}, handover, &Handover::compile});
    });
    builder.registerOptimizerLastEPCallback([handover](llvm::ModulePassManager &passes, auto...) {
        passes.addPass(LockstepPass{{}, handover, &Handover::link});
    });
}

} // namespace lockstep

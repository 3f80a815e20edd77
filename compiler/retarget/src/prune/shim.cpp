// Changes to a module that LLVM's C interface lacks. edit.rs declares the same functions.

#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

extern "C" void trimaran_erase(LLVMValueRef value) {
    GlobalValue *global = unwrap<GlobalValue>(value);
    global->replaceAllUsesWith(PoisonValue::get(global->getType()));
    global->eraseFromParent();
}

extern "C" void trimaran_delete_body(LLVMValueRef value) {
    Function *function = unwrap<Function>(value);
    function->deleteBody();
    function->setComdat(nullptr);
}

extern "C" void trimaran_export(LLVMValueRef value) {
    unwrap<Function>(value)->setLinkage(GlobalValue::ExternalLinkage);
}

// Adds a table of their addresses, which neither the optimiser nor the linker may drop.
extern "C" void trimaran_refer_to(LLVMModuleRef owner, LLVMValueRef *values, unsigned count) {
    Module &module = *unwrap(owner);
    Constant *addresses = ConstantStruct::getAnon({unwrap<Constant>(values, count), count});
    auto *table = new GlobalVariable(module, addresses->getType(), /*isConstant=*/true,
                                     GlobalValue::PrivateLinkage, addresses, "needed");
    appendToUsed(module, table);
}

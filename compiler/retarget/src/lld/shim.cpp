// A C interface to lld's ELF linker.

#include "lld/Common/Driver.h"
#include "llvm/Support/raw_ostream.h"

LLD_HAS_DRIVER(elf)

using Receiver = void (*)(void *context, const char *text, size_t length);

// Whether the link succeeded, and lld can link again. What it said goes to `receive`.
extern "C" bool trimaran_link(const char *const *words, size_t count, Receiver receive,
                              void *context) {
    std::string said;
    llvm::raw_string_ostream stream(said);
    lld::Result result =
        lld::lldMain({words, count}, stream, stream, {{lld::Gnu, &lld::elf::link}});
    receive(context, said.data(), said.size());
    return result.retCode == 0 && result.canRunAgain;
}

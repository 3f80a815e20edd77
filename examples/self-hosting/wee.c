// Wee compiles a small part of C to LLVM IR for no target, in one pass. It is written in that part:
// `long`, `char *`, global arrays of `long` or `char`, enums, functions, `if` and `while`.

// Each part uses those above it.
// clang-format off
#include "runtime.h"
#include "text.h"
#include "tokens.h"
#include "symbols.h"
#include "values.h"
#include "expressions.h"
#include "statements.h"
// clang-format on

// The slots are known only at the end, so their block stands last and runs first.
void body(long function) {
    require(symbol_kinds[function] != DEFINED, "a second body for ", name_of(function));
    symbol_kinds[function] = DEFINED;
    result_type = symbol_types[function];
    label_count = 0;
    print("\ndefine $ @$", ir_type(result_type), name_of(function));
    print_parameters(function, 1);
    print(" {\n  br label %slots\nbody:\n");
    long index = 0;
    while (index < symbol_numbers[function]) {
        print("  store $ %p#, ptr %v#\n", ir_type(value_types[index + 1]), index, index + 1);
        index++;
    }
    statement();
    if (result_type == VOID)
        print("  ret void\nslots:\n");
    else
        print("  ret $ zeroinitializer\nslots:\n", ir_type(result_type));
    index = 1;
    while (index <= value_count) {
        if (value_kinds[index] == SLOT)
            print("  %v# = alloca $\n", index, ir_type(value_types[index]));
        index++;
    }
    print("  br label %body\n}\n");
}

// The parameters are the function's first values.
void parse_function(long function) {
    long outer_symbols = symbol_count;
    value_count = 0;
    accept("void");
    while (!accept(")")) {
        if (value_count > 0)
            expect(",");
        if (accept("...")) {
            is_variadic[function] = 1;
        } else {
            long slot = declare_local(parse_type());
            require(slot <= 8, "too many parameters for ", name_of(function));
            parameter_types[function * 8 + slot - 1] = value_types[slot];
        }
    }
    symbol_numbers[function] = value_count;
    if (!accept(";"))
        body(function);
    symbol_count = outer_symbols;
}

void declaration(void) {
    if (accept("#")) {
        expect("include");
        include(token);
        advance();
        return;
    }
    if (accept("enum")) {
        expect("{");
        long last = declare(CONSTANT, LONG, 0);
        while (accept(","))
            last = declare(CONSTANT, LONG, symbol_numbers[last] + 1);
        expect("}");
        expect(";");
        return;
    }
    long type = parse_type();
    long symbol = look_up();
    if (symbol < 0)
        symbol = declare(DECLARED, type, 0);
    else
        advance();
    if (accept("(")) {
        parse_function(symbol);
        return;
    }
    long length = 1;
    symbol_kinds[symbol] = GLOBAL;
    if (accept("[")) {
        symbol_kinds[symbol] = ARRAY;
        length = token_number;
        require(length > 0, "expected a length, not ", token);
        advance();
        expect("]");
    }
    expect(";");
    print("@$ = internal global [# x $] zeroinitializer\n", name_of(symbol), length, ir_type(type));
}

void print_literals(void) {
    char *digits = "0123456789ABCDEF";
    long at = 0;
    print("@wee.literals = private constant [# x i8] c\"", literals_end);
    while (at < literals_end) {
        // A C compiler's `char` may be signed.
        long byte = (literals[at] + 256) % 256;
        if (byte < ' ' || byte > '~' || byte == '"' || byte == '\\') {
            write_byte('\\');
            write_byte(digits[byte / 16]);
            byte = digits[byte % 16];
        }
        write_byte(byte);
        at++;
    }
    print("\"\n");
}

void start(void) {
    add_operator("||", "eq", EITHER);
    add_operator("&&", "ne", BOTH);
    add_operator("==", "eq", EQUALITY);
    add_operator("!=", "ne", EQUALITY);
    add_operator("<", "slt", ORDER);
    add_operator("<=", "sle", ORDER);
    add_operator(">", "sgt", ORDER);
    add_operator(">=", "sge", ORDER);
    add_operator("+", "add", SUM);
    add_operator("-", "sub", SUM);
    add_operator("*", "mul", PRODUCT);
    add_operator("/", "sdiv", PRODUCT);
    add_operator("%", "srem", PRODUCT);
    next_byte = read_byte();
    advance();
    while (token_kind != END)
        declaration();
    long symbol = 0;
    while (symbol < symbol_count) {
        if (symbol_kinds[symbol] == DECLARED) {
            print("declare $ @$", ir_type(symbol_types[symbol]), name_of(symbol));
            print_parameters(symbol, 0);
            print("\n");
        }
        symbol++;
    }
    print_literals();
}

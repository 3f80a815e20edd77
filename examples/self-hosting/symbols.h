// Types, and the names that are in scope.

enum { VOID, CHAR, LONG, TEXT };
enum { CONSTANT, LOCAL, GLOBAL, ARRAY, DECLARED, DEFINED };
char names[20000];
long names_end;
long symbol_count;
long symbol_names[1000];
long symbol_kinds[1000];
long symbol_types[1000];
// A constant's value, a local's slot, or a function's number of parameters.
long symbol_numbers[1000];
long is_variadic[1000];
// Each function has room for eight.
long parameter_types[8000];

char *ir_type(long type) {
    if (type == VOID)
        return "void";
    if (type == CHAR)
        return "i8";
    if (type == LONG)
        return "i64";
    return "ptr";
}

long parse_type(void) {
    if (accept("void"))
        return VOID;
    if (accept("long"))
        return LONG;
    expect("char");
    if (accept("*"))
        return TEXT;
    return CHAR;
}

char *name_of(long symbol) { return names + symbol_names[symbol]; }

// The innermost symbol that the token names, or -1.
long look_up(void) {
    long symbol = symbol_count - 1;
    while (symbol >= 0 && !same(name_of(symbol), token))
        symbol = symbol - 1;
    return symbol;
}

long declare(long kind, long type, long number) {
    require(token_kind == WORD, "expected a name, not ", token);
    require(symbol_count < 1000, "no room for ", token);
    symbol_names[symbol_count] = names_end;
    symbol_kinds[symbol_count] = kind;
    symbol_types[symbol_count] = type;
    symbol_numbers[symbol_count] = number;
    names_end = append(names, names_end, token);
    symbol_count++;
    advance();
    return symbol_count - 1;
}

void print_parameters(long function, long with_names) {
    long index = 0;
    print("(");
    while (index < symbol_numbers[function]) {
        if (index > 0)
            print(", ");
        print(ir_type(parameter_types[function * 8 + index]));
        if (with_names)
            print(" %p#", index);
        index++;
    }
    if (is_variadic[function])
        print(", ...");
    print(")");
}

// Parses a statement and emits its code.

long result_type;

long declare_local(long type) {
    long slot = new_value(SLOT, type);
    declare(LOCAL, type, slot);
    return slot;
}

long condition(void) {
    expect("(");
    long otherwise = branch("ne", expression(1));
    expect(")");
    return otherwise;
}

void statement(void) {
    if (accept("{")) {
        long outer_symbols = symbol_count;
        while (!accept("}"))
            statement();
        symbol_count = outer_symbols;
    } else if (accept("if")) {
        long otherwise = condition();
        long end = new_label();
        statement();
        jump(end, otherwise);
        if (accept("else"))
            statement();
        jump(end, end);
    } else if (accept("while")) {
        long again = new_label();
        jump(again, again);
        long end = condition();
        statement();
        jump(again, end);
    } else if (accept("return")) {
        if (result_type == VOID)
            print("  ret void\n");
        else
            print("  ret $ %v#\n", ir_type(result_type), load_as(result_type, expression(1)));
        print("l#:\n", new_label());
        expect(";");
    } else {
        long place = 0;
        if (is("long") || is("char"))
            place = declare_local(parse_type());
        else
            place = expression(1);
        if (accept("="))
            store(place, expression(1));
        else if (accept("++"))
            store(place, calculate("add", place, constant(1)));
        expect(";");
    }
}

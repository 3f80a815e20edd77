// Parses an expression, emits its code, and gives the number of its value.

long expression(long weakest);
long arguments[100];
long argument_count;

long call(long function) {
    long first = argument_count;
    expect("(");
    while (!accept(")")) {
        if (argument_count > first)
            expect(",");
        long argument = load(expression(1));
        require(argument_count < 100, "too many arguments for ", name_of(function));
        if (argument_count - first < symbol_numbers[function])
            load_as(parameter_types[function * 8 + argument_count - first], argument);
        arguments[argument_count] = argument;
        argument_count++;
    }
    long extra = argument_count - first - symbol_numbers[function];
    require(extra == 0 || (extra > 0 && is_variadic[function]), "wrong call of ",
            name_of(function));
    long result = new_value(VALUE, symbol_types[function]);
    if (value_types[result] != VOID)
        print("  %v# =", result);
    print("  call $ ", ir_type(value_types[result]));
    print_parameters(function, 0);
    print(" @$(", name_of(function));
    long index = first;
    while (index < argument_count) {
        if (index > first)
            print(", ");
        print("$ %v#", ir_type(value_types[arguments[index]]), arguments[index]);
        index++;
    }
    print(")\n");
    argument_count = first;
    return result;
}

long element(long kind, long type, long base, long index) {
    index = load_as(LONG, index);
    long element_type = type;
    if (kind == VALUE)
        element_type = CHAR;
    define(kind, type);
    print("getelementptr $, ptr %v#, i64 %v#\n", ir_type(element_type), base, index);
    return value_count;
}

long address(long kind, long type, char *global) {
    print("  %v# = getelementptr i8, ptr @$\n", new_value(kind, type), global);
    return value_count;
}

long named(void) {
    long symbol = look_up();
    require(token_kind == WORD && symbol >= 0, "unknown: ", token);
    advance();
    long kind = symbol_kinds[symbol];
    long type = symbol_types[symbol];
    if (kind == CONSTANT)
        return constant(symbol_numbers[symbol]);
    if (kind == DECLARED || kind == DEFINED)
        return call(symbol);
    long base = symbol_numbers[symbol];
    if (kind == GLOBAL)
        base = address(PLACE, type, name_of(symbol));
    if (kind == ARRAY)
        base = address(VALUE, TEXT, name_of(symbol));
    if (!accept("[")) {
        require(kind != ARRAY || type == CHAR, "expected an index for ", name_of(symbol));
        return base;
    }
    base = load_as(TEXT, base);
    if (kind != ARRAY)
        type = CHAR;
    long place = element(PLACE, type, base, expression(1));
    expect("]");
    return place;
}

long operand(void) {
    long value = 0;
    if (accept("(")) {
        value = expression(1);
        expect(")");
    } else if (accept("!")) {
        value = operand();
        value = compare("eq", value, constant(0));
    } else if (accept("-")) {
        value = operand();
        value = calculate("sub", constant(0), value);
    } else if (token_kind == NUMBER) {
        value = constant(token_number);
        advance();
    } else if (token_kind == STRING) {
        value = address(VALUE, TEXT, "wee.literals");
        value = element(VALUE, TEXT, value, constant(literals_end));
        literals_end = append(literals, literals_end, token);
        advance();
    } else {
        value = named();
    }
    return value;
}

enum { NO_OPERATOR, EITHER, BOTH, EQUALITY, ORDER, SUM, PRODUCT };
long operator_count;
long operator_places[20];
long operator_strengths[20];

// Each operator's spelling is followed in `names` by its instruction or predicate.
void add_operator(char *spelling, char *instruction, long strength) {
    operator_places[operator_count] = names_end;
    operator_strengths[operator_count] = strength;
    operator_count++;
    names_end = append(names, append(names, names_end, spelling), instruction);
}

// Parses operators that bind at least as strongly as `weakest`.
long expression(long weakest) {
    long left = operand();
    while (1) {
        long found = 0;
        while (found < operator_count && !is(names + operator_places[found]))
            found++;
        long strength = operator_strengths[found];
        if (strength < weakest)
            return left;
        char *instruction = names + operator_places[found] + token_length + 1;
        advance();
        left = load(left);
        if (strength <= BOTH) {
            long result = new_value(SLOT, LONG);
            store(result, constant(strength == EITHER));
            long end = branch(instruction, left);
            left = expression(strength + 1);
            store(result, compare("ne", left, constant(0)));
            jump(end, end);
            left = load(result);
        } else if (strength <= ORDER) {
            left = compare(instruction, left, expression(strength + 1));
        } else if (value_types[left] == TEXT && same(instruction, "add")) {
            left = element(VALUE, TEXT, left, expression(strength + 1));
        } else {
            left = calculate(instruction, left, expression(strength + 1));
        }
    }
}

// Emits instructions. Values and labels are numbered within their function.

enum { VALUE, PLACE, SLOT };
long value_count;
long value_kinds[5000];
// For a place or a slot, the type of what is stored there.
long value_types[5000];
long label_count;
char literals[20000];
long literals_end;

long new_value(long kind, long type) {
    require(value_count < 4999, "the function is too long at ", token);
    value_count++;
    value_kinds[value_count] = kind;
    value_types[value_count] = type;
    return value_count;
}

// Starts the instruction that gives a new value.
long define(long kind, long type) {
    print("  %v# = ", new_value(kind, type));
    return value_count;
}

long constant(long number) {
    print("  %v# = add i64 0, #\n", new_value(VALUE, LONG), number);
    return value_count;
}

long load(long place) {
    long type = value_types[place];
    if (value_kinds[place] == VALUE)
        return place;
    long value = define(VALUE, type);
    print("load $, ptr %v#\n", ir_type(type), place);
    if (type == CHAR)
        print("  %v# = zext i8 %v# to i64\n", new_value(VALUE, LONG), value);
    return value_count;
}

long load_as(long type, long place) {
    long value = load(place);
    require(value_types[value] == type, "the wrong type before ", token);
    return value;
}

void store(long place, long value) {
    long type = value_types[place];
    require(value_kinds[place] != VALUE, "nothing to assign to before ", token);
    if (type == CHAR) {
        long wide = load_as(LONG, value);
        value = define(VALUE, CHAR);
        print("trunc i64 %v# to i8\n", wide);
    }
    print("  store $ %v#, ptr %v#\n", ir_type(type), load_as(type, value), place);
}

long calculate(char *instruction, long left, long right) {
    left = load_as(LONG, left);
    right = load_as(LONG, right);
    print("  %v# = $ i64 %v#, %v#\n", new_value(VALUE, LONG), instruction, left, right);
    return value_count;
}

long compare(char *predicate, long left, long right) {
    left = load_as(LONG, left);
    right = load_as(LONG, right);
    long value = new_value(VALUE, LONG);
    print("  %c# = icmp $ i64 %v#, %v#\n", value, predicate, left, right);
    print("  %v# = zext i1 %c# to i64\n", value, value);
    return value;
}

long new_label(void) {
    label_count++;
    return label_count;
}

// Ends the block with a jump to `target`, and starts the block `next`.
void jump(long target, long next) { print("  br label %l#\nl#:\n", target, next); }

// Goes on in a new block if `value` compares so with zero, and else at the label that is returned.
long branch(char *predicate, long value) {
    long holds = compare(predicate, value, constant(0));
    long next = new_label();
    long otherwise = new_label();
    print("  br i1 %c#, label %l#, label %l#\nl#:\n", holds, next, otherwise, next);
    return otherwise;
}

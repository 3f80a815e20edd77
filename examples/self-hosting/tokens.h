// Reads the source one token at a time.

enum { END, WORD, NUMBER, STRING, PUNCTUATION };
long next_byte;
long token_kind;
long token_length;
long token_number;
char token[200];

long take(void) {
    long byte = next_byte;
    require(byte >= 0, "the file ends in ", token);
    next_byte = read_byte();
    return byte;
}

void keep(long byte) {
    require(token_length < 199, "too long: ", token);
    token[token_length] = byte;
    token_length++;
    token[token_length] = 0;
}

long take_escaped(void) {
    long byte = take();
    if (byte != '\\')
        return byte;
    if (next_byte != 'n')
        return take();
    take();
    return '\n';
}

long is_digit(long byte) { return byte >= '0' && byte <= '9'; }

long is_letter(long byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || byte == '_';
}

long is(char *spelling) { return token_kind != STRING && same(token, spelling); }

void advance(void) {
    while (next_byte >= 0 && next_byte <= ' ')
        take();
    token_length = 0;
    token_number = 0;
    token[0] = 0;
    if (next_byte < 0) {
        token_kind = END;
    } else if (is_letter(next_byte)) {
        token_kind = WORD;
        while (is_letter(next_byte) || is_digit(next_byte))
            keep(take());
    } else if (is_digit(next_byte)) {
        token_kind = NUMBER;
        while (is_digit(next_byte))
            token_number = token_number * 10 + take() - '0';
    } else if (next_byte == '\'') {
        token_kind = NUMBER;
        take();
        token_number = take_escaped();
        require(take() == '\'', "expected ", "'");
    } else if (next_byte == '"') {
        token_kind = STRING;
        take();
        while (next_byte != '"')
            keep(take_escaped());
        take();
    } else {
        token_kind = PUNCTUATION;
        keep(take());
        if (next_byte == '=' && (is("=") || is("!") || is("<") || is(">")))
            keep(take());
        while (next_byte == token[0] &&
               (is("&") || is("|") || is("+") || is("/") || is(".") || is("..")))
            keep(take());
    }
    if (is("//")) {
        while (next_byte >= 0 && next_byte != '\n')
            take();
        advance();
    }
}

long accept(char *spelling) {
    long found = is(spelling);
    if (found)
        advance();
    return found;
}

void expect(char *spelling) { require(accept(spelling), "expected ", spelling); }

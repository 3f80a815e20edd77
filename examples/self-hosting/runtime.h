// What a Wee program cannot say itself. runtime.c defines it, and calls the program's `start`.

// The next byte of the file that the command line names. At the end it is -1.
long read_byte(void);
// Reads another file, from the folder of the present one, before going on with that.
void include(char *name);

void write_byte(long byte);
// In a format, `#` stands for a `long` and `$` for a text.
void print(char *format, ...);
// Prints to stderr, after the file and line that are being read, and exits with 1.
void fail(char *format, ...);

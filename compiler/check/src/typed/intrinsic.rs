//! The primitives that the library is built on.

macro_rules! intrinsics {
    ($($(#[$doc:meta])* $name:ident = $signature:literal,)*) => {
        /// An operation that the interpreter and the compiler each implement. The library calls
        /// it as `intrinsic::NAME`; users cannot.
        ///
        /// To these, a `String` is any bytes. The library keeps those that users see valid UTF-8.
        /// Whatever allocates may fail with `Fault::OutOfMemory`.
        ///
        /// Those named `os_…` take only `i64` and `String` and give an `i64`: an [`OsError`], or
        /// else 0 unless it says otherwise. Those that *fetch* leave bytes for `os_fetched`, of
        /// which a *word* is eight, little-endian.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $(
                #[doc = concat!("`fn ", $signature, "`\n")]
                $(#[$doc])*
                $name,
            )*
        }

        impl Intrinsic {
            /// Every intrinsic.
            pub const ALL: &[Intrinsic] = &[$(Intrinsic::$name,)*];

            /// Its declaration in Tri, after `fn`.
            pub fn signature(self) -> &'static str {
                match self {
                    $(Intrinsic::$name => $signature,)*
                }
            }
        }
    };
}

intrinsics! {
    Panic = "panic(message: String) -> !",
    /// The position of an enum value's variant in its declaration.
    VariantIndex = "variant_index<T>(value: T) -> i64",

    ArrayLen = "array_len<T>(array: [T]) -> i64",
    /// The index must be in range, as that of a `for` over the array is. Compiled code does not check.
    ArrayAt = "array_at<T>(array: [T], index: i64) -> T",
    /// An empty array with room to grow. Fails with `Fault::NegativeLength`.
    ArrayWithCapacity = "array_with_capacity<T>(capacity: i64) -> [T]",
    /// `[value; count]`. Fails with `Fault::NegativeLength`.
    ArrayRepeat = "array_repeat<T>(value: T, count: i64) -> [T]",
    /// Takes amortised constant time.
    ArrayPush = "array_push<T>(inout array: [T], value: T)",
    /// Of an empty array, fails with `Fault::Index` of -1 and 0.
    ArrayPop = "array_pop<T>(inout array: [T]) -> T",
    /// Fails with `Fault::Index` unless `0 <= index <= len`. This and the next take amortised time
    /// in proportion to the distance from the nearer end.
    ArrayInsert = "array_insert<T>(inout array: [T], index: i64, value: T)",
    /// Keeps the order of the rest. Fails with `Fault::Index`.
    ArrayRemove = "array_remove<T>(inout array: [T], index: i64) -> T",
    /// Fails with `Fault::Index`, for `a` before `b`.
    ArraySwap = "array_swap<T>(inout array: [T], a: i64, b: i64)",
    /// Fails with `Fault::Range` of `0..len` unless `0 <= len <=` the array's length.
    ArrayTruncate = "array_truncate<T>(inout array: [T], len: i64)",
    /// Appends a part of `source`. Fails with `Fault::Range` unless `0 <= from <= to <= len`.
    ArrayAppend = "array_append<T>(inout array: [T], source: [T], from: i64, to: i64)",
    /// Takes amortised time in proportion to the length of `front`.
    ArrayPrepend = "array_prepend<T>(inout array: [T], front: [T])",
    /// A part of the array, which may share its memory. Takes amortised constant time. Fails with
    /// `Fault::Range` unless `0 <= from <= to <= len`.
    ArraySlice = "array_slice<T>(array: [T], from: i64, to: i64) -> [T]",

    StringLen = "string_len(text: String) -> i64",
    /// Fails with `Fault::Index`.
    StringByte = "string_byte(text: String, index: i64) -> u8",
    /// The eight bytes from `index`, little-endian, with zeros past the end. The library passes
    /// only `0 <= index <= len`.
    StringWord = "string_word(text: String, index: i64) -> u64",
    /// Where `byte` first is from `from` on, or -1. The library passes only `0 <= from <= len`.
    StringFindByte = "string_find_byte(text: String, byte: u8, from: i64) -> i64",
    /// Takes amortised constant time.
    StringPush = "string_push(inout text: String, byte: u8)",
    /// As `array_truncate`.
    StringTruncate = "string_truncate(inout text: String, len: i64)",
    /// As `array_append`.
    StringAppend = "string_append(inout text: String, source: String, from: i64, to: i64)",
    /// As `array_prepend`.
    StringPrepend = "string_prepend(inout text: String, front: String)",
    /// As `array_slice`.
    StringSlice = "string_slice(text: String, from: i64, to: i64) -> String",
    /// The library passes only Unicode scalar values.
    CharFromCode = "char_from_code(code: u32) -> char",

    IntMin = "int_min<T: Integer>() -> T",
    IntMax = "int_max<T: Integer>() -> T",
    IntBits = "int_bits<T: Integer>() -> i64",
    WrappingAdd = "wrapping_add<T: Integer>(a: T, b: T) -> T",
    WrappingSub = "wrapping_sub<T: Integer>(a: T, b: T) -> T",
    WrappingMul = "wrapping_mul<T: Integer>(a: T, b: T) -> T",
    AddOverflows = "add_overflows<T: Integer>(a: T, b: T) -> bool",
    SubOverflows = "sub_overflows<T: Integer>(a: T, b: T) -> bool",
    MulOverflows = "mul_overflows<T: Integer>(a: T, b: T) -> bool",
    /// The upper half of the 128-bit product.
    MulHigh = "mul_high(a: u64, b: u64) -> u64",
    CountOnes = "count_ones<T: Integer>(value: T) -> i64",
    /// Of 0, the width of `T`.
    LeadingZeros = "leading_zeros<T: Integer>(value: T) -> i64",
    /// Of 0, the width of `T`.
    TrailingZeros = "trailing_zeros<T: Integer>(value: T) -> i64",

    Sqrt = "sqrt(value: f64) -> f64",
    Floor = "floor(value: f64) -> f64",
    /// Of every NaN, `0x7ff8000000000000`.
    FloatToBits = "float_to_bits(value: f64) -> u64",
    FloatFromBits = "float_from_bits(bits: u64) -> f64",

    PtrNull = "ptr_null() -> Ptr",
    /// Gives 1 or 0.
    PtrIsNull = "ptr_is_null(pointer: Ptr) -> i64",

    /// Flushes stdout and ends the program with `code` modulo 256.
    Exit = "exit(code: i32) -> !",
    /// The bytes of the latest fetch.
    OsFetched = "os_fetched() -> String",
    /// Writes to stdout, which is buffered.
    OsPrint = "os_print(bytes: String) -> i64",
    /// Flushes stdout, then writes to stderr.
    OsPrintError = "os_print_error(bytes: String) -> i64",
    OsFlush = "os_flush() -> i64",
    /// Fetches stdin up to and with the next `\n`: nothing at its end. Before it waits for
    /// input, it flushes stdout.
    OsReadLine = "os_read_line() -> i64",
    /// Fetches the rest of stdin.
    OsReadAll = "os_read_all() -> i64",
    /// Fetches a whole file.
    OsReadFile = "os_read_file(path: String) -> i64",
    /// Creates the file if need be. Replaces what it holds if `append` is 0.
    OsWriteFile = "os_write_file(path: String, bytes: String, append: i64) -> i64",
    OsRemoveFile = "os_remove_file(path: String) -> i64",
    OsRename = "os_rename(from: String, to: String) -> i64",
    OsCreateDir = "os_create_dir(path: String) -> i64",
    OsRemoveDir = "os_remove_dir(path: String) -> i64",
    /// Fetches the names in a folder but `.` and `..`, in any order, each followed by a NUL.
    OsReadDir = "os_read_dir(path: String) -> i64",
    /// Gives 1 for a folder and 0 for anything else that exists. Follows links.
    OsIsDir = "os_is_dir(path: String) -> i64",
    /// Fetches seven words: the kind (file, folder, link or other, from 0), the length, the time
    /// of the last change in nanoseconds, the mode, the number of links, the device and the inode.
    OsFileMetadata = "os_file_metadata(path: String, follows: i64) -> i64",
    OsFileSetMode = "os_file_set_mode(path: String, mode: i64) -> i64",
    OsFileSymlink = "os_file_symlink(target: String, link: String) -> i64",
    OsFileHardLink = "os_file_hard_link(original: String, link: String) -> i64",
    /// Fetches the target of a link.
    OsFileReadLink = "os_file_read_link(path: String) -> i64",
    /// Fetches the absolute path that has no link in it.
    OsFileCanonicalize = "os_file_canonicalize(path: String) -> i64",
    /// Removes a link, or a folder with all that it holds. Follows no link.
    OsFileRemoveTree = "os_file_remove_tree(path: String) -> i64",
    /// Gives a *handle*: a positive number that is never given again. Whatever takes one fails with
    /// `Closed` after `os_stream_close`. The flags, from the lowest bit, are: read, write, append,
    /// create, truncate, and fail if it exists.
    OsFileOpen = "os_file_open(path: String, flags: i64) -> i64",
    /// Fetches what `os_file_metadata` does.
    OsFileStatus = "os_file_status(file: i64) -> i64",
    /// `origin` is 0 for the start, 1 for the current position and 2 for the end. Gives the new one.
    OsFileSeek = "os_file_seek(file: i64, offset: i64, origin: i64) -> i64",
    OsFileSetLen = "os_file_set_len(file: i64, len: i64) -> i64",
    OsFileSync = "os_file_sync(file: i64) -> i64",
    /// Waits for `least` bytes (of a regular file, for `most`), for the end, or if `is_line` for a
    /// `\n`. Then fetches at most `most`, and no more than that line. A failure takes nothing.
    ///
    /// Whatever waits flushes stdout. A wait for a child or its pipe also reads ahead in the child's
    /// other outputs, so that the two processes never wait for each other.
    OsStreamRead = "os_stream_read(stream: i64, least: i64, most: i64, is_line: i64) -> i64",
    /// Writes all the bytes. A failure to write a regular file may come from a later call.
    OsStreamWrite = "os_stream_write(stream: i64, bytes: String) -> i64",
    OsStreamFlush = "os_stream_flush(stream: i64) -> i64",
    /// How long a call may wait with nothing happening. 0 is for ever.
    OsStreamSetTimeout = "os_stream_set_timeout(stream: i64, nanoseconds: i64) -> i64",
    /// Takes any handle.
    OsStreamClose = "os_stream_close(handle: i64) -> i64",
    /// `words` are the program and its arguments, and `changes` are `NAME=value` or, to remove a
    /// variable, `NAME`. A NUL follows each. `flags` has two bits for each stream (0 inherited,
    /// 1 piped, 2 discarded), and then one to start with no variables. Fetches five words: a handle
    /// or 0 for each stream, the child's handle, and its id.
    OsProcessSpawn = "os_process_spawn(words: String, changes: String, folder: String, flags: i64) -> i64",
    /// Gives the exit code, or 2^32 plus a signal. `TimedOut` if the child runs and `blocks` is 0.
    OsProcessWait = "os_process_wait(child: i64, blocks: i64) -> i64",
    OsProcessKill = "os_process_kill(child: i64) -> i64",
    /// Gives a handle. The port is a decimal number.
    OsTcpListen = "os_tcp_listen(host: String, port: String) -> i64",
    /// Gives a handle. Each of the host's addresses gets the timeout.
    OsTcpConnect = "os_tcp_connect(host: String, port: String, nanoseconds: i64) -> i64",
    /// Gives a handle, and fetches the client's address.
    OsTcpAccept = "os_tcp_accept(listener: i64) -> i64",
    /// Fetches an address: the port as a word, then the host as text.
    OsTcpAddress = "os_tcp_address(socket: i64, of_peer: i64) -> i64",
    /// Ends this side's writing.
    OsTcpShutdown = "os_tcp_shutdown(socket: i64) -> i64",
    /// Fetches an argument, of which 0 is the program's name. `NotFound` past the last.
    OsArgument = "os_argument(index: i64) -> i64",
    /// Fetches an environment variable. `NotFound` if it is not set.
    OsVariable = "os_variable(name: String) -> i64",
    /// Gives nanoseconds since 1970.
    OsWallClock = "os_wall_clock() -> i64",
    /// Gives nanoseconds on a clock that never goes back.
    OsSteadyClock = "os_steady_clock() -> i64",
    /// Flushes stdout and waits.
    OsSleep = "os_sleep(nanoseconds: i64) -> i64",
    /// Fetches the architecture, as Rust's `std::env::consts::ARCH` spells it.
    OsArch = "os_arch() -> i64",
    /// Fetches the system's name: `linux`, `windows`, `macos` or `wasi`.
    OsName = "os_name() -> i64",

    /// Gives `value`, and marks its type as that of handles: a struct whose first field is an id.
    TaskHandle = "task_handle<T>(value: T) -> T",
    /// Stands for the place at which a panic would be reported.
    TaskSite = "task_site() -> i64",
    /// Gives 1 in the main task outside `par_map`, and else 0.
    TaskIsMain = "task_is_main() -> i64",
    /// Copies values into the running task's *parcel*, in which they can go to another task.
    TaskPack = "task_pack<T>(values: [T]) -> i64",
    /// Takes the values out of the running task's parcel.
    TaskUnpack = "task_unpack<T>() -> [T]",
    /// Hands the parcel to a new task, which runs `start`, and gives its id. `start` captures
    /// nothing. This and the next five give -1 inside `par_map`, and -2 for an id that is not the
    /// running task's to use.
    TaskSpawn = "task_spawn(start: fn(), site: i64) -> i64",
    /// Waits for a task, and takes the parcel that it ended with.
    TaskJoin = "task_join(task: i64, site: i64) -> i64",
    /// Gives the id of a new channel's sender. That of its receiver is one more.
    TaskChannel = "task_channel(capacity: i64) -> i64",
    /// Sends the parcel. Gives 1, or 0 if the channel is full and its receiver is closed, or 2 if it
    /// is also abandoned.
    TaskSend = "task_send(sender: i64, site: i64) -> i64",
    /// Takes the next parcel. Gives 1, or 0 if the channel is empty and its sender is closed.
    TaskReceive = "task_receive(receiver: i64, site: i64) -> i64",
    /// Closes either end of a channel.
    TaskClose = "task_close(end: i64) -> i64",
    /// Enters a `par_map`, and gives how many parts to cut it into: 0 to use no other thread.
    TaskMapBegin = "task_map_begin(length: i64) -> i64",
    /// Runs `work`, which captures nothing, on several threads, and waits until all parts are done.
    TaskMapRun = "task_map_run<T>(work: fn(), parts: [T]) -> i64",
    /// For `work`: a copy of the next part, or none. Copies share what the parts share, so each
    /// must be kept unchanged until the last is taken.
    TaskMapTake = "task_map_take<T>() -> [T]",
    /// Takes the parcel that one of the threads ended with. Gives 1, or 0 after the last.
    TaskMapCollect = "task_map_collect() -> i64",
    /// Leaves a `par_map`.
    TaskMapEnd = "task_map_end() -> i64",
    /// Gives a mark, which tells the handles that come to the running task later from those it has.
    TaskScopeBegin = "task_scope_begin() -> i64",
    /// Gives 1 if a task that came after the mark is yet to be joined, and else 0.
    TaskScopeHasTasks = "task_scope_has_tasks(mark: i64) -> i64",
    /// *Abandons* the channels whose receivers came after the mark.
    TaskScopeAbandon = "task_scope_abandon(mark: i64) -> i64",
    /// Drops the parcel. Unless that held a handle, closes the ends that came after the mark, and
    /// joins those tasks.
    TaskScopeEnd = "task_scope_end(mark: i64) -> i64",
}

impl Intrinsic {
    /// The path of the module that [`declarations`](Self::declarations) is the text of.
    pub const MODULE: &str = "std::intrinsic";

    /// The Tri source of the module that declares them all.
    pub fn declarations() -> String {
        let declare = |it: &Intrinsic| format!("fn {};\n", it.signature());
        let functions: String = Self::ALL.iter().map(declare).collect();
        format!("use std::lang::Integer;\n{functions}")
    }

    /// Whether it gets something from outside the program, or does something there.
    pub fn reaches_outside(self) -> bool {
        self.name().starts_with("os_")
    }

    /// Whether it writes to stdout or stderr.
    pub fn prints(self) -> bool {
        matches!(self, Self::OsPrint | Self::OsPrintError | Self::OsFlush)
    }

    /// The name by which the library calls it.
    pub fn name(self) -> &'static str {
        let signature = self.signature();
        signature.split(['<', '(']).next().unwrap_or(signature)
    }
}

/// How an `os_…` intrinsic fails, with the same number on every system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OsError {
    /// Any failure that has no code of its own.
    Other = -1,
    /// There is no such file or folder.
    NotFound = -2,
    /// The system does not allow it.
    PermissionDenied = -3,
    /// Something is at that path already.
    AlreadyExists = -4,
    /// A folder stands where a file is needed.
    IsADirectory = -5,
    /// A file stands where a folder is needed.
    NotADirectory = -6,
    /// The folder still holds something.
    DirectoryNotEmpty = -7,
    /// Also for a path that holds a NUL.
    InvalidInput = -8,
    /// The reader of a pipe has gone.
    BrokenPipe = -9,
    /// The disk has no room left.
    StorageFull = -10,
    /// The system takes only names that are Unicode.
    InvalidData = -11,
    /// The handle has been closed.
    Closed = -12,
    /// Nothing happened in the time allowed.
    TimedOut = -13,
    /// The system or the kind of file cannot do it.
    Unsupported = -14,
    /// Links lead in a circle.
    FilesystemLoop = -15,
    /// The process or the system has too many files open.
    TooManyOpenFiles = -16,
    /// The two paths are on different file systems.
    CrossesDevices = -17,
    /// The name of a host has no address.
    HostNotFound = -18,
    /// Nothing listens at that address.
    ConnectionRefused = -19,
    /// The other side has gone.
    ConnectionReset = -20,
    /// Something listens at that address already.
    AddrInUse = -21,
    /// The address is not one of this machine's.
    AddrNotAvailable = -22,
}

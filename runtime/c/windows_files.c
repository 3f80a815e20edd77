// The files of Windows.

#include "system.h"

#ifdef _WIN32

#include "windows_text.h"

#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <winioctl.h>

// As elsewhere, a file that is open can still be renamed and removed.
enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

static DWORD disposition_for(int flags) {
    if (flags & TRI_EXCLUSIVE) {
        return CREATE_NEW;
    }
    if (flags & TRI_CREATE) {
        return flags & TRI_TRUNCATE ? CREATE_ALWAYS : OPEN_ALWAYS;
    }
    return flags & TRI_TRUNCATE ? TRUNCATE_EXISTING : OPEN_EXISTING;
}

int tri_system_open(const char *path, int flags) {
    TriWide name;
    if (!widen(name, path)) {
        return -1;
    }
    DWORD access = (flags & TRI_READ ? GENERIC_READ : 0) | (flags & TRI_WRITE ? GENERIC_WRITE : 0);
    HANDLE file = CreateFileW(name, access, SHARE_ALL, NULL, disposition_for(flags), 0, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        return windows_failure();
    }
    int descriptor = _open_osfhandle((intptr_t)file, flags & TRI_APPEND ? _O_APPEND : 0);
    if (descriptor < 0) {
        CloseHandle(file);
    }
    return descriptor;
}

static int64_t read_descriptor(intptr_t native, char *into, size_t size) {
    return _read((int)native, into, (unsigned)size);
}

static int64_t write_descriptor(intptr_t native, const char *bytes, size_t size) {
    return _write((int)native, bytes, (unsigned)size);
}

static int close_descriptor(intptr_t native) { return _close((int)native); }

// These never fail with EAGAIN.
const TriDriver tri_file_driver = {read_descriptor, write_descriptor, close_descriptor, NULL};
const TriDriver tri_device_driver = {read_descriptor, write_descriptor, close_descriptor, NULL};

// Gives the attributes of the path itself, or -1.
static int64_t attributes_of(TriWide name, const char *path) {
    if (!widen(name, path)) {
        return -1;
    }
    DWORD attributes = GetFileAttributesW(name);
    return attributes == INVALID_FILE_ATTRIBUTES ? windows_failure() : (int64_t)attributes;
}

// Symbolic links and junctions count. Other reparse points, such as files in a cloud, do not.
static bool is_link(const wchar_t *name, int64_t attributes) {
    if (!(attributes & FILE_ATTRIBUTE_REPARSE_POINT)) {
        return false;
    }
    WIN32_FIND_DATAW entry = {0};
    HANDLE search = FindFirstFileW(name, &entry);
    if (search != INVALID_HANDLE_VALUE) {
        FindClose(search);
    }
    // Wine gives no tag.
    return entry.dwReserved0 == 0 || IsReparseTagNameSurrogate(entry.dwReserved0);
}

static HANDLE open_to_ask(const wchar_t *name, bool follows) {
    DWORD how = FILE_FLAG_BACKUP_SEMANTICS | (follows ? 0 : FILE_FLAG_OPEN_REPARSE_POINT);
    return CreateFileW(name, 0, SHARE_ALL, NULL, OPEN_EXISTING, how, NULL);
}

// Closes it, and gives the outcome of the call before.
static int finish_asking(HANDLE file, bool has_worked) {
    int outcome = windows_result(has_worked);
    CloseHandle(file);
    return outcome;
}

// A file that is read-only is removed too, as it is elsewhere. A link is removed itself.
static int remove_name(const wchar_t *name, int64_t attributes) {
    if (attributes & FILE_ATTRIBUTE_READONLY) {
        SetFileAttributesW(name, FILE_ATTRIBUTE_NORMAL);
    }
    bool is_folder = (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    return windows_result(is_folder ? RemoveDirectoryW(name) : DeleteFileW(name));
}

static bool is_real_folder(const wchar_t *name, int64_t attributes) {
    return (attributes & FILE_ATTRIBUTE_DIRECTORY) && !is_link(name, attributes);
}

int tri_system_remove_file(const char *path) {
    TriWide name;
    int64_t attributes = attributes_of(name, path);
    if (attributes < 0) {
        return -1;
    }
    return is_real_folder(name, attributes) ? tri_fail_with(EISDIR) : remove_name(name, attributes);
}

int tri_system_remove_dir(const char *path) {
    TriWide name;
    int64_t attributes = attributes_of(name, path);
    if (attributes < 0) {
        return -1;
    }
    bool is_folder = is_real_folder(name, attributes);
    return is_folder ? remove_name(name, attributes) : tri_fail_with(ENOTDIR);
}

// Calls `visit` with the path of each entry, which is built in `name` after the folder's own.
static int visit_entries(TriWide name, int (*visit)(TriWide, const WIN32_FIND_DATAW *, void *),
                         void *context) {
    size_t size = wcslen(name);
    if (size + MAX_PATH + 2 > TRI_WIDE_SIZE) {
        return tri_fail_with(EINVAL);
    }
    wcscpy(name + size, L"\\*");
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(name, &entry);
    bool has_entry = search != INVALID_HANDLE_VALUE;
    int outcome = 0;
    for (; has_entry && outcome == 0; has_entry = FindNextFileW(search, &entry)) {
        if (wcscmp(entry.cFileName, L".") != 0 && wcscmp(entry.cFileName, L"..") != 0) {
            wcscpy(name + size + 1, entry.cFileName);
            outcome = visit(name, &entry, context);
        }
    }
    DWORD error = GetLastError();
    if (outcome == 0 && error != ERROR_NO_MORE_FILES && error != ERROR_FILE_NOT_FOUND) {
        outcome = windows_failure();
    }
    if (search != INVALID_HANDLE_VALUE) {
        FindClose(search);
    }
    name[size] = 0;
    return outcome;
}

static int report_entry(TriWide name, const WIN32_FIND_DATAW *entry, void *found) {
    (void)name;
    char text[3 * MAX_PATH];
    (*(void (**)(const char *))found)(narrow(text, entry->cFileName));
    return 0;
}

int tri_system_read_dir(const char *path, void (*found)(const char *name)) {
    TriWide name;
    int64_t attributes = attributes_of(name, path);
    if (attributes >= 0 && !(attributes & FILE_ATTRIBUTE_DIRECTORY)) {
        return tri_fail_with(ENOTDIR);
    }
    return attributes < 0 ? -1 : visit_entries(name, report_entry, &found);
}

static int remove_entry(TriWide name, const WIN32_FIND_DATAW *entry, void *context) {
    DWORD attributes = entry->dwFileAttributes;
    if (is_real_folder(name, attributes) && visit_entries(name, remove_entry, context) < 0) {
        return -1;
    }
    return remove_name(name, attributes);
}

int tri_system_remove_tree(const char *path) {
    TriWide name;
    int64_t attributes = attributes_of(name, path);
    WIN32_FIND_DATAW entry = {.dwFileAttributes = (DWORD)attributes};
    return attributes < 0 ? -1 : remove_entry(name, &entry, NULL);
}

int tri_system_rename(const char *from, const char *to) {
    TriWide old_name, new_name;
    if (!widen(old_name, from) || !widen(new_name, to)) {
        return -1;
    }
    return windows_result(MoveFileExW(old_name, new_name, MOVEFILE_REPLACE_EXISTING));
}

int tri_system_create_dir(const char *path) {
    TriWide name;
    return widen(name, path) ? windows_result(CreateDirectoryW(name, NULL)) : -1;
}

static bool describe_handle(HANDLE file, TriMetadata *metadata) {
    if (GetFileType(file) != FILE_TYPE_DISK) {
        *metadata = (TriMetadata){.kind = TRI_IS_SPECIAL, .mode = 0666, .links = 1};
        return true;
    }
    BY_HANDLE_FILE_INFORMATION it;
    if (!GetFileInformationByHandle(file, &it)) {
        return false;
    }
    bool is_folder = (it.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    bool is_read_only = (it.dwFileAttributes & FILE_ATTRIBUTE_READONLY) != 0;
    *metadata = (TriMetadata){
        .kind = is_folder ? TRI_IS_FOLDER : TRI_IS_FILE,
        .length = (int64_t)((uint64_t)it.nFileSizeHigh << 32 | it.nFileSizeLow),
        .modified = nanoseconds_since_1970(it.ftLastWriteTime),
        .mode = (is_read_only ? 0444 : 0666) | (is_folder ? 0111 : 0),
        .links = it.nNumberOfLinks,
        .device = it.dwVolumeSerialNumber,
        .inode = (int64_t)((uint64_t)it.nFileIndexHigh << 32 | it.nFileIndexLow),
    };
    return true;
}

int tri_system_metadata(const char *path, bool follows, TriMetadata *metadata) {
    TriWide name;
    int64_t attributes = attributes_of(name, path);
    if (attributes < 0) {
        return -1;
    }
    bool stays_at_link = !follows && is_link(name, attributes);
    HANDLE file = open_to_ask(name, !stays_at_link);
    if (file == INVALID_HANDLE_VALUE) {
        return windows_failure();
    }
    int outcome = finish_asking(file, describe_handle(file, metadata));
    if (stays_at_link) {
        metadata->kind = TRI_IS_LINK;
    }
    return outcome;
}

int tri_system_status(int file, TriMetadata *metadata) {
    return windows_result(describe_handle((HANDLE)_get_osfhandle(file), metadata));
}

int tri_system_is_dir(const char *path) {
    TriWide name;
    int64_t attributes = attributes_of(name, path);
    if (attributes >= 0 && (attributes & FILE_ATTRIBUTE_REPARSE_POINT)) {
        TriMetadata target;
        return tri_system_metadata(path, true, &target) < 0 ? -1 : target.kind == TRI_IS_FOLDER;
    }
    return attributes < 0 ? -1 : (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
}

int tri_system_set_mode(const char *path, int mode) {
    TriWide name;
    int64_t attributes = attributes_of(name, path);
    DWORD others = (DWORD)attributes & ~(DWORD)FILE_ATTRIBUTE_READONLY;
    DWORD wanted = others | (mode & 0222 ? 0 : FILE_ATTRIBUTE_READONLY);
    return attributes < 0 ? -1 : windows_result(SetFileAttributesW(name, wanted));
}

int tri_system_set_length(int file, int64_t length) {
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = length};
    HANDLE handle = (HANDLE)_get_osfhandle(file);
    return windows_result(SetFileInformationByHandle(handle, FileEndOfFileInfo, &end, sizeof end));
}

int tri_system_sync(int file) { return _commit(file); }

int tri_system_hard_link(const char *original, const char *link) {
    TriWide old_name, new_name;
    if (!widen(old_name, original) || !widen(new_name, link)) {
        return -1;
    }
    return windows_result(CreateHardLinkW(new_name, old_name, NULL));
}

// A link to a folder is of a kind of its own. A relative target starts in the link's folder.
static bool leads_to_folder(const wchar_t *target, const wchar_t *link) {
    size_t start = 0;
    bool is_relative = target[0] != 0 && target[0] != L'\\' && target[1] != L':';
    for (size_t index = 0; is_relative && link[index] != 0; index++) {
        if (link[index] == L'\\' || link[index] == L'/') {
            start = index + 1;
        }
    }
    wchar_t path[2 * TRI_WIDE_SIZE];
    memcpy(path, link, start * sizeof(wchar_t));
    wcscpy(path + start, target);
    DWORD attributes = GetFileAttributesW(path);
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY);
}

int tri_system_symlink(const char *target, const char *link) {
    TriWide target_name, link_name;
    if (!widen(target_name, target) || !widen(link_name, link)) {
        return -1;
    }
    // Inside a link, Windows knows only its own separator.
    for (wchar_t *slash = target_name; (slash = wcschr(slash, L'/')) != NULL;) {
        *slash = L'\\';
    }
    if (GetFileAttributesW(link_name) != INVALID_FILE_ATTRIBUTES) {
        return tri_fail_with(EEXIST);
    }
    DWORD kind = leads_to_folder(target_name, link_name) ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0;
    if (!CreateSymbolicLinkW(link_name, target_name,
                             kind | SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE)) {
        return windows_failure();
    }
    // Wine says that it has made a link, and has not.
    return GetFileAttributesW(link_name) == INVALID_FILE_ATTRIBUTES ? tri_fail_with(ENOTSUP) : 0;
}

// A path that names a drive is given without `\\?\` or `\??\`, after which `/` is no separator.
static int fetch_wide_path(const wchar_t *path) {
    bool has_prefix = wcsncmp(path, L"\\\\?\\", 4) == 0 || wcsncmp(path, L"\\??\\", 4) == 0;
    TriNarrow text;
    narrow(text, has_prefix && path[4] != 0 && path[5] == L':' ? path + 4 : path);
    return (int)tri_fetch_text(text);
}

// What symbolic links and junctions both start with. Only the driver kit declares it.
typedef struct {
    ULONG tag;
    USHORT size, reserved, target_offset, target_size, shown_offset, shown_size;
    wchar_t rest[TRI_WIDE_SIZE * 2];
} ReparseData;

int tri_system_read_link(const char *path) {
    TriWide name;
    int64_t attributes = attributes_of(name, path);
    if (attributes < 0 || !is_link(name, attributes)) {
        return attributes < 0 ? -1 : tri_fail_with(EINVAL);
    }
    HANDLE file = open_to_ask(name, false);
    if (file == INVALID_HANDLE_VALUE) {
        return windows_failure();
    }
    ReparseData data;
    DWORD size;
    bool is_read = DeviceIoControl(file, FSCTL_GET_REPARSE_POINT, NULL, 0, &data,
                                   MAXIMUM_REPARSE_DATA_BUFFER_SIZE, &size, NULL);
    if (finish_asking(file, is_read) < 0) {
        return -1;
    }
    bool is_symbolic = data.tag == IO_REPARSE_TAG_SYMLINK;
    if (!is_symbolic && data.tag != IO_REPARSE_TAG_MOUNT_POINT) {
        return tri_fail_with(ENOTSUP);
    }
    // A symbolic link has four bytes of flags before its names.
    wchar_t *target = data.rest + (is_symbolic ? 2 : 0) + data.target_offset / 2;
    target[data.target_size / 2] = 0;
    return fetch_wide_path(target);
}

int tri_system_canonicalize(const char *path) {
    TriWide name;
    if (!widen(name, path)) {
        return -1;
    }
    HANDLE file = open_to_ask(name, true);
    if (file == INVALID_HANDLE_VALUE) {
        return windows_failure();
    }
    DWORD size = GetFinalPathNameByHandleW(file, name, TRI_WIDE_SIZE, 0);
    return finish_asking(file, size > 0 && size < TRI_WIDE_SIZE) < 0 ? -1 : fetch_wide_path(name);
}

#endif

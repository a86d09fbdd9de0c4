"""What a search for logs mostly meets, answered without the GIL: a folder with one file, and perhaps its lock."""

from libc.stdint cimport int64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy, strcmp, strlen


cdef extern from "Python.h":
    str PyUnicode_DecodeFSDefault(const char* text)
    bytes PyUnicode_EncodeFSDefault(object text)


cdef extern from * nogil:
    """
    #include <sys/stat.h>
    #ifdef _WIN32 /* no folder opens, so each is left to os.scandir */
    #define opendir(path) NULL
    #define next_name(folder) NULL
    #define closedir(folder)
    #define is_regular(folder, name, status) 0
    #define nanoseconds(status, field) 0
    #else
    #include <dirent.h>
    static const char *next_name(void *folder) { struct dirent *it = readdir(folder); return it ? it->d_name : 0; }
    #define is_regular(folder, name, status) (!fstatat(dirfd(folder), name, status, 0) && S_ISREG((status)->st_mode))
    #ifdef __APPLE__
    #define nanoseconds(status, x) ((status).st_##x##timespec.tv_sec * 1000000000LL + (status).st_##x##timespec.tv_nsec)
    #else
    #define nanoseconds(status, x) ((status).st_##x##tim.tv_sec * 1000000000LL + (status).st_##x##tim.tv_nsec)
    #endif
    #endif
    #define modified_ns(status) nanoseconds(status, m)
    #define changed_ns(status) nanoseconds(status, c)
    """
    struct Status "stat":
        unsigned long long st_ino
        int64_t st_size
    void* opendir(const char* path)
    const char* next_name(void* folder)
    void closedir(void* folder)
    bint is_regular(void* folder, const char* name, Status* status)
    int64_t modified_ns(Status status)
    int64_t changed_ns(Status status)


cdef enum:
    LONGEST_NAME = 32


cdef struct Folder:
    const char* path
    char name[LONGEST_NAME]  # of its one file, or empty
    Status status


cdef void look_into(Folder* folder) noexcept nogil:
    cdef void* entries = opendir(folder.path)
    cdef const char* name
    cdef int count = 0
    if entries == NULL:
        return
    while count < 2:
        name = next_name(entries)
        if name == NULL:
            break
        if strcmp(name, ".") and strcmp(name, "..") and strcmp(name, "session.lock"):
            count += 1
            if strlen(name) < LONGEST_NAME:
                memcpy(folder.name, name, strlen(name))
    if count != 1 or not is_regular(entries, folder.name, &folder.status):
        folder.name[0] = 0
    closedir(entries)


def lone_files(list paths):
    """For each folder its one file's name and `file_identity`, or None if there is anything else to know about it."""
    cdef list encoded = [PyUnicode_EncodeFSDefault(path) for path in paths]
    cdef Py_ssize_t count = len(encoded), index
    cdef Folder* folders = <Folder*>calloc(count + 1, sizeof(Folder))
    cdef bytes path_bytes
    if folders == NULL:
        raise MemoryError
    try:
        for index, path_bytes in enumerate(encoded):
            folders[index].path = path_bytes
        with nogil:
            for index in range(count):
                look_into(&folders[index])
        return [described(&folders[index]) for index in range(count)]
    finally:
        free(folders)


cdef described(Folder* folder):
    if not folder.name[0]:
        return None
    identity = folder.status.st_ino, folder.status.st_size, modified_ns(folder.status), changed_ns(folder.status)
    return PyUnicode_DecodeFSDefault(folder.name), identity

"""Names and lines that mean something. The decoder compiles this when it loads.

In a pattern `*` is any text. The first pattern that matches decides, and one that begins with `!` says no.
"""

# Names, in lower case
SECRET_NAMES = ("*pass*", "*pwd*", "*secret*", "*token*", "*key*", "*auth*", "*credential*", "*cookie*")
CHECK_NAMES = ("test*", "run*test*", "*_test.*", "*.test.*", "check*", "lint*", "build*", "typecheck*", "verify*")
WAIT_NAMES = ("wait*",)
EDITING_TOOLS = (  # of those that the table does not know
    *("!mcp__*", "!*stdin*", "!*message*", "!*comment*", "!*editor", "write*", "edit*", "*_edit", "insert*", "append*"),
    *("patch*", "*_patch*", "replace*", "*_replace*"),
)
PROGRAM_ENDINGS = ("*.exe", "*.cmd", "*.bat")

# Paths, in lower case and with forward slashes
NO_FILES = ("/dev/*", "$null", "nul", "-", "")
SCRATCH_PATHS = ("/tmp", "/tmp/*", "/var/tmp/*", "/private/tmp/*", "$tmp*", "$env:temp*", "*/appdata/local/temp/*")
TEST_FOLDERS = ("test/*", "tests/*", "spec/*", "*/test/*", "*/tests/*", "*/spec/*", "*__tests__/*")
TEST_FILES = ("test_*", "tests.py", "*_test.*", "*_spec.*", "*.test.*", "*.spec.*", "*.tests.*")
CODE_ENDINGS = """py|pyi|pyx|js|jsx|mjs|cjs|ts|tsx|mts|vue|svelte|c|h|cc|cpp|cxx|hpp|cu|rs|go|java|kt|scala|cs|fs|swift,
    m|mm|rb|php|pl|lua|r|jl|dart|ex|exs|erl|hs|ml|clj|zig|sh|bash|ps1|psm1|sql"""

# The last line of a command that exited with 0
PASSED_LINES = ("OK*", "ok*", "*PASS*", "*uccess*", "*SUCCESS*", "*通过*", "*成功*", "!* failed*", "*pass*")
FAILED_LINES = ("!* 0 failed*", "!0 failed*", "*failed*", "*FAIL*", "*Error: *", "*error: *", "make*] Error *")
LONGEST_VERDICT = 300  # bytes; a longer line is data

# The line that says why a command failed
CAUSE_LINES = (
    *(
        "!make*] Error *",
        "*Error: *",
        "*error: *",
        "FAIL*",
        "fatal: *",
        "panic: *",
        "E: *",
        "*Exception: *",
        "*sh: *: *",
    ),
    *("*ERROR*", "Error*", "error*", "*Error [*", "*: error *", "*No such file*", "*Permission denied*", "*: cannot *"),
    *("*Segmentation fault*", "*Error", "*错误*"),
)
UNTELLING_LINES = ("!*fail*", "!*FAIL*", "---*", "===*", "###*", "[stderr]", "*PASSED*", "* passed*")
EXCEPTION_LINES = ("*Error: *",)  # it names the cause, while the trace above it quotes the command
LINES_TO_SEARCH = 16  # for the cause, from the end

# A missing command or module. The whole output is searched for the cues, and only their lines for the patterns.
MISSING_CUES = ("not found", "No module named", "not recognized as", "Cannot find ", "未找到命令", "无法将", "不是内部")
MISSING_LINES = (
    *("*: *: not found", "*: command not found", "*: command not found: *", "*No module named *"),
    *("*' is not recognized as *", "*: Cannot find module '*", "*: Cannot find package '*"),
    *("*未找到命令", "*无法将“*”项识别为*", "*' 不是内部或外部命令*"),
)

PAUSES_IN_CODE = ("sleep(",)  # seconds follow
COUNTERS = ("ttempt", "etry", "重试")  # the number that follows is no news; they fit in either case

# The tables of src/dsh_health/calls, compiled for look-up. Nothing here knows a program or a tool by name.

from dsh_health.calls import programs as _programs, tools as _tools, words as _words


cpdef enum Trait:  # of a command, or of a call and all of its commands
    RUNS = 1 << 0  # a command line
    IS_SHELL = 1 << 1  # and DSH's markers say how it ended
    READS = 1 << 2
    EDITS = 1 << 3  # it authors a file's content
    CHANGES = 1 << 4  # any other effect on the workspace, but for captured output
    ONLY_LOOKS = 1 << 5
    DOES_NOTHING = 1 << 6
    ONLY_ASKS = 1 << 7  # for help, or what would happen
    CHECKS = 1 << 8  # tests, lints or builds
    COMPARES = 1 << 9  # it ends in a program whose exit 1 means "no match" or "different"
    KILLS = 1 << 10
    WAITS = 1 << 11  # it begins or ends with a sleep, or asks to wait
    MAY_BLOCK = 1 << 12
    MOVES = 1 << 13  # to another folder
    BOOKKEEPING = 1 << 14
    POLLS = 1 << 15
    ASKS_PERSON = 1 << 16
    DELEGATES = 1 << 17
    MESSAGES_AGENT = 1 << 18
    WRITES_CODE = 1 << 19
    CREATES_TEST = 1 << 20  # it writes a whole test file that the session has not written before
    CHANGES_TEST = 1 << 21  # one that the session did not create
    ESCALATES = 1 << 22  # it asks for wider access than the sandbox gives
    HIDES_STATUS = 1 << 29  # a filter comes last, and gives the exit code
    # From the result
    SANDBOX_DENIED = 1 << 23
    IN_BACKGROUND = 1 << 24
    ANSWERS_NO = 1 << 25
    SAYS_FAILED = 1 << 26
    KEEPS_SHELL = 1 << 27  # for the next call
    RESETS_SHELL = 1 << 28


cpdef enum _Syntax:  # the number of a bit in an entry, above its traits
    IS_KEYWORD = 30  # a command may follow it
    IS_HEADING  # no command follows it
    ACTS  # with this option, it does more than look
    WRAPS  # its first operand starts a command
    SKIPS_OPERAND  # its second does
    RUNS_ELSEWHERE  # where paths name other files
    RUNS_REST  # the following words are a command
    RUNS_LINE  # they are a command line
    RUNS_INPUT
    RUNS_CODE  # in another language
    RUNS_SCRIPTS  # whose names say what they do
    IS_POWERSHELL
    IS_VERSIONED  # as python3.12 is
    IS_FILLER  # a subcommand that may be left out
    TAKES_FILES
    TAKES_SCRIPT_FIRST
    TAKES_ONE_FILE
    TAKES_TEXT
    TAKES_DURATION
    COPIES
    HAS_DESTINATION
    AUTHORS  # what it prints is content, not a log
    CAPTURES  # its input goes into its operands
    HAS_WHOLE_OPTIONS  # -name is not -n -a -m -e
    HAS_PLUS_OPTIONS
    HAS_SLASH_OPTIONS
    SPARES_FILES
    FILES_FOLLOW
    HAS_FORMS  # with a subcommand, or an option that changes what it does
    IS_RESPELLED


cpdef enum _Value:  # what an option's value is; the top bits of an entry
    TAKES_VALUE = 1
    TAKES_SUFFIX  # only if it is attached, as in -i.bak
    GIVES_SCRIPT
    GIVES_OPERAND
    GIVES_MILLISECONDS
    GIVES_DESTINATION
    GIVES_OUTPUT
    GIVES_FOLDER


cpdef enum _Role:  # of a tool's argument
    PROSE = 1
    QUESTION
    PROGRAM_CODE
    FILE_PATH
    ADDRESS
    COMMAND_LINE
    TYPED_TEXT
    NEW_TEXT
    WHOLE_TEXT
    WORKING_FOLDER
    TIME_LIMIT
    WAIT_FLAG
    BACKGROUND_FLAG
    WIDER_ACCESS
    FIRST_LINE
    LINE_COUNT
    LINE_RANGE


cdef enum:
    ALL_TRAITS = (1 << 30) - 1
    VALUE_SHIFT = 60
    # A form's digest starts from one of these, and takes in each of its words.
    PROGRAM_FORMS = 1
    TOOL_FORMS = 2
    ARGUMENT_FORMS = 3
    ENDING_FORMS = 4


cdef Index ENTRIES
cdef uint64_t KNOWN_FORMS[256]  # a bit for each entry, so that an unknown word costs no miss of the cache
cdef Index SPELLINGS  # to places in SPELLED
cdef Buffer SPELLED


cdef inline uint64_t form_with(uint64_t form, Span word) noexcept nogil:
    return mix(form, hash_bytes(word, 0))


cdef inline uint64_t entry_of(uint64_t form) noexcept nogil:
    return slot_for(&ENTRIES, form).value if KNOWN_FORMS[form >> 56] >> (form >> 50 & 63) & 1 else 0


cdef int set_entry(uint64_t form, uint64_t entry) except -1:
    KNOWN_FORMS[form >> 56] |= <uint64_t>1 << (form >> 50 & 63)
    return remember(&ENTRIES, form, entry)


cdef inline bint says(uint64_t entry, _Syntax syntax) noexcept nogil:
    return entry >> <int>syntax & 1


cdef inline uint64_t bit(_Syntax syntax) noexcept nogil:
    return <uint64_t>1 << <int>syntax


cdef inline Span spelling_of(uint64_t form) noexcept nogil:
    return (<Span*>SPELLED.data)[look_up(&SPELLINGS, form)]


cdef list digests_of(uint64_t root, str forms, bint options_act=False):
    """Of every form that `forms` stands for. Its beginnings are marked, unless they need no closer look."""
    cdef list digests = [], level, words
    cdef uint64_t form, word
    cdef Span part
    cdef const uint8_t* end
    for text in forms.split(","):
        level, steps = [root], text.split()
        for choices in steps:
            part, words = lasting(choices), []
            while part.size > 0:
                end = part.at + part.size
                words.append(hash_bytes(after_last(part, c'|'), 0))
                part.size -= end - after_last(part, c'|').at + 1
            for form in level if options_act or not (len(steps) == 2 and choices[0] == "-") else ():
                set_entry(form, entry_of(form) | bit(HAS_FORMS))
            level = [mix(form, word) for form in level for word in words]
        digests += level
    return digests


cdef int add_entries(uint64_t root, dict table) except -1:
    cdef uint64_t form, bits, kept
    for name, forms in table.items():
        name, kept = name.upper(), ~<uint64_t>0
        if name in _Value.__members__:
            bits, kept = _Value[name] << VALUE_SHIFT, first_bits(VALUE_SHIFT)
        else:
            bits = Trait[name] if name in Trait.__members__ else 1 << _Syntax[name]
        for form in digests_of(root, forms, bits & first_bits(<int>IS_RESPELLED) or name == "GIVES_OUTPUT"):
            set_entry(form, entry_of(form) & kept | bits)
    return 0


cdef int compile_tables() except -1:
    cdef uint64_t form
    cdef Span spelled
    add_entries(PROGRAM_FORMS, _programs.PROGRAMS)
    add_entries(TOOL_FORMS, _tools.TOOLS)
    add_entries(ENDING_FORMS, {"writes_code": _words.CODE_ENDINGS})
    for spelling, forms in _programs.SPELLINGS.items():
        add_entries(PROGRAM_FORMS, {"is_respelled": forms})
        spelled = lasting(spelling)
        for form in digests_of(PROGRAM_FORMS, forms):
            remember(&SPELLINGS, form, SPELLED.size // sizeof(Span))
        append(&SPELLED, &spelled, sizeof(Span))
    for name, forms in _tools.ARGUMENTS.items():
        for form in digests_of(ARGUMENT_FORMS, forms):
            set_entry(form, _Role[name.upper()])
    return 0


compile_tables()
cdef uint64_t ANY_PROGRAM = form_with(PROGRAM_FORMS, lasting("*"))
cdef uint64_t ANY_TOOL = form_with(TOOL_FORMS, lasting("*"))
cdef int64_t LINES_IN_A_READ = _tools.LINES_IN_A_READ
cdef int64_t LONGEST_VERDICT = _words.LONGEST_VERDICT
cdef int64_t LINES_TO_SEARCH = _words.LINES_TO_SEARCH
cdef Patterns SECRET_NAMES = compile_patterns(_words.SECRET_NAMES)
cdef Patterns CHECK_NAMES = compile_patterns(_words.CHECK_NAMES)
cdef Patterns WAIT_NAMES = compile_patterns(_words.WAIT_NAMES)
cdef Patterns PROGRAM_ENDINGS = compile_patterns(_words.PROGRAM_ENDINGS)
cdef Patterns EDITING_TOOLS = compile_patterns(_words.EDITING_TOOLS)
cdef Patterns NO_FILES = compile_patterns(_words.NO_FILES)
cdef Patterns SCRATCH_PATHS = compile_patterns(_words.SCRATCH_PATHS)
cdef Patterns TEST_FOLDERS = compile_patterns(_words.TEST_FOLDERS)
cdef Patterns TEST_FILES = compile_patterns(_words.TEST_FILES)
cdef Patterns PASSED_LINES = compile_patterns(_words.PASSED_LINES)
cdef Patterns FAILED_LINES = compile_patterns(_words.FAILED_LINES)
cdef Patterns CAUSE_LINES = compile_patterns(_words.CAUSE_LINES)
cdef Patterns UNTELLING_LINES = compile_patterns(_words.UNTELLING_LINES)
cdef Patterns EXCEPTION_LINES = compile_patterns(_words.EXCEPTION_LINES)
cdef Patterns MISSING_CUES = compile_patterns(_words.MISSING_CUES)
cdef Patterns MISSING_LINES = compile_patterns(_words.MISSING_LINES)
cdef Patterns PAUSES_IN_CODE = compile_patterns(_words.PAUSES_IN_CODE)
cdef Patterns COUNTERS = compile_patterns(_words.COUNTERS)

# The raw row that one line becomes. It is the same for every log format.

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t

ctypedef uint32_t Text  # a place in a reader's texts; 0 when absent


cdef enum Kind:  # what the texts `name`, `code`, `text` and `extra` hold follows each kind
    OTHER
    UNKNOWN  # type
    HEADER  # id, cwd, parent, preset
    DAMAGE
    CHUNKS  # a run of stream pieces
    USAGE_CHUNK
    FAILED_CHUNK  # -, failure code, its message
    TURN_START
    TURN_END  # reason, failure code or who cancelled, its message
    STEP_START
    STEP_END
    USER_MESSAGE  # producer, a prompt's end, its start, all of its data
    SYSTEM_MESSAGE
    REPLY  # model, provider, a sample of its repetition, its end if that may be markup
    ATTEMPT  # -, failure code, its message
    RETRY  # -, failure code, its message
    RETRY_STARTED
    REQUEST_HEADER  # model, provider, -, all of its data
    REQUEST_CONTEXT  # model, provider
    SEARCH_REQUEST
    TITLE_REQUEST
    CALL  # tool, -, main argument, all arguments
    NESTED_CALL  # the same
    RESULT  # -, error code or what is missing, what failed, the output if it is not in the digest yet
    NESTED_RESULT  # the same
    APPROVAL_ASKED
    APPROVAL_DECIDED
    COMPACTION_START
    COMPACTION_SUMMARY  # model, provider
    COMPACTION_END  # -, -, error
    PRUNE
    END_SEED
    TITLE  # -, -, title
    DESCRIPTOR  # -, -, label
    CHILD  # -, -, -, all of its data
    HOOK
    FOLDER_CHANGE  # -, -, -, all of its data


cdef enum:  # flags
    REPLACEMENT = 1 << 0
    IGNORABLE = 1 << 1
    MISTYPED = 1 << 2
    UNVERIFIED_BYTES = 1 << 3
    HAS_USAGE = 1 << 4
    HAS_CACHE_FIELDS = 1 << 28
    STREAMED = 1 << 27  # the model had begun to answer
    ODD_SOURCE = 1 << 25
    NAMES_PLUGIN = 1 << 26  # a source of the kind `plugin`, which v4 has retired
    IS_ERROR = 1 << 5
    EXITED_NONZERO = 1 << 6
    TIMED_OUT = 1 << 7
    OF_JOB = 1 << 8
    REFUSED = 1 << 9
    NAMES_CAUSE = 1 << 10
    OVERWROTE = 1 << 11
    INHERITED = 1 << 13  # a header's `isSeeded`, a marker's `inherited`
    SUBAGENT = 1 << 14
    IN_REASONING = 1 << 15
    MAKES_CALLS = 1 << 29
    SAYS_SOMETHING = 1 << 30
    SYNTHETIC = 1 << 16
    SILENT = 1 << 17
    SAYS_PASSED = 1 << 18


cdef struct Usage:
    int64_t input
    int64_t cache_read
    int64_t cache_write
    int64_t output


cdef struct RequestFacts:
    Usage usage
    int64_t amount  # repeated bytes, context window, back-off or shadowed tokens, by kind
    int64_t times


cdef struct StandingFacts:  # digests and bytes
    uint64_t system
    uint64_t tools
    int64_t system_size
    int64_t tools_size
    uint64_t setup  # of a header's config, or of the instructions or skills that a message lists


cdef struct ReplacementFacts:  # the seqs that it stands in for, in the order of the prompt
    int64_t first
    int64_t last


cdef struct CallFacts:
    uint64_t id
    uint64_t key
    uint64_t target
    uint64_t created_tests  # a bit for each file, chosen by its name
    uint64_t changed_tests
    int32_t pause
    int32_t timeout
    int32_t size
    int32_t first_line  # 0 unless it reads a file
    int32_t last_line
    uint32_t traits


cdef struct ResultFacts:
    uint64_t id
    uint64_t digest
    uint64_t last_words
    uint64_t job
    int64_t exit_code
    int64_t size
    uint32_t traits


cdef struct HeaderFacts:
    int64_t version
    int64_t seed_length
    int64_t depth


cdef struct DamageFacts:
    int64_t kind
    int64_t end  # the offset at which reading went on


cdef union Facts:
    RequestFacts request
    StandingFacts standing
    ReplacementFacts replacement
    CallFacts call
    ResultFacts result
    HeaderFacts header
    DamageFacts damage


cdef struct Event:
    int64_t seq
    int64_t time
    int64_t offset  # of its frame, or of its line in a plain log
    int32_t span  # how many seqs it covers
    int32_t turn
    int32_t step
    uint32_t flags
    uint32_t size  # bytes of text in a message or a replacement
    uint16_t type  # a place in KNOWN_TYPES
    uint8_t kind
    Text name
    Text code
    Text text
    Text extra
    Text sources  # SeqRanges
    Facts facts

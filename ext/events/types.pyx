# Every event type that a DSH release has written, and what it means to a diagnosis.

KNOWN_TYPES = {
    "": UNKNOWN,
    "session": HEADER,
    "turn/start": TURN_START,
    "turn/end": TURN_END,
    "step/start": STEP_START,
    "step/end": STEP_END,
    "user/message": USER_MESSAGE,
    "steering/message": USER_MESSAGE,
    "system/message": SYSTEM_MESSAGE,
    "assistant/message": REPLY,
    "assistant/attempt": ATTEMPT,
    "assistant/chunk": CHUNKS,
    "text-chunks": CHUNKS,
    "reasoning-chunks": CHUNKS,
    "tool-call-chunks": CHUNKS,
    "llm/retry": RETRY,
    "llm/retry-started": RETRY_STARTED,
    "request/header": REQUEST_HEADER,
    "request/context": REQUEST_CONTEXT,
    "web/deepseek-search-llm-request": SEARCH_REQUEST,
    "session/title-llm-request": TITLE_REQUEST,
    "tool/call": CALL,
    "tool/result": RESULT,
    "tool/code-dispatch-start": NESTED_CALL,
    "tool/ptc-dispatch-start": NESTED_CALL,
    "tool/code-dispatch": NESTED_RESULT,
    "tool/ptc-dispatch": NESTED_RESULT,
    "approval/asked": APPROVAL_ASKED,
    "approval/decided": APPROVAL_DECIDED,
    "compaction/start": COMPACTION_START,
    "compact/start": COMPACTION_START,
    "compaction/summary": COMPACTION_SUMMARY,
    "compact/summary": COMPACTION_SUMMARY,
    "compaction/end": COMPACTION_END,
    "compact/end": COMPACTION_END,
    "compaction/prune": PRUNE,
    "compact/prune": PRUNE,
    "session/end-seed": END_SEED,
    "session/title": TITLE,
    "subagent/descriptor": DESCRIPTOR,
    "subagent/catalog": CHILD,
    "tool-workflow/agent-start": CHILD,
    "hook/invoked": HOOK,
    "working-directory/change": FOLDER_CHANGE,
} | dict.fromkeys("""
    agent-preset/selected agent/inbox/spliced approval/policy command/done command/run deliverables/presented
    developer/message feedback/message-delete feedback/message-put feedback/record goal/change hook/result
    image/offload job/registered job/settled model/selection permission/preset plan/mode sandbox/mode schedule/change
    session-log-deepseek/delivery-accepted
    subagent/model-selection-policy team/member team/message/delivered team/message/queued team/task
    todo/write tool-workflow/agent-end tool-workflow/run-end tool-workflow/run-start
    workspace/changes
""".split(), OTHER)


cdef struct EventType:
    uint8_t name[64]
    Py_ssize_t size
    Kind kind


cdef EventType TYPES[128]
cdef Index TYPE_NUMBERS
cdef uint16_t CHUNK_TYPE = list(KNOWN_TYPES).index("assistant/chunk")


cdef inline Span type_name(uint16_t number) noexcept nogil:
    return between(TYPES[number].name, TYPES[number].name + TYPES[number].size)


cdef inline uint16_t type_number(Span name) noexcept nogil:
    return max(0, look_up(&TYPE_NUMBERS, hash_bytes(name, 0)))


cdef void index_types():
    cdef bytes encoded
    cdef uint16_t number
    for number, (name, kind) in enumerate(KNOWN_TYPES.items()):
        encoded = name.encode()
        memcpy(TYPES[number].name, <char*>encoded, len(encoded))
        TYPES[number].size = len(encoded)
        TYPES[number].kind = kind
        remember(&TYPE_NUMBERS, hash_bytes(type_name(number), 0), number)


index_types()

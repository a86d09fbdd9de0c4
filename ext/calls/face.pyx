# The lexer and the table for Python. src/dsh_health/calls/commands.py makes commands of the parts.

def call_parts(bytes tool, bytes arguments):
    """The parts of all that a call did, as (name, text). `arguments` is its JSON."""
    return listen(tool, arguments, [])


def call_outline(bytes tool, bytes arguments):
    """Only its programs, and the names of the parts that are files. It takes a fraction of the time."""
    return listen(tool, arguments, set())


cdef listen(bytes tool, bytes arguments, parts):
    cdef Py_ssize_t size = len(tool) + len(arguments) + PADDING
    cdef Buffer texts = Buffer(NULL, 0, 0), words = Buffer(NULL, 0, 0)
    cdef Reading reading
    cdef Line line
    try:
        reserve(&texts, 8 * size)
        begin_reading(&reading, <Word*>reserve(&words, size * sizeof(Word)), size, texts.data + 3 * size, 5 * size)
        reading.listener = <void*>parts
        append(&texts, <char*>tool, len(tool))
        append(&texts, <char*>arguments, len(arguments))
        append_zeros(&texts, PADDING)
        begin_line(&line, Span(texts.data + len(tool), len(arguments)), texts.data + size, 0)
        line.name = Span(texts.data, len(tool))
        understand_call(between(line.json.at, line.json.end), &line, &reading)
        return parts
    finally:
        release(&texts)
        release(&words)

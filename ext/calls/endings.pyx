# How a command ended, from the markers that DSH puts at the end of its output.

cdef enum:
    NOTICE_LINES = 8  # how far from the end a marker can be
    SPILLED_END_BYTES = 8192


cdef Span TRUNCATION_NOTICE = lasting("[output truncated; full output: ")


cdef struct Ending:
    int64_t exit_code  # NONE when no marker gives one
    uint32_t traits
    bint failed
    bint timed_out
    bint of_job  # the marker is a background job's status
    bint reached_start
    Span job  # that it became on outlasting its time limit
    Span denial  # the sandbox's marker
    Span output  # before the markers
    Span last_line  # of that


cdef Span take_last_line(Span* text) noexcept nogil:
    text[0] = trimmed(text[0])
    cdef const uint8_t* end = text.at + text.size
    cdef Py_ssize_t block
    cdef uint64_t line_ends = 0
    while text.size and not line_ends:
        block = max(0, text.size - BLOCK)
        line_ends = mask_equal(text.at + block, c'\n') & first_bits(text.size - block)
        text.size = block + highest_bit(line_ends) + 1 if line_ends else block
    return between(text.at + text.size, end)


cdef bint read_exit_code(Span line, Ending* ending) noexcept nogil:
    """From a marker in which N is the first number after "code"."""
    cdef const uint8_t* end = line.at + line.size
    cdef const uint8_t* start = line.at
    cdef double code = 0
    while start < end and not ends_with(between(line.at, start), "code"):
        start += 1
    while start < end and start[0] in b": ":
        start += 1
    end = past_digits(min(start + 1, end), end)
    if end - start > 12 or not parse_number(between(start, end), &code):
        return False
    ending.exit_code = <int64_t>code
    ending.failed = code != 0
    return True


cdef bint read_marker(Span line, bint is_last, bint is_closed, Ending* ending) noexcept nogil:
    """`is_last`: only markers follow. `is_closed`: one of them is an exit status, so this one cannot be."""
    if starts_with(line, "[still running after "):
        ending.traits |= IN_BACKGROUND
        ending.job = after_last(first_bytes(line, line.size - 1), c' ')
    elif is_last and starts_with(line, "[timed out after "):
        ending.timed_out = True
    elif starts_with(line, "[sandbox: "):
        ending.failed = True
        if contains(line, " denied "):
            ending.denial = line
    elif starts_with(line, "[shell killed by signal"):
        ending.failed = True
        ending.traits |= RESETS_SHELL
    elif starts_with(line, "[output truncated; ") or starts_with(line, "[stopped: "):
        return is_last
    elif is_closed:
        return False
    elif starts_with(line, "[shell exited: code "):
        ending.traits |= RESETS_SHELL
        return read_exit_code(line, ending)
    elif not is_last:
        return False
    elif starts_with(line, "[exit code: ") or starts_with(line, "[Command finished with exit code "):
        ending.traits |= KEEPS_SHELL * (line.at[1] == c'C')
        return read_exit_code(line, ending)
    elif starts_with(line, "[killed by signal: "):
        ending.failed = True
    elif starts_with(line, "[status: "):
        ending.of_job = True
        if contains(line, "exit code: "):
            read_exit_code(line, ending)
        if contains(line, "[sandbox: ") and contains(line, " denied "):
            ending.denial = line
    else:
        return False
    return True


cdef inline bint is_spill_notice(Span line) noexcept nogil:
    return 0 < line.size < 1024 and line.at[0] in b"([" and contains(line, "Full formatted result stored at:")


cdef inline bint is_exception(Span line) noexcept nogil:
    return line.size and is_letter(line.at[0]) and (contains(line, "Error: ") or contains(line, "Error ["))


cdef Ending read_ending(Span text, bint is_whole) noexcept nogil:
    cdef bint timed_out = is_whole and starts_with(text, "Your command timed out after ")
    cdef Ending ending = Ending(
        NONE, RESETS_SHELL * timed_out, False, timed_out, False, False, absent(), absent(), text, text
    )
    cdef Span line, output = text
    cdef int free_lines = 0  # advice that may follow some of the markers
    for _ in range(NOTICE_LINES):
        line = take_last_line(&text)
        if line.size == 0:
            break
        if line.at[0] == c'[' and ends_with(line, "]") and read_marker(
            line, free_lines == 0, ending.exit_code != NONE or ending.of_job, &ending
        ):
            output = text
            if ending.exit_code == 0 or ending.of_job:
                break
        elif is_spill_notice(line):
            output = text
        else:
            free_lines += 1
            if free_lines > 2:
                break
    ending.output = output
    ending.last_line = trimmed(take_last_line(&output))
    if starts_with(ending.last_line, "Node.js v"):  # it signs a crash, below the error and its trace
        line = absent()
        while output.size and not is_exception(line):
            line = take_last_line(&output)
        ending.last_line = trimmed(line) if is_exception(line) else ending.last_line
    ending.reached_start = text.size == 0 or output.size == 0
    return ending


cdef uint64_t hash_result(Span text) noexcept nogil:
    """Without the names of the files to which DSH spills a long output: they differ with every call."""
    cdef const uint8_t* end = text.at + text.size
    cdef const uint8_t* notice
    cdef uint64_t digest = 0
    cdef Span rest = text
    if is_spill_notice(take_last_line(&rest)):  # its length decides where the middle was cut out, so that is left out
        rest = read_ending(text, False).output
        digest = hash_output(first_bytes(rest, min(rest.size // 2, <Py_ssize_t>SPILLED_END_BYTES)))
        end = rest.at + rest.size
        text.at = end - min(rest.size // 2, <Py_ssize_t>SPILLED_END_BYTES)
    notice = find_piece(between(text.at, end), TRUNCATION_NOTICE)
    while notice != NULL:
        digest = mix(digest, hash_output(between(text.at, notice)))
        text.at = find_byte(notice, end, c']')
        notice = find_piece(between(text.at, end), TRUNCATION_NOTICE)
    return mix(digest, hash_output(between(text.at, end)))

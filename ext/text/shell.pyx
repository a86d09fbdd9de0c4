# What shell commands and their output say in text alone: how a command ended, and whether it waits.

cdef enum:
    NOTICE_LINES = 8  # how far from the end a marker can be
    LONGEST_VERDICT = 300  # bytes; a longer line is data


cdef struct Ending:
    int64_t exit_code  # NONE when no marker gives one
    bint failed
    bint timed_out
    bint of_job  # the marker is a background job's status
    bint reached_start
    Span last_line  # before the markers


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
    """From a marker that ends in "N]"."""
    cdef const uint8_t* end = line.at + line.size - 1
    cdef const uint8_t* start = end
    cdef double code = 0
    while start > line.at and (is_digit(start[-1]) or start[-1] == c'-'):
        start -= 1
    if end - start > 12 or not parse_number(between(start, end), &code):
        return False
    ending.exit_code = <int64_t>code
    ending.failed = code != 0
    return True


cdef bint read_marker(Span line, bint is_last, bint is_closed, Ending* ending) noexcept nogil:
    """`is_last`: only markers follow. `is_closed`: one of them is an exit status, so this one cannot be."""
    if starts_with(line, "[still running after ") or (is_last and starts_with(line, "[timed out after ")):
        ending.timed_out = True
    elif starts_with(line, "[sandbox: ") or starts_with(line, "[shell killed by signal"):
        ending.failed = True
    elif is_closed:
        return starts_with(line, "[stopped: ")
    elif starts_with(line, "[shell exited: code "):
        return read_exit_code(line, ending)
    elif not is_last:
        return False
    elif starts_with(line, "[exit code: ") or starts_with(line, "[Command finished with exit code "):
        return read_exit_code(line, ending)
    elif starts_with(line, "[killed by signal: "):
        ending.failed = True
    elif starts_with(line, "[status: "):
        ending.of_job = True
        if contains(line, "exit code: "):
            read_exit_code(line, ending)
    else:
        return starts_with(line, "[stopped: ")
    return True


cdef inline bint is_exception(Span line) noexcept nogil:
    return line.size and is_letter(line.at[0]) and (contains(line, "Error: ") or contains(line, "Error ["))


cdef Ending read_ending(Span text, bint is_whole) noexcept nogil:
    cdef bint timed_out = is_whole and starts_with(text, "Your command timed out after ")
    cdef Ending ending = Ending(NONE, False, timed_out, False, False, text)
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
        elif line.size < 1024 and line.at[0] in b"([" and contains(line, "Full formatted result stored at:"):
            output = text
        else:
            free_lines += 1
            if free_lines > 2:
                break
    ending.last_line = trimmed(take_last_line(&output))
    if starts_with(ending.last_line, "Node.js v"):  # it signs a crash, below the error and its trace
        line = absent()
        while output.size and not is_exception(line):
            line = take_last_line(&output)
        ending.last_line = trimmed(line) if is_exception(line) else ending.last_line
    ending.reached_start = text.size == 0 or output.size == 0
    return ending


cdef bint reads_as_pass(Span last_line) noexcept nogil:
    """This only ever excuses a repetition. Words in a result never raise an alarm."""
    return last_line.size <= LONGEST_VERDICT and (
        starts_with(last_line, "OK") or starts_with(last_line, "ok") or contains(last_line, "PASS")
        or (contains(last_line, "pass") and not contains(last_line, " failed"))
        or contains(last_line, "uccess") or contains(last_line, "SUCCESS")
        or contains(last_line, b"\xe9\x80\x9a\xe8\xbf\x87")  # 通过
        or contains(last_line, b"\xe6\x88\x90\xe5\x8a\x9f")  # 成功
    )


cdef struct Pause:
    int64_t milliseconds  # in all of the command's sleeps
    bint frames_command  # a sleep is its first or last statement


cdef void add_sleep(Span command, const uint8_t* word, Pause* pause) noexcept nogil:
    cdef const uint8_t* end = command.at + command.size
    cdef const uint8_t* at = word + 5
    cdef const uint8_t* number_end
    cdef double seconds = 1  # when a variable hides the number
    cdef double unit = 1000
    if at >= end or at[0] not in b" (" or (word > command.at and is_alphanumeric(word[-1])):
        return
    at += 1
    if starts_with(between(at, end), "-"):  # Start-Sleep -Seconds 5, -Milliseconds 500
        unit = 1 if end - at > 1 and at[1] | CASE_BIT == c'm' else unit
        at = min(end, past_word(at + 1, end) + 1)
    number_end = past_fraction(past_digits(at, end), end)
    if not parse_number(between(at, number_end), &seconds) and not starts_with(between(at, end), "$"):
        return
    if starts_with(between(number_end, end), "m"):
        unit *= 60
    pause.milliseconds = <int64_t>min(pause.milliseconds + seconds * unit, 1e12)
    pause.frames_command |= word - command.at <= 6 or end - number_end <= 2


cdef inline const uint8_t* find_pair(const uint8_t* at, const uint8_t* end, uint8_t a, uint8_t b) noexcept nogil:
    """Where these two letters next stand, in either case; `end` or beyond if nowhere."""
    cdef uint64_t pairs
    while at < end:
        pairs = mask_pair(at, a, b)
        if pairs:
            return at + lowest_bit(pairs)
        at += BLOCK
    return end


cdef bint is_wait_word(Span before, Span rest) noexcept nogil:
    """Not part of a name, as in `await` and `--watchAll`, and not switched off."""
    cdef Py_ssize_t size = 4 * (starts_with(rest, "wait") or starts_with(rest, "Wait")) + 5 * starts_with(rest, "watch")
    cdef Span after = Span(rest.at + size, rest.size - size)
    return size and not (
        (before.size and is_letter(rest.at[-1])) or (after.size and is_letter(after.at[0]))
        or ends_with(before, "_") or ends_with(before, "no-") or starts_with(after, "=false")
    )


cdef bint names_a_wait(Span command) noexcept nogil:
    """As `kubectl wait`, `Wait-Job`, `gh run watch`, `tail -f`, and on Windows `timeout /t` and `ping -n` do."""
    cdef const uint8_t* end = command.at + command.size
    cdef const uint8_t* at = find_pair(command.at, end, c'w', c'a')
    while at < end:
        if is_wait_word(between(command.at, at), between(at, end)):
            return True
        at = find_pair(at + 1, end, c'w', c'a')
    return (
        contains(command, "tail -f") or contains(command, "tail --pid")
        or contains(command, "timeout /t") or contains(command, "ping -n ")
    )


cdef inline bint ends_in_separator(Span text) noexcept nogil:
    return text.at[text.size - 1] in b";\n" or ends_with(text, " | ") or ends_with(text, "&& ")


cdef bint ends_in_comparison(Span command) noexcept nogil:
    """Whether the last program is one that prints what it found and exits 1 for "different" or "no match"."""
    cdef Span before = command
    while before.size and not ends_in_separator(before):
        before.size -= 1
    cdef Span last = trimmed(Span(command.at + before.size, command.size - before.size))
    return (
        starts_with(last, "grep ") or starts_with(last, "rg ") or starts_with(last, "git grep ")
        or starts_with(last, "diff ") or starts_with(last, "cmp ") or starts_with(last, "git diff ")
    )


cdef Pause measure_pause(Span command) noexcept nogil:
    cdef Pause pause = Pause(0, False)
    cdef const uint8_t* end = command.at + command.size
    cdef const uint8_t* at = find_pair(command.at, end, c's', c'l')
    while at < end:
        if memcmp(at + 2, b"eep", 3) == 0:
            add_sleep(command, at, &pause)
        at = find_pair(at + 1, end, c's', c'l')
    return pause

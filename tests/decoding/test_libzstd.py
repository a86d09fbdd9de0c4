"""zstandard does not document its cffi handle, so what ext/bytes/libzstd.pyx assumes about it is checked here."""

import ctypes
import re
from ctypes import c_char_p, c_int, c_size_t, c_void_p

import pytest
from zstandard._cffi import ffi, lib

from dsh_health.base.libzstd import function_address
from fixtures.writer import compress
from tests.support.paths import CHECKOUT

BINDING = (CHECKOUT / "ext" / "bytes" / "libzstd.pyx").read_text("utf-8")
TEXT = b"".join(b"line %d\n" % number for number in range(999))


class Buffer(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("size", c_size_t), ("position", c_size_t))


def function(name, result, *parameters):
    return ctypes.CFUNCTYPE(result, *parameters)(function_address(name))


def constant(name):
    return int(re.search(rf"\b{name} = (\d+)", BINDING)[1])


@pytest.fixture
def context():
    created = function("ZSTD_createDCtx", c_void_p)()
    yield created
    assert function("ZSTD_freeDCtx", c_size_t, c_void_p)(created) == 0


def decompress(context, frame, room):
    target = ctypes.create_string_buffer(room)
    call = function("ZSTD_decompressDCtx", c_size_t, c_void_p, c_void_p, c_size_t, c_char_p, c_size_t)
    return call(context, target, room, frame, len(frame)), target.raw


def stream(context, frame):
    target = ctypes.create_string_buffer(len(TEXT))
    written, read = Buffer(ctypes.addressof(target), len(TEXT)), Buffer(ctypes.cast(frame, c_void_p), len(frame))
    call = function("ZSTD_decompressStream", c_size_t, c_void_p, ctypes.POINTER(Buffer), ctypes.POINTER(Buffer))
    return call(context, written, read), target.raw[: written.position], read.position


def error_of(result):
    return c_size_t(-result).value


def test_a_frame_is_decompressed_and_its_checksum_checked(context):
    frame = compress(TEXT)
    assert decompress(context, frame, len(TEXT)) == (len(TEXT), TEXT)
    spoilt = frame[:-1] + bytes([frame[-1] ^ 1])
    assert 0 < error_of(decompress(context, spoilt, len(TEXT))[0]) < constant("HIGHEST_ERROR")


def test_a_stream_starts_afresh_after_a_reset(context):
    frame = compress(TEXT)
    stream(context, frame[:20])
    assert function("ZSTD_DCtx_reset", c_size_t, c_void_p, c_int)(context, constant("RESET_SESSION")) == 0
    assert stream(context, frame) == (0, TEXT, len(frame))


def test_errors_have_the_numbers_that_the_decoder_tests_for(context):
    frame = compress(TEXT)
    assert error_of(decompress(context, frame, 10)[0]) == constant("TARGET_TOO_SMALL")
    assert error_of(stream(context, frame[:5] + b"\x90" + frame[6:])[0]) == constant("WINDOW_TOO_LARGE")  # 256 MiB
    name = ffi.string(lib.ZSTD_getErrorName(error_of(constant("ALLOCATION_FAILED"))))
    assert name.startswith(b"Allocation error")

"""Ends a child's workers on Windows, which has no sessions by which to find them afterwards.

A process in a job object passes the job on to all that it starts. The system ends them when the
job's handle is closed, so also when probe itself is killed.
"""

import contextlib
import sys
from collections.abc import Iterator

CREATE_SUSPENDED = 0x4

_PROCESS_SET_QUOTA_AND_TERMINATE = 0x101  # The rights that assigning a process to a job needs.
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000


@contextlib.contextmanager
def resumed_in_job(pid: int) -> Iterator[None]:
    """Run a process that was started with `CREATE_SUSPENDED`. After the block, end its job.

    Had it run before it joined the job, it could have started a worker outside.
    """
    if sys.platform != "win32":
        raise NotImplementedError
    import ctypes
    from ctypes import c_int64, c_size_t, c_uint32
    from ctypes.wintypes import HANDLE

    import psutil

    class Limits(ctypes.Structure):  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
        _fields_ = (
            ("time_limits", c_int64 * 2),
            ("flags", c_uint32),
            ("working_set_limits", c_size_t * 2),
            ("process_limit", c_uint32),
            ("affinity", c_size_t),
            ("priorities", c_uint32 * 2),
            ("io_counters", c_int64 * 6),
            ("memory_limits", c_size_t * 4),
        )

    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = HANDLE
    job = HANDLE(kernel.CreateJobObjectW(None, None))
    try:
        # Failures are not checked: where jobs are forbidden, the child should still run.
        limits = Limits(flags=_KILL_ON_JOB_CLOSE)
        kernel.SetInformationJobObject(
            job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        process = HANDLE(kernel.OpenProcess(_PROCESS_SET_QUOTA_AND_TERMINATE, False, pid))
        kernel.AssignProcessToJobObject(job, process)
        kernel.CloseHandle(process)
        psutil.Process(pid).resume()
        yield
    finally:
        kernel.CloseHandle(job)

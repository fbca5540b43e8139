"""A program on the stand-in for CUDA, which nobody has started through the launcher.

It launches kernels until SIGTERM. The file PID.state says whether CUPTI is tracing and subscribed,
and PID.states keeps every such state.
"""

import ctypes
import os
import signal
import socket
import sys
import time
from pathlib import Path

signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
cuda = ctypes.CDLL("libcuda.so.1")
cuda.stand_in_open()
if "fork" in sys.argv and os.fork() == 0:
    time.sleep(600)

last = None
while True:
    cuda.stand_in_launch(7)
    cuda.stand_in_wait()
    state = f"{cuda.stand_in_is_tracing()} {cuda.stand_in_is_subscribed()}"
    if "close" in sys.argv and state == "1 1":
        os.closerange(3, 1024)
        os.dup2(socket.socketpair()[0].detach(), 513)
        while cuda.stand_in_is_subscribed():
            time.sleep(0.01)
        time.sleep(0.2)
        os.fstat(513)
        sys.exit(0)
    if state != last:
        with open(f"{os.getpid()}.states", "a") as states:
            states.write(state + "\n")
        Path(f"{os.getpid()}.draft").write_text(state)
        os.replace(f"{os.getpid()}.draft", f"{os.getpid()}.state")
        last = state
    time.sleep(0.001)

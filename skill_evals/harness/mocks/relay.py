"""The hook that agents run: it passes their event to the run's HookServer, and prints the reply.

It runs as a file of its own, with nothing but the standard library.
"""

import socket
import sys

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as server:
        server.connect(sys.argv[1])
        server.sendall(sys.stdin.buffer.read().replace(b"\n", b" ") + b"\n")
        reply = server.makefile("rb").readline()
    if not reply.endswith(b"\n"):
        sys.exit("skill-evals gave no decision")
    if reply.strip() != b"{}":
        sys.stdout.buffer.write(reply)

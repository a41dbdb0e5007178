"""Runs a command in a pseudo-terminal: pty-relay.py COLUMNS ROWS COMMAND...

Standard input is typed, and what the terminal receives goes to standard output. A line "COLUMNS ROWS" on descriptor 3
resizes the terminal, and the end of standard input closes it, as closing a window does.
"""
import fcntl, os, pty, select, struct, sys, termios


def resize(descriptor, columns, rows):
    fcntl.ioctl(descriptor, termios.TIOCSWINSZ, struct.pack("HHHH", int(rows), int(columns), 0, 0))


pid, terminal = pty.fork()
if pid == 0:
    os.close(3)
    resize(0, sys.argv[1], sys.argv[2])
    os.execvp(sys.argv[3], sys.argv[3:])

os.set_blocking(terminal, False)
typed = b""
while True:
    readable, writable, _ = select.select([0, 3, terminal], [terminal] if typed else [], [])
    try:
        if terminal in readable:
            output = os.read(terminal, 65536)
            if not output:
                break
            sys.stdout.buffer.write(output)
            sys.stdout.buffer.flush()
        if writable:
            typed = typed[os.write(terminal, typed):]
    except BlockingIOError:
        pass
    except OSError:
        break
    if 0 in readable:
        keys = os.read(0, 65536)
        if not keys:
            break
        typed += keys
    if 3 in readable:
        for line in os.read(3, 4096).splitlines():
            resize(terminal, *line.split())

os.close(terminal)
code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
sys.exit(code if code >= 0 else 128 - code)

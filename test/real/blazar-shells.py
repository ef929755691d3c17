"""Runs the real `blazar` and `openstack` shells, each command in a fork of one process that has loaded them.

Reads one JSON list of arguments a line, and answers each with one line: {code, out, err}.
"""

import contextlib
import io
import json
import os
import sys
import traceback
from importlib import metadata

import blazarclient.shell
import openstackclient.shell

SHELLS = {'blazar': blazarclient.shell.main, 'openstack': openstackclient.shell.main}


def commands():
    plugin = metadata.entry_points(group='openstack.reservation.v1')
    print(json.dumps({
        'blazar': list(blazarclient.shell.COMMANDS_V1),
        'openstack': [entry.name.replace('_', ' ') for entry in plugin],
    }))


def perform(program, *args):
    if program == 'commands':
        return commands()
    if program == 'python':
        return exec(args[0], {})
    sys.argv = [program, *args]
    return SHELLS[program](list(args))


def answer(argv):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        try:
            code = perform(*argv)
        except SystemExit as stop:
            code = stop.code
        except Exception:
            traceback.print_exc()
            code = 1
    return {'code': code or 0, 'out': out.getvalue(), 'err': err.getvalue()}


for line in sys.stdin:
    if os.fork() == 0:
        print(json.dumps(answer(json.loads(line))), flush=True)
        os._exit(0)
    os.wait()

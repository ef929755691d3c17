"""Runs OpenStack's commands, whose scripts Debian ships only with its system services.

    commands.py MODULE ARG... [then ARG...]...

Importing is most of what a command costs. So the module is imported once, and each list of arguments then runs in a fork.
"""

import importlib
import os
import sys

module = importlib.import_module(sys.argv[1])
runs = [[]]
for word in sys.argv[2:]:
    if word == 'then':
        runs.append([])
    else:
        runs[-1].append(word)

for arguments in runs:
    sys.argv = [module.__name__, *arguments]
    if arguments is runs[-1] or os.fork() == 0:
        sys.exit(module.main())
    if os.wait()[1] != 0:
        sys.exit(f'{sys.argv} failed')

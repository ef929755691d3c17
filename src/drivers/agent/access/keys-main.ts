#!/usr/bin/env node
// Sshd's AuthorizedKeysCommand. It runs twice for each login, so it is a program of its own that loads little.
import { messageOf } from '../../loop/backend.ts';
import { authorizedKeys } from './authorized-keys.ts';

const USAGE = `Usage: leasehold-keys STATE_DIR ACCOUNT

Prints the SSH keys that may log in to an account now. STATE_DIR is the agent's, such as /var/lib/leasehold-agent.`;

const [stateDir, login, ...extra] = process.argv.slice(2);
if (stateDir === '--help') console.log(USAGE);
else if (!stateDir || !login || extra.length > 0) {
  console.error(USAGE);
  process.exitCode = 2;
} else {
  try {
    for (const line of await authorizedKeys(stateDir, login)) console.log(line);
  } catch (error) {
    console.error(`leasehold-keys: cannot tell who may log in: ${messageOf(error)}`);
    process.exitCode = 1;
  }
}

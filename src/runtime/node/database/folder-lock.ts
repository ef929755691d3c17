// Makes sure that only one process uses a data folder.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chmod, mkdir, readdir, rm, symlink } from 'node:fs/promises';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { codeOf } from '../../../ledger/failures.ts';

/** A socket's whole path must fit in about 100 bytes. */
const MAX_FOLDER_BYTES = 75;

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, 'connect');
    return true;
  } catch (error) {
    return !['ECONNREFUSED', 'ENOENT', 'ENOTSOCK'].includes(codeOf(error));
  } finally {
    socket.destroy();
  }
}

async function withShortPath<T>(folder: string, use: (path: string) => Promise<T>): Promise<T> {
  if (Buffer.byteLength(folder) <= MAX_FOLDER_BYTES) return use(folder);
  const link = join(tmpdir(), `leasehold-${randomBytes(4).toString('hex')}`);
  await symlink(folder, link);
  try {
    return await use(link);
  } finally {
    await rm(link);
  }
}

export class FolderInUse extends Error {
  /** The error's message without its remedy. */
  readonly fact: string;
  private readonly dataDir: string;
  private readonly socketName: string;

  constructor(dataDir: string, socketName: string) {
    const fact = `The data folder ${dataDir} is in use by process ${Number.parseInt(socketName, 10)}`;
    super(
      `${fact}; stop it, choose another --data-dir, or set DATABASE_URL so that several processes can share PostgreSQL`,
    );
    this.fact = fact;
    this.dataDir = dataDir;
    this.socketName = socketName;
  }

  connectToOwner(): Promise<Socket> {
    return withShortPath(resolve(this.dataDir, 'lock'), async (path) => {
      const socket = connect(join(path, this.socketName));
      await once(socket, 'connect');
      return socket;
    });
  }
}

function unwritable(dataDir: string, error: unknown): Error {
  return new Error(
    `Cannot write to the data folder ${dataDir} (${codeOf(error)}); choose a --data-dir on a local disk that you may write to`,
  );
}

/**
 * Takes a data folder for this process alone, and returns a function that gives it up.
 *
 * The lock is a listening socket, which the kernel closes however its process dies, so no process id is
 * ever trusted. Each contender listens under a name of its own before it looks for others: of two that
 * start together, at least one sees the other and gives way.
 */
export async function lockFolder(
  dataDir: string,
  onConnection: (socket: Socket) => void = (socket) => socket.destroy(),
): Promise<() => Promise<void>> {
  const folder = resolve(dataDir, 'lock');
  const own = `${process.pid}-${randomBytes(4).toString('hex')}`;
  const server = createServer(onConnection).unref();
  const release = async (): Promise<void> => {
    server.close();
    await rm(join(folder, own), { force: true });
  };
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    // Whoever can connect is trusted, and a copy of the folder may have lost its mode.
    await chmod(folder, 0o700);
    await withShortPath(folder, async (path) => {
      await once(server.listen(join(path, own)), 'listening');
      for (const other of (await readdir(path)).filter((name) => name !== own)) {
        if (await isListening(join(path, other))) throw new FolderInUse(dataDir, other);
        await rm(join(path, other), { force: true });
      }
    });
  } catch (error) {
    if (server.listening) await release();
    throw codeOf(error) ? unwritable(dataDir, error) : error;
  }
  return release;
}

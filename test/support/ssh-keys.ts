/** A whole public key with no comment. The same name always gives the same key. */
export function publicKey(name: string) {
  const data = `\0\0\0\x0bssh-ed25519\0\0\0\x20${name.padEnd(32, '.')}`;
  return `ssh-ed25519 ${btoa(data)}`;
}

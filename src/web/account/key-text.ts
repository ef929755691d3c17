/** The keys in what was pasted, which may be a whole `authorized_keys`. */
export function keysIn(text: string): string[] {
  if (text.includes('PRIVATE KEY') || text.includes('PuTTY-User-Key-File'))
    throw new Error('That is a private key, and it was not sent. Paste the file that ends in .pub');
  const keys = text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line !== '' && !line.startsWith('#'));
  if (keys.length > 0 && keys.every((key) => /^(?:ssh|ecdsa|sk)-\S+ +\S/.test(key))) return keys;
  throw new Error('Paste each public key on one line. It begins like "ssh-ed25519 AAAA"');
}

export function partsOf(key: string): { type: string; data: string; comment: string } {
  const [type = '', data = '', ...comment] = key.split(/ +/);
  return { type, data, comment: comment.join(' ') };
}

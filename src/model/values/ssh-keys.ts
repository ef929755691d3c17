// Checks that an SSH public key is whole. Its data is a list of fields, each with a 32-bit length before it
// (RFC 4253), and the first field repeats the key's type.

/** The number of fields of each type. A type that is not listed, such as a certificate's, is not counted. */
const FIELD_COUNTS = new Map([
  ['ssh-ed25519', 2],
  ['ssh-rsa', 3],
  ['ssh-dss', 5],
  ['ecdsa-sha2-nistp256', 3],
  ['ecdsa-sha2-nistp384', 3],
  ['ecdsa-sha2-nistp521', 3],
  ['sk-ssh-ed25519@openssh.com', 3],
  ['sk-ecdsa-sha2-nistp256@openssh.com', 4],
]);

const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;

/** Returns what is wrong with a line of the form `TYPE DATA COMMENT`, or undefined if the key is whole. */
export function sshKeyFault(line: string): 'damaged' | 'wrong-type' | undefined {
  const [type = '', data = ''] = line.split(/ +/);
  if (!BASE64.test(data)) return 'damaged';
  const bytes = atob(data);
  const count = FIELD_COUNTS.get(type);
  const fields: string[] = [];
  let at = 0;
  while (fields.length < (count ?? 1)) {
    const length = [...bytes.slice(at, at + 4)].reduce((sum, byte) => sum * 256 + byte.charCodeAt(0), 0);
    at += 4 + length;
    if (at > bytes.length) return 'damaged';
    fields.push(bytes.slice(at - length, at));
    if (fields[0] !== type) return 'wrong-type';
  }
  return count === undefined || at === bytes.length ? undefined : 'damaged';
}

import { EventEmitter, once } from 'node:events';
import { writeFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type ParsedMail, simpleParser } from 'mailparser';
import { generate } from 'selfsigned';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './scratch.ts';

type Mail = ParsedMail & { sender: string; recipients: string[]; isSecure: boolean; user?: string };

function refusal(responseCode: number | undefined, text = 'Not here') {
  return responseCode ? Object.assign(new Error(text), { responseCode }) : undefined;
}

/** A key and a certificate for 127.0.0.1, and a file with which to trust it. */
export async function loopbackCertificate() {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'loopback' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
  });
  const file = join(scratchFolder(), 'ca.pem');
  writeFileSync(file, cert);
  return { cert, key, file };
}

/** A real SMTP server on loopback, which closes with the test. It offers STARTTLS only if it is given a certificate. */
export async function startSmtp({
  login,
  ...options
}: SMTPServerOptions & { login?: [string, string] } = {}) {
  const arrivals = new EventEmitter();
  const inbox: Mail[] = [];
  /** Reply codes that a test sets. With `isSilent`, a message is kept and never acknowledged. */
  const faults = {
    connect: 0,
    sender: 0,
    data: 0,
    recipients: new Map<string, number>(),
    /** The text with which every recipient is refused, as Postfix refuses a sender. */
    lateRefusal: '',
    isSilent: false,
  };
  const seen = { connections: 0, logins: 0 };
  const server = new SMTPServer({
    disabledCommands: [...(options.cert ? [] : ['STARTTLS']), ...(login ? [] : ['AUTH'])],
    disableReverseLookup: true,
    allowInsecureAuth: true,
    closeTimeout: 1,
    onConnect(_, done) {
      seen.connections++;
      done(refusal(faults.connect));
    },
    onAuth({ username, password }, _, done) {
      seen.logins++;
      if (username === login![0] && password === login![1]) done(null, { user: username });
      else done(refusal(535));
    },
    onMailFrom: (_, __, done) => done(refusal(faults.sender)),
    onRcptTo: ({ address }, _, done) =>
      done(faults.lateRefusal ? refusal(554, faults.lateRefusal) : refusal(faults.recipients.get(address))),
    async onData(stream, { envelope: { mailFrom, rcptTo }, secure, user }, done) {
      const mail = await simpleParser(stream);
      if (faults.data) return done(refusal(faults.data));
      const recipients = rcptTo.map(({ address }) => address);
      inbox.push({ ...mail, sender: mailFrom ? mailFrom.address : '', recipients, isSecure: secure, user });
      if (!faults.isSilent) done();
      arrivals.emit('mail');
    },
    ...options,
  });
  // A client that distrusts the certificate hangs up, which the server reports.
  server.on('error', () => {});
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => new Promise<void>((resolve) => server.close(resolve)));
  const address = `127.0.0.1:${(server.server.address() as AddressInfo).port}`;

  async function received(count: number) {
    while (inbox.length < count) await once(arrivals, 'mail');
    return inbox;
  }

  return { address, url: `smtp://${address}`, inbox, faults, seen, received };
}

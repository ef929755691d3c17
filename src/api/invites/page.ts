import { sha256 } from '@noble/hashes/sha2.js';
import { utf8ToBytes } from '@noble/hashes/utils.js';
import type { Context } from 'hono';

const STYLE = `
:root { color-scheme: light dark; }
body { max-width: 38rem; margin: 4rem auto; padding: 0 1rem; font: 16px/1.55 system-ui, sans-serif; }
pre { padding: 0.8rem 1rem; border-radius: 6px; background: #8882; white-space: pre-wrap; overflow-wrap: anywhere; user-select: all; }
`;

/** The secret is in the fragment, which no server or proxy sees, so only a script can ask about it. */
const SCRIPT = `
const say = (id, text) => { document.getElementById(id).textContent = text; };
async function show() {
  const secret = location.hash.slice(1);
  if (!/^\\w+$/.test(secret)) return say('news', 'This link is not whole. Copy all of it, with what follows the #.');
  const response = await fetch('api/v1/invite', { headers: { authorization: 'Bearer ' + secret } });
  const invite = await response.json();
  if (!response.ok) return say('news', invite.detail + '.');
  const roles = Object.entries(invite.projects).map(([project, role]) => role + ' of ' + project);
  if (invite.admin) roles.unshift('administrator');
  const offer = roles.length > 0 ? ' as ' + roles.join(', ') : '';
  say('news', invite.invitedBy + ' invites ' + invite.user + ' to ' + location.host + offer + '.');
  say('command', "leasehold login '" + location.origin + location.pathname + '#' + secret + "'");
  say('expires', new Date(invite.expires).toString());
  document.getElementById('steps').hidden = false;
}
addEventListener('hashchange', () => location.reload());
show().catch(() => say('news', 'The server did not answer. Reload this page to try again.'));
`;

const PAGE = `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="robots" content="noindex">
    <title>An invite to Leasehold</title>
    <style>${STYLE}</style>
  </head>
  <body>
    <h1>An invite to Leasehold</h1>
    <p id="news"></p>
    <noscript>To accept it, run <code>leasehold login 'LINK'</code> with the whole address of this page.</noscript>
    <div id="steps" hidden>
      <p>To accept, run this on the computer that you will work from:</p>
      <pre id="command"></pre>
      <p>It works once, until <span id="expires"></span>. Opening this page does not use it up.</p>
    </div>
    <script>${SCRIPT}</script>
  </body>
</html>`;

function allowed(source: string): string {
  return `'sha256-${btoa(String.fromCharCode(...sha256(utf8ToBytes(source))))}'`;
}

const HEADERS = {
  'content-security-policy': `default-src 'none'; script-src ${allowed(SCRIPT)}; style-src ${allowed(STYLE)}; connect-src 'self'; base-uri 'none'; frame-ancestors 'none'`,
  'referrer-policy': 'no-referrer',
};

/** What an invite's link opens: the same page for every invite. */
export function invitePage(c: Context): Response {
  return c.html(PAGE, 200, HEADERS);
}

export const STYLE = `
:root { color-scheme: light dark; --ink: #1c2330; --soft: #586174; --paper: #fff; --tint: #f3f5f9; --rule: #dfe3ec; --link: #1f5fc4; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e3e7ef; --soft: #9ca6b8; --paper: #14171d; --tint: #1e232c; --rule: #303744; --link: #82b1ff; }
}
* { box-sizing: border-box; }
body { margin: 0; display: grid; grid-template-columns: 17rem minmax(0, 58rem); font: 15px/1.55 system-ui, sans-serif; color: var(--ink); background: var(--paper); }
nav { position: sticky; top: 0; height: 100vh; overflow-y: auto; padding: 1rem 1.5rem 2rem; background: var(--tint); font-size: 14px; }
nav a { display: block; padding: 0.1rem 0; color: var(--soft); }
nav a.group { margin-top: 0.9rem; font-weight: 600; color: var(--ink); }
main { padding: 1rem 3rem 6rem; }
a { color: var(--link); text-decoration: none; }
a:hover { text-decoration: underline; }
h2 { margin: 3.5rem 0 0; font-size: 1.6rem; }
h3 { margin: 0 0 0.5rem; }
section { margin-top: 1.5rem; padding-top: 1.5rem; border-top: 1px solid var(--rule); }
code, pre { font: 13px/1.5 ui-monospace, monospace; }
p code, td code, li code { padding: 0.05rem 0.25rem; border-radius: 3px; background: var(--tint); }
pre { padding: 0.8rem 1rem; white-space: pre-wrap; overflow-wrap: anywhere; border-radius: 6px; background: var(--tint); }
table { width: 100%; margin: 1rem 0; border-collapse: collapse; table-layout: fixed; font-size: 14px; }
caption { padding-bottom: 0.3rem; text-align: left; font-weight: 600; }
th, td { padding: 0.35rem 1rem 0.35rem 0; border-top: 1px solid var(--rule); text-align: left; vertical-align: top; overflow-wrap: anywhere; }
th, td:nth-child(2) { width: 27%; font-weight: 400; }
td:nth-child(2), small { color: var(--soft); }
.method { padding: 0.15rem 0.45rem; border-radius: 4px; color: #fff; font: 600 12px ui-monospace, monospace; background: #8a5a00; }
.get { background: #1f5fc4; } .post { background: #17713f; } .delete { background: #b3261e; }
@media (max-width: 52rem) { body { display: block; } nav { display: none; } main { padding: 1rem; } }
`;

import { type SlurmRecord, shownFields } from './fields.ts';

const NODE_START = /^\s*NodeName=/i;

/** Reads what `scontrol show nodes` prints, with or without `-o`. Indents mean nothing. */
export function readNodeListing(text: string): SlurmRecord[] {
  const blocks: { place: string; lines: string[] }[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    if (NODE_START.test(line)) blocks.push({ place: `line ${index + 1}`, lines: [] });
    blocks.at(-1)?.lines.push(line);
  }
  return blocks.map(({ place, lines }) => {
    const fields = shownFields(lines.join('\n'));
    return { name: fields.get('nodename') ?? '', place, fields };
  });
}

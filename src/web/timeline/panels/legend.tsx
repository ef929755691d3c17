// The default panel below the timeline: the legend, and the help dialog.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from '../../components/button.tsx';
import { Dialog } from '../../components/dialog.tsx';

const LOOKS = [
  ['mine', 'Yours'],
  ['project', 'Your project’s'],
  ['other', 'Others’'],
  ['lent', 'Lent, bookable'],
  ['maintenance', 'Maintenance'],
  ['closed', 'Closed'],
];

type Help = readonly (readonly [input: string, effect: string, isForBookers?: true])[];

const POINTER_HELP: Help = [
  [
    'Drag on free space',
    'Book it. Cross rows for several hosts. On a touch screen, hold first, or tap',
    true,
  ],
  ['Drag your lease', 'Move it in time or to another host, or by its edge make it longer or shorter', true],
  ['Drag the axis, or swipe', 'Go earlier or later'],
  ['Ctrl and the wheel', 'Zoom'],
];

const KEY_HELP: Help = [
  ['Arrows', 'Move about the rows'],
  ['N, P', 'Next and previous block of the row'],
  ['Enter', 'Show a block’s details, or fold a group'],
  ['B', 'Begin a booking. Up and down add hosts', true],
  ['M', 'Begin to change your lease. Up and down take it to another host', true],
  ['Left, Right', 'Move what you began. With Shift, move its end', true],
  ['Enter, Escape', 'Go on with it, or cancel', true],
  ['+, −, T', 'Zoom in, zoom out, go to now'],
];

function HelpList({ help }: { help: Help }): VNode {
  return (
    <dl class="facts">
      {help.flatMap(([input, effect]) => [<dt key={input}>{input}</dt>, <dd key={effect}>{effect}</dd>])}
    </dl>
  );
}

function helpFor(help: Help, canBook: boolean): Help {
  return help.filter(([, , isForBookers]) => canBook || !isForBookers);
}

/** Returns the keyboard help, which a screen reader announces when the rows get the focus. */
export function keysText(canBook: boolean): string {
  return helpFor(KEY_HELP, canBook)
    .map(([input, effect]) => `${input}: ${effect}.`)
    .join(' ');
}

export function Legend({ canBook }: { canBook: boolean }): VNode {
  const [isHelping, setHelping] = useState(false);
  return (
    <div class="timeline-legend">
      <ul aria-label="Legend">
        {LOOKS.map(([look, label]) => (
          <li key={look}>
            <span class={`timeline-swatch look-${look}`} />
            {label}
          </li>
        ))}
      </ul>
      {canBook && <p class="muted">Drag on free space to book it</p>}
      <Button
        kind="quiet"
        isSmall
        icon="info"
        aria-label="How to use the timeline"
        onClick={() => setHelping(true)}
      />
      {isHelping && (
        <Dialog title="How to use the timeline" isWide onClose={() => setHelping(false)}>
          <HelpList help={helpFor(POINTER_HELP, canBook)} />
          <h3>With the keyboard on the rows</h3>
          <HelpList help={helpFor(KEY_HELP, canBook)} />
        </Dialog>
      )}
    </div>
  );
}

import type { VNode } from 'preact';
import { numberText } from '../../format/words.ts';

interface TagsProps {
  readonly values: Readonly<Record<string, string | number | boolean>>;
  readonly most?: number;
}

/** Names with their values, such as labels or roles. */
export function Tags({ values, most = Infinity }: TagsProps): VNode | null {
  const entries = Object.entries(values);
  if (entries.length === 0) return null;
  return (
    <ul class="site-tags">
      {entries.slice(0, most).map(([name, value]) => (
        <li key={name}>
          {String(value) === 'true' ? (
            name
          ) : (
            <>
              <span class="muted">{name}</span> {String(value)}
            </>
          )}
        </li>
      ))}
      {entries.length > most && <li>{numberText(entries.length - most)} more</li>}
    </ul>
  );
}

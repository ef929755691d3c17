import type { VNode } from 'preact';
import { Icon } from '../../parts/icon.tsx';
import { setQuery, useRoute } from '../../state/router.ts';
import type { Scene } from '../scene.ts';
import { groupTitle } from '../words.ts';

/** Beside the axis: folds every group, and names the one whose heading has scrolled away. */
export function Corner({ scene: { lines, groupBy }, firstLine }: { scene: Scene; firstLine: number }): VNode {
  const areClosed = useRoute().query.get('closed') === '*';
  const section = lines.sectionAt(firstLine);
  return (
    <div class="timeline-corner timeline-folding">
      {groupBy !== undefined && section && (
        <>
          <button
            type="button"
            onClick={() => setQuery({ closed: areClosed ? null : '*', open: null, row: null })}
          >
            <Icon name={areClosed ? 'right' : 'down'} size={14} />
            {areClosed ? 'Open all' : 'Fold all'}
          </button>
          {section.firstLine < firstLine && <strong>{groupTitle(section, groupBy)}</strong>}
        </>
      )}
    </div>
  );
}

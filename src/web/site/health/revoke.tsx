import type { VNode } from 'preact';
import { collect } from '../../../client/index.ts';
import { counted } from '../../format/words.ts';
import { Confirm } from '../../parts/confirm.tsx';
import { toast } from '../../parts/toast.tsx';
import { client } from '../../state/client.ts';

async function revokeTokens(driver: string): Promise<void> {
  const tokens = (await collect(client.tokens.all())).filter((token) => token.driver === driver);
  for (const { id } of tokens) await client.tokens.delete(id);
  toast(`Revoked ${counted(tokens.length, 'token')} of ${driver}.`);
}

export function RevokeDriver({ driver, onClose }: { driver: string; onClose: () => void }): VNode {
  return (
    <Confirm
      title={`Revoke the tokens of ${driver}?`}
      verb="Revoke"
      onConfirm={() => revokeTokens(driver)}
      onClose={onClose}
    >
      <p>
        It can no longer reach this server, so no lease starts on its hosts. For a new token, add it again
        under the same name.
      </p>
    </Confirm>
  );
}

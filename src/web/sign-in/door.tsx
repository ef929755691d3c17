import './door.css';
import type { ComponentChildren, VNode } from 'preact';
import { Logo } from '../frame/logo.tsx';
import { useTitle } from '../parts/page.tsx';

/** The outside of each screen that comes before the views. */
export function Door({ title, children }: { title: string; children: ComponentChildren }): VNode {
  useTitle(title);
  return (
    <main class="door stack">
      <p class="door-brand">
        <Logo size={32} />
        Leasehold
      </p>
      <div class="card stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
